"""PIN and its variants (Wu et al., MobiQuitous 2017), with the corrections in docs/recruiting-methods.md."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array, distinct, locate
from recruit.formation.explain import Choice
from recruit.formation.greedy import greedy
from recruit.formation.objectives import SimilarityTimesDiversity, WithinLimits
from recruit.formation.pin_query import PinQuery, represent
from recruit.formation.query import QueryPhrase
from recruit.formation.scope import Scope
from recruit.formation.scoring import PostScores, count_by, exact, total_by, total_by_post


class Values(NamedTuple):
    """A value, or a row of them, for some of the pool's people. The others' are zero."""

    people: Array  # Sorted.
    values: Array

    def of(self, people: Array) -> Array:
        found, rows = locate(self.people, people)
        values = np.zeros((len(people), *self.values.shape[1:]))
        values[found] = self.values[rows]
        return values


def pin(scope: Scope, phrases: list[QueryPhrase], k: int) -> Choice:
    """Algorithm 1: every round looks at every person."""
    return _form(scope, phrases, k, lambda holders: np.arange(len(scope.index.person_ids)))


def pinopt(scope: Scope, phrases: list[QueryPhrase], k: int) -> Choice:
    """Algorithm 2: the rounds look only at people with some similarity and some of the query's types."""
    return _form(scope, phrases, k, lambda holders: holders)


def pinsim(scope: Scope, phrases: list[QueryPhrase], k: int) -> Choice:
    """Similarity alone: nobody is seated for their types."""
    return _form(scope, phrases, k, lambda holders: np.sort(scope.kept))


def kwm(scope: Scope, phrases: list[QueryPhrase], k: int) -> Choice:
    """The paper's baseline: how many of the query's words each person has used."""
    index = scope.index
    keys = np.array(sorted({word for phrase in phrases for word in phrase.words}), np.uint64)
    words, matches, _ = scope.postings(keys)
    posts = total_by_post(matches, np.ones(len(matches)))
    people = _total_by_person(scope, posts).people
    users = distinct(words * len(index.person_ids) + index.authors[matches]) % len(index.person_ids)
    shared = np.bincount(users, minlength=len(index.person_ids))[people].astype(float)
    terms = dict(zip(keys.tolist(), index.spell(keys), strict=True))
    query = PinQuery([phrase.describe(None) for phrase in phrases], [], terms, {}, [], np.zeros(0), [])
    return _choice(
        scope, query, posts, Values(people, shared), _type_shares(scope, query, people), scope.kept, k
    )


def _similarity(scope: Scope, query: PinQuery) -> tuple[PostScores, Values]:
    """Equation 4, summed phrase by phrase: each use of a phrase adds what it is worth to the query."""
    phrases, matches, counts = scope.postings(np.fromiter(query.worth, np.uint64))
    worth = exact(np.fromiter(query.worth.values(), float))
    posts = total_by_post(matches, worth[phrases] * counts)
    return posts, _total_by_person(scope, posts)


def _total_by_person(scope: Scope, posts: PostScores) -> Values:
    """For those who may be chosen, and those who are pinned."""
    authors = scope.index.authors.take(posts.posts)
    totals = Values(*total_by(authors, posts.scores))
    eligible = scope.eligible(*count_by(authors))
    if not len(scope.kept):
        return Values(totals.people.compress(eligible), totals.values.compress(eligible))
    people = np.union1d(totals.people[eligible], scope.kept)
    return Values(people, totals.of(people))


def _type_shares(scope: Scope, query: PinQuery, people: Array) -> Values:
    """p(z, t) of equation 2: the share of a person's linked phrases that fall under each type."""
    index, types = scope.index, len(query.types)
    type_of = np.repeat(np.arange(types), [len(keys) for keys in query.type_phrases])
    phrases, posts, counts = scope.postings(np.concatenate([np.empty(0, np.uint64), *query.type_phrases]))
    kept = np.flatnonzero(index.are_by(posts, people))
    holders, rows = np.unique(np.append(index.authors[posts[kept]], scope.kept), return_inverse=True)
    uses = np.bincount(rows[: len(kept)] * types + type_of[phrases[kept]], counts[kept], len(holders) * types)
    return Values(
        holders, uses.reshape(len(holders), types) / np.maximum(index.link_totals[holders], 1)[:, None]
    )


def _form(scope: Scope, phrases: list[QueryPhrase], k: int, candidates: Callable[[Array], Array]) -> Choice:
    query = represent(scope, phrases)
    posts, similarity = _similarity(scope, query)
    shares = _type_shares(scope, query, similarity.people)
    people = candidates(shares.people)
    objective = SimilarityTimesDiversity(similarity.of(people), shares.of(people), query.weights)
    picks = greedy(
        WithinLimits(objective, scope, people),
        k,
        people.searchsorted(scope.kept),
        scope.first_by_name(people),
    )
    return _choice(scope, query, posts, similarity, shares, people[picks], k)


def _choice(
    scope: Scope,
    query: PinQuery,
    posts: PostScores,
    similarity: Values,
    shares: Values,
    seated: Array,
    k: int,
) -> Choice:
    """Seats that are left go to the most similar people, as they do once every type is covered."""
    people, scores = (np.delete(column, similarity.people.searchsorted(seated)) for column in similarity)
    seated = seated[:k]
    while seats := min(k - len(seated), len(people)):
        best = scores >= np.partition(scores, -seats)[-seats]
        for *_, person in sorted(
            zip(-scores[best], scope.index.names(people[best]), people[best], strict=True)
        ):
            if len(seated) < k and scope.has_room(np.array([person]), seated)[0]:
                seated = np.append(seated, person)
        left = ~best & scope.has_room(people, seated)
        people, scores = people[left], scores[left]
    return Choice(
        people=seated,
        scores=similarity.of(seated),
        phrases=query.phrases,
        expansions=query.expansions,
        terms=query.terms,
        posts=posts,
        subtopics=query.types,
        weights=query.weights,
        strengths=shares.of(seated) / np.maximum(shares.values.max(axis=0, initial=0), 1e-300),
    )
