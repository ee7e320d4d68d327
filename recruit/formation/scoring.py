"""Scores for posts, and the sums and orders that every method needs."""

from typing import NamedTuple

import numpy as np

from recruit.arrays import Array, changes, locate, runs, sorted_with_order
from recruit.index import Index


class PostScores(NamedTuple):
    """Distinct posts, by their numbers in the index."""

    posts: Array
    scores: Array

    def where(self, selection: Array) -> "PostScores":
        places = np.flatnonzero(selection) if selection.dtype == bool else selection
        return PostScores(self.posts.take(places), self.scores.take(places))

    def at(self, posts: Array) -> Array:
        """The scores of these posts, with 0 for any that is absent. Needs ascending order."""
        scores = np.zeros(len(posts))
        found, places = locate(self.posts, posts)
        scores[found] = self.scores[places]
        return scores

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


def max_of_group(groups: Array, values: Array) -> Array:
    """Return for each item the greatest value in its group. No value may be negative."""
    _, rows = np.unique(groups, return_inverse=True)
    greatest = np.zeros(len(rows))
    np.maximum.at(greatest, rows, values)
    return greatest.take(rows)


def first_of_each(values: Array) -> Array:
    """Return the index of each distinct value's first occurrence, in ascending order."""
    return np.sort(np.unique(values, return_index=True)[1])


def exact(values: Array) -> Array:
    """Values rounded up to a grid on which sums are exact, and so the same in any order."""
    rounded: Array = np.ceil(values * 2.0**24) / 2.0**24
    return rounded
