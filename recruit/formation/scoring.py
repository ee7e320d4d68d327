"""How well each post matches a set of weighted phrases."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array
from recruit.formation.scope import Scope
from recruit.index import Index

# BM25's usual constants.
SATURATION = 1.2
LENGTH_EFFECT = 0.75


class PostScores(NamedTuple):
    posts: Array  # Distinct numbers of posts in the index.
    scores: Array

    def where(self, selection: Array) -> "PostScores":
        return PostScores(self.posts[selection], self.scores[selection])

    def by(self, index: Index, people: Array) -> "PostScores":
        wanted = np.zeros(len(index.person_ids), bool)
        wanted[people] = True
        return self.where(wanted[index.authors[self.posts]])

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


def total_by_post(index: Index, posts: Array, values: Array) -> PostScores:
    distinct, totals = total_by(posts, values, index.post_count)
    return PostScores(distinct, totals)


def total_by(groups: Array, values: Array, size: int) -> tuple[Array, Array]:
    """The groups whose values add up to more than 0, and their totals, summed in the order given."""
    if len(groups) * 8 < size:
        distinct, which = np.unique(groups, return_inverse=True)
        totals = np.bincount(which, values).astype(float)
        return distinct[totals > 0], totals[totals > 0]
    totals = np.bincount(groups, values).astype(float, copy=False)
    distinct = np.flatnonzero(totals > 0)
    return distinct, totals[distinct]


def exact(values: Array) -> Array:
    """Values rounded up to a grid on which sums are exact, and so the same in any order."""
    rounded: Array = np.ceil(values * 2.0**24) / 2.0**24
    return rounded
