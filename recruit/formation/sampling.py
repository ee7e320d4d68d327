"""What goes with a topic, learned from a sample of its best posts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array, locate
from recruit.formation.scoring import PostScores, exact, places_in_groups
from recruit.index import Index
from recruit.index.originality import novelty

POSTS_PER_PERSON = 3
# A phrase goes with a topic if the topic's posts have it this many times as often as chance would have it.
LEAST_LIFT = 2
# Added to the count that chance predicts, so that one stray use of a rare phrase proves little.
CHANCE_FLOOR = 0.3
FEWEST_PEOPLE = 3


class Associates(NamedTuple):
    """Phrases that go with a topic, the most telling first."""

    keys: Array
    frequencies: Array  # In the pool.
    lifts: Array  # As natural logarithms.
    values: Array


@dataclass(frozen=True)
class Sample:
    index: Index
    posts: PostScores  # Best first.
    keys: Array  # The posts' distinct phrases, sorted.
    rows: Array  # With `columns`, an entry for each phrase of each post.
    columns: Array

    def associates(self, keys: Array) -> Associates:
        """Those of these phrases that the sample confirms."""
        _, columns = locate(self.keys, keys)
        weights = exact(self.posts.scores * (len(self.posts.scores) / (self.posts.scores.sum() or 1)))
        uses = np.bincount(self.columns, weights[self.rows])[columns]
        frequencies = self.index.frequencies(self.keys[columns])
        lifts = uses / (frequencies * (len(self.rows) / self.index.posting_count) + CHANCE_FLOOR)
        values = np.sqrt(uses) * np.log(lifts)
        best = np.lexsort((columns, -values))
        best = best[lifts[best] > LEAST_LIFT]
        return Associates(self.keys[columns[best]], frequencies[best], np.log(lifts[best]), values[best])

    def support(self, confirmed: Associates, keys: Array) -> float:
        """The sum, over the posts, of the best lift among those of these sorted phrases that each has."""
        found, _ = locate(keys, confirmed.keys)
        lifts, best = np.zeros(len(self.keys)), np.zeros(len(self.posts.posts))
        lifts[locate(self.keys, confirmed.keys[found])[1]] = confirmed.lifts[found]
        np.maximum.at(best, self.rows, lifts[self.columns])
        return float(best.sum())

    def shared_phrases(self) -> Array:
        """The phrases that several people in the sample use."""
        _, people = np.unique(self.index.authors[self.posts.posts], return_inverse=True)
        used = np.zeros((len(people), len(self.keys)), bool)
        used[people[self.rows], self.columns] = True
        shared: Array = self.keys[used.sum(axis=0, dtype=np.int16) >= FEWEST_PEOPLE]
        return shared


def draw_sample(index: Index, posts: PostScores, size: int) -> Sample:
    best = best_posts(index, posts, size)
    rows, keys = index.contents(best.posts)
    distinct, columns = np.unique(keys, return_inverse=True)
    return Sample(index, best, distinct, rows, columns)


def best_posts(index: Index, posts: PostScores, size: int) -> PostScores:
    """The best posts, without near-duplicates and with few from each person, so no flood can sway them."""
    window, wanted = 3 * size, size + size // 4
    while True:
        best = posts.where(posts.scores >= posts.nth_best(window))
        best = best.where(best.best_first(index))
        best = best.where(np.sort(np.unique(index.take("fingerprints", best.posts), return_index=True)[1]))
        best = best.where(places_in_groups(index.authors[best.posts]) < POSTS_PER_PERSON)
        if len(best.posts) >= wanted or window >= len(posts.posts):
            break
        window *= 4
    best = best.where(np.arange(min(wanted, len(best.posts))))
    return best.where(np.flatnonzero(novelty(index.take("sketches", best.posts)) > 0)[:size])
