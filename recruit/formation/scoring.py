"""How well each post matches a set of weighted phrases."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array, changes, locate, runs, sorted_with_order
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
        places = np.flatnonzero(selection) if selection.dtype == bool else selection
        return PostScores(self.posts.take(places), self.scores.take(places))

    def times(self, factors: Array | float) -> "PostScores":
        return PostScores(self.posts, self.scores * factors)

    def at(self, posts: Array) -> Array:
        """The scores of these posts, with 0 for any that is absent. Needs ascending order."""
        scores = np.zeros(len(posts))
        found, places = locate(self.posts, posts)
        scores[found] = self.scores[places]
        return scores

    def along(self, index: Index, posts: Array) -> Array:
        """As `at`, and quicker for many. These posts must be ascending too, so that shared ones line up."""
        shared, scores = self.where(index.are_among(self.posts, posts)), np.zeros(len(posts))
        scores[np.flatnonzero(index.are_among(posts, shared.posts))] = shared.scores
        return scores

    def nth_best(self, rank: int) -> float:
        return float(np.partition(self.scores, -rank)[-rank]) if rank < len(self.scores) else 0.0

    def best_first(self, index: Index) -> Array:
        """An order that depends on the posts alone, and not on how they were imported."""
        fingerprints = index.take("fingerprints", self.posts)
        order = fingerprints.argsort()
        order = order[np.argsort(-self.scores[order], kind="stable")]
        # Only copies of one text are still tied, so the slow sort has few posts to do.
        is_first = changes(fingerprints[order]) | changes(self.scores[order])
        tied = np.flatnonzero(~(is_first & np.append(is_first[1:], True)))
        posts = self.posts[order[tied]]
        ties = (posts, -index.times[posts], index.person_hashes[index.authors[posts]])
        order[tied] = order[tied][np.lexsort((*ties, is_first.cumsum()[tied]))]
        return order


def score_posts(scope: Scope, terms: Mapping[int, float]) -> PostScores:
    """BM25, with the given weight for each phrase key in place of its rarity."""
    index = scope.index
    phrases, posts, counts = scope.postings(np.fromiter(terms, np.uint64))
    damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * index.relative_lengths.take(posts))
    weights = np.fromiter(terms.values(), float).take(phrases)
    return total_by_post(posts, weights * (1 + SATURATION) * counts / (counts + damping))


def mix(parts: Sequence[tuple[PostScores, float]]) -> PostScores:
    """The weighted sum of several scores."""
    posts = np.concatenate([np.empty(0, np.int64), *(part.posts for part, _ in parts)])
    return total_by_post(posts, np.concatenate([[], *(part.scores * weight for part, weight in parts)]))


def total_by_post(posts: Array, values: Array) -> PostScores:
    totals = PostScores(*total_by(posts, values, in_runs=True))
    return totals if totals.scores.min(initial=1) > 0 else totals.where(totals.scores > 0)


def total_by(groups: Array, values: Array, *, in_runs: bool = False) -> tuple[Array, Array]:
    """The distinct groups in order, and the sum of each one's values, taken in the order given."""
    if (groups[1:] > groups[:-1]).all():
        return groups, values
    ordered, order = sorted_with_order(groups, in_runs=in_runs)
    is_first = changes(ordered)
    return ordered.compress(is_first), np.bincount(is_first.cumsum(), values.take(order))[1:]


def count_by(groups: Array) -> tuple[Array, Array]:
    """The distinct groups in order, and the size of each."""
    return runs(np.sort(groups))[::2]


def places_in_groups(groups: Array) -> Array:
    """For each item, how many before it are in the same group."""
    ordered, order = sorted_with_order(groups)
    _, first, sizes = runs(ordered)
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - np.repeat(first, sizes)
    return places


def exact(values: Array) -> Array:
    """Values rounded up to a grid on which sums are exact, and so the same in any order."""
    rounded: Array = np.ceil(values * 2.0**24) / 2.0**24
    return rounded
