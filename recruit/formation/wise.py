"""The default method."""

import numpy as np

from recruit.formation.explain import Choice, Label
from recruit.formation.greedy import lazy_greedy
from recruit.formation.objectives import ConcaveCoverage
from recruit.formation.query import QueryPhrase
from recruit.formation.scope import Scope
from recruit.formation.scoring import exact, score_posts
from recruit.index.summaries import mined_key, rarity


def wise(scope: Scope, phrases: list[QueryPhrase], k: int) -> Choice:
    index = scope.index
    kept = [phrase for phrase in phrases if mined_key(phrase.key) not in scope.options.dropped]
    keys = np.array(sorted({key for phrase in kept for key in (phrase.key, *phrase.words)}), np.uint64)
    terms = dict(zip(keys.tolist(), rarity(index, index.frequencies(keys)).tolist(), strict=True))
    posts = score_posts(scope, terms)
    people, matching = np.unique(index.authors[posts.posts], return_counts=True)
    people = np.union1d(people[scope.eligible(people, matching)], scope.pinned)
    people = people[np.argsort(index.person_hashes[people])]
    evidence = np.zeros((len(people), len(kept)))
    for column, phrase in enumerate(kept):
        part = score_posts(scope, {key: terms[key] for key in (phrase.key, *phrase.words)})
        evidence[:, column] = np.bincount(
            index.authors[part.posts], exact(part.scores), len(index.person_ids)
        )[people]
    weights = np.ones(len(kept)) / max(len(kept), 1)
    picks = lazy_greedy(
        ConcaveCoverage(evidence, weights), k, [people.tolist().index(p) for p in scope.pinned]
    )
    return Choice(
        people=people[picks],
        scores=evidence[picks].sum(axis=1),
        phrases=[phrase.describe(next(iter(phrase.meanings), None)) for phrase in phrases],
        expansions=[],
        terms=dict(zip(terms, index.spell(keys), strict=True)),
        posts=posts,
        subtopics=[Label(mined_key(phrase.key), phrase.text, [phrase.text]) for phrase in kept],
        weights=weights,
        strengths=evidence[picks] / evidence.max(axis=0, initial=1e-9),
    )
