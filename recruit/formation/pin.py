"""PIN and its variants (Wu et al., MobiQuitous 2017), with the corrections in docs/recruiting-methods.md."""

from functools import partial
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array
from recruit.formation.explain import Choice
from recruit.formation.greedy import greedy, lazy_greedy
from recruit.formation.objectives import SimilarityTimesDiversity
from recruit.formation.pin_query import PinQuery, represent
from recruit.formation.query import QueryPhrase
from recruit.formation.scope import Scope
from recruit.formation.scoring import PostScores, exact, total_by_post
from recruit.index import Index


class Candidates(NamedTuple):
    people: Array  # Sorted.
    similarity: Array


def pin(scope: Scope, phrases: list[QueryPhrase], k: int) -> Choice:
    """Algorithm 1: every round looks at every person."""
    query = represent(scope, phrases)
    posts, candidates = _similar(scope, query)
    everyone = np.arange(len(scope.index.person_ids))
    similarity = np.zeros(len(everyone))
    similarity[candidates.people] = candidates.similarity
    shares = type_shares(scope, query, everyone)
    objective = SimilarityTimesDiversity(similarity, shares, query.weights)
    picks = greedy(objective, k, scope.pinned, partial(_first_by_name, scope.index, everyone))
    return _choice(scope, query, posts, candidates, shares[candidates.people], everyone[picks], k)


def pinopt(scope: Scope, phrases: list[QueryPhrase], k: int) -> Choice:
    """Algorithm 2: only people with some similarity are candidates."""
    query = represent(scope, phrases)
    posts, candidates = _similar(scope, query)
    people = candidates.people
    shares = type_shares(scope, query, people)
    objective = SimilarityTimesDiversity(candidates.similarity, shares, query.weights)
    picks = lazy_greedy(
        objective, k, people.searchsorted(scope.pinned), partial(_first_by_name, scope.index, people)
    )
    return _choice(scope, query, posts, candidates, shares, people[picks], k)


def pinsim(scope: Scope, phrases: list[QueryPhrase], k: int) -> Choice:
    """Similarity alone."""
    query = represent(scope, phrases)
    posts, candidates = _similar(scope, query)
    return _choice(
        scope, query, posts, candidates, type_shares(scope, query, candidates.people), scope.pinned, k
    )


def kwm(scope: Scope, phrases: list[QueryPhrase], k: int) -> Choice:
    """The paper's baseline: how many of the query's words each person has used."""
    index = scope.index
    keys = np.array(sorted({word for phrase in phrases for word in phrase.words}), np.uint64)
    words, matches, _ = scope.postings(keys)
    posts = total_by_post(index, matches, np.ones(len(matches)))
    people = _eligible(scope, posts)
    users = np.unique(index.authors[matches] * len(keys) + words) // max(len(keys), 1)
    shared = np.bincount(users, minlength=len(index.person_ids))[people].astype(float)
    candidates = Candidates(people, shared)
    terms = dict(zip(keys.tolist(), index.spell(keys), strict=True))
    query = PinQuery([phrase.describe(None) for phrase in phrases], [], terms, {}, [], np.zeros(0), [])
    return _choice(scope, query, posts, candidates, np.zeros((len(candidates.people), 0)), scope.pinned, k)


def type_shares(scope: Scope, query: PinQuery, people: Array) -> Array:
    """p(z, t) of equation 2: the share of each person's linked phrases that fall under each type."""
    index, types = scope.index, len(query.types)
    type_of = np.repeat(np.arange(types), [len(keys) for keys in query.type_phrases])
    phrases, posts, counts = scope.postings(np.concatenate([np.empty(0, np.uint64), *query.type_phrases]))
    row_of = np.full(len(index.person_ids), -1, np.int32)
    row_of[people] = np.arange(len(people))
    rows = row_of[index.authors[posts]]
    kept = np.flatnonzero(rows >= 0)
    uses = np.bincount(
        rows[kept] * np.int64(types) + type_of[phrases[kept]], counts[kept], len(people) * types
    )
    shares: Array = uses.reshape(len(people), types) / np.maximum(index.link_totals[people], 1)[:, None]
    return shares


def _similar(scope: Scope, query: PinQuery) -> tuple[PostScores, Candidates]:
    """Equation 4, summed phrase by phrase: each use of a phrase adds what it is worth to the query."""
    index = scope.index
    phrases, matches, counts = scope.postings(np.fromiter(query.worth, np.uint64))
    posts = total_by_post(index, matches, exact(np.fromiter(query.worth.values(), float))[phrases] * counts)
    people = _eligible(scope, posts)
    totals = np.bincount(index.authors[posts.posts], posts.scores, len(index.person_ids))
    return posts, Candidates(people, totals[people])


def _eligible(scope: Scope, posts: PostScores) -> Array:
    people, matching = np.unique(scope.index.authors[posts.posts], return_counts=True)
    eligible: Array = people[scope.eligible(people, matching)]
    return np.union1d(eligible, scope.pinned) if len(scope.pinned) else eligible


def _choice(
    scope: Scope,
    query: PinQuery,
    posts: PostScores,
    candidates: Candidates,
    shares: Array,
    seated: Array,
    k: int,
) -> Choice:
    """Seats that are left go to the most similar people, as they do once every type is covered."""
    people, similarity = candidates
    rows = people.searchsorted(seated)
    others = np.delete(np.arange(len(people)), rows)
    if seats := min(k - len(rows), len(others)):
        others = others[similarity[others] >= np.partition(similarity[others], -seats)[-seats]]
        ranked = sorted(zip(-similarity[others], scope.index.names(people[others]), others, strict=True))
        rows = np.append(rows, [row for *_, row in ranked[:seats]])
    strongest = shares.max(axis=0, initial=0)
    return Choice(
        people=people[rows],
        scores=similarity[rows],
        phrases=query.phrases,
        expansions=query.expansions,
        terms=query.terms,
        posts=posts,
        subtopics=query.types,
        weights=query.weights,
        strengths=shares[rows] / np.where(strongest > 0, strongest, 1),
    )


def _first_by_name(index: Index, people: Array, tied: Array) -> int:
    return int(min(zip(index.names(people[tied]), tied, strict=True))[1])
