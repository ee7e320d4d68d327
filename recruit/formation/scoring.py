"""How well each post matches a set of weighted phrases."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array, locate, runs
from recruit.formation.scope import Scope
from recruit.index import Index

# BM25's k1 and b.
SATURATION = 1.6
LENGTH_EFFECT = 0.75


class PostScores(NamedTuple):
    """Distinct posts, by their numbers in the index. `score_posts` and `mix` give them in ascending order."""

    posts: Array
    scores: Array

    def where(self, selection: Array) -> "PostScores":
        return PostScores(self.posts[selection], self.scores[selection])

    def times(self, factors: Array | float) -> "PostScores":
        return PostScores(self.posts, self.scores * factors)

    def at(self, posts: Array) -> Array:
        """The scores of these posts, with 0 for any that is absent. Needs ascending order."""
        scores = np.zeros(len(posts))
        found, places = locate(self.posts, posts)
        scores[found] = self.scores[places]
        return scores

    def nth_best(self, rank: int) -> float:
        return float(np.partition(self.scores, -rank)[-rank]) if rank < len(self.scores) else 0.0

    def best_first(self, index: Index) -> Array:
        """An order that depends on the posts alone, and not on how they were imported."""
        authors = index.person_hashes[index.authors[self.posts]]
        ties = (-index.times[self.posts], authors, index.take("fingerprints", self.posts))
        return np.lexsort((*ties, -self.scores))


def score_posts(scope: Scope, terms: Mapping[int, float]) -> PostScores:
    """BM25, with the given weight for each phrase key in place of its rarity."""
    index = scope.index
    phrases, posts, counts = scope.postings(np.fromiter(terms, np.uint64))
    damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * index.relative_lengths[posts])
    weights = np.fromiter(terms.values(), float)[phrases]
    return total_by_post(index, posts, weights * (1 + SATURATION) * counts / (counts + damping))


def mix(index: Index, parts: Sequence[tuple[PostScores, float]]) -> PostScores:
    """The weighted sum of several scores."""
    posts = np.concatenate([np.empty(0, np.int64), *(part.posts for part, _ in parts)])
    return total_by_post(
        index, posts, np.concatenate([[], *(part.scores * weight for part, weight in parts)])
    )


def total_by_post(index: Index, posts: Array, values: Array) -> PostScores:
    distinct, totals = total_by(posts, values, index.post_count)
    return PostScores(distinct, totals)


def total_by(groups: Array, values: Array | None, size: int) -> tuple[Array, Array]:
    """The groups whose values add up to more than 0, and their totals, summed in the order given."""
    if len(groups) * 8 < size:
        # Postings come as long sorted runs, which a stable sort merges quickly.
        order = np.argsort(groups, kind="stable")
        distinct, _, sizes = runs(groups[order])
        which = np.repeat(np.arange(len(distinct)), sizes)
        totals = np.bincount(which, None if values is None else values[order]).astype(float, copy=False)
        return distinct[totals > 0], totals[totals > 0]
    totals = np.bincount(groups, values).astype(float, copy=False)
    distinct = np.flatnonzero(totals > 0)
    return distinct, totals[distinct]


def places_in_groups(groups: Array) -> Array:
    """For each item, how many before it are in the same group."""
    order = np.argsort(groups, kind="stable")
    _, first, sizes = runs(groups[order])
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - np.repeat(first, sizes)
    return places


def exact(values: Array) -> Array:
    """Values rounded up to a grid on which sums are exact, and so the same in any order."""
    rounded: Array = np.ceil(values * 2.0**24) / 2.0**24
    return rounded
