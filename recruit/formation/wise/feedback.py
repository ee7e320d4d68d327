"""Pseudo-relevance feedback: a topic's best posts, and the terms that mark them out."""

from collections.abc import Collection
from functools import cached_property
from math import isqrt
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array, distinct, locate
from recruit.formation.scoring import PostScores, first_of_each, places_in_groups
from recruit.formation.wise import constants, guards
from recruit.formation.wise.scorers import Scorer, Term, affordable, postings_budget
from recruit.index import Index


class Lifts(NamedTuple):
    """Phrases that the feedback posts have more often than chance, the most telling first."""

    keys: Array
    frequencies: Array  # In the pool.
    log_lifts: Array

    def without_first(self) -> "Lifts":
        return Lifts(*(column[1:] for column in self))


class Feedback:
    """Some posts, each with a weight, and their phrases."""

    def __init__(self, index: Index, posts: PostScores) -> None:
        self.index, self.posts = index, posts.posts
        self.weights = posts.scores / (posts.scores.mean() if len(self.posts) else 1)
        # `_rows` and `_columns` have an entry for each phrase of each post, in the order of the posts.
        rows, keys = index.contents(self.posts)
        order = np.argsort(rows, kind="stable")
        self._rows = rows[order]
        self.keys, self._columns = np.unique(keys[order], return_inverse=True)
        self._uses = np.bincount(self._columns, self.weights[self._rows])

    def mean(self, values: Array) -> Array:
        """Return the weighted mean of a value, or a row of them, for each post."""
        mean: Array = np.einsum("i,i...->...", self.weights, values) / max(len(values), 1)
        return mean

    def top_score(self, scorer: Scorer) -> float:
        """Return what the very best posts score. The smaller a pool, the fewer it has on any one topic."""
        count = isqrt(self.index.post_count) // 2 + 1
        posts, weights = self.posts[:count], self.weights[:count]
        return float(np.average(scorer.scores(posts), weights=weights)) if len(posts) else 0.0

    @cached_property
    def centroid(self) -> Array | None:
        if not self.index.has_vectors or not len(self.posts):
            return None
        return self.mean(self.index.take("vectors", self.posts))

    def lifts(self, keys: Array) -> Lifts:
        """Return those of these distinct phrases that the posts have significantly more often than chance."""
        _, columns = locate(self.keys, keys)
        tried = len(columns)
        columns = columns[self._uses[columns] > 1]
        uses, frequencies = self._uses[columns], self._frequencies[columns]
        by_chance = frequencies * (len(self._rows) / self.index.posting_count)
        # Poisson's log likelihood ratio must allow for how many phrases are tried (Bonferroni).
        significant = uses * np.log(uses / by_chance) - (uses - by_chance) > np.log1p(tried)
        # One standard error comes off each count, so that a few uses of a rare phrase prove little.
        lifts = (uses - np.sqrt(uses)) / by_chance
        kept = np.flatnonzero(significant & (lifts > 1))
        kept = kept[np.lexsort((columns[kept], -np.sqrt(uses[kept]) * np.log(lifts[kept])))]
        return Lifts(self.keys[columns[kept]], frequencies[kept], np.log(lifts[kept]))

    def support(self, lifts: Lifts) -> float:
        """Return the mean, over the posts, of the greatest log lift among these phrases that each has."""
        by_column, by_post = np.zeros(len(self.keys)), np.zeros(len(self.posts))
        by_column[self.keys.searchsorted(lifts.keys)] = lifts.log_lifts
        np.maximum.at(by_post, self._rows, by_column[self._columns])
        return float(self.mean(by_post))

    def terms(self, min_authors: int, left_out: Collection[int]) -> list[Term]:
        """Return the feedback terms, weighted by their log lifts."""
        shared = self.keys[self._author_counts() >= min_authors]
        lifts = self.lifts(shared[~np.isin(shared, np.fromiter(left_out, np.uint64))])
        return select_terms(self.index, *lifts)

    def all_terms(self, left_out: Collection[int]) -> list[Term]:
        """Return every phrase that the pool has elsewhere too, weighted by its idf."""
        frequencies = self.index.frequencies(self.keys)
        elsewhere = frequencies > np.bincount(self._columns)
        kept = np.flatnonzero(elsewhere & ~np.isin(self.keys, np.fromiter(left_out, np.uint64)))
        kept = kept[affordable(frequencies[kept], postings_budget())]
        return _as_terms(self.index, self.keys[kept], self.index.idf(frequencies[kept]))

    def contrast(self, clusters: Array) -> tuple[Array, Array, Array]:
        """Return the most salient phrases of each cluster of the posts: their keys, clusters and salience.

        A phrase belongs to the cluster that has most of its uses. Its salience is its TF-IDF there, times the
        share of its uses that fall there.
        """
        shared, count = np.flatnonzero(self._author_counts() > 1), clusters.max() + 1
        cells = self._columns * count + clusters[self._rows]
        uses = np.bincount(cells, minlength=len(self.keys) * count).reshape(-1, count)[shared]
        owners, most = uses.argmax(axis=1), uses.max(axis=1)
        mainly = 2 * most > uses.sum(axis=1)
        keys = self.keys[shared][mainly]
        owners = owners[mainly]
        most = most[mainly]
        totals = uses.sum(axis=1)[mainly]
        salience = most**2 / totals * self.index.idf(self.index.frequencies(keys))
        best = np.argsort(-salience, kind="stable")
        best = best[places_in_groups(owners[best]) < constants.SHORT_TOPIC]
        return keys[best], owners[best], salience[best]

    @cached_property
    def _frequencies(self) -> Array:
        """In the pool, for the phrases that the posts use more than once."""
        frequencies, repeated = np.zeros(len(self.keys), np.int64), self._uses > 1
        frequencies[repeated] = self.index.frequencies(self.keys[repeated])
        return frequencies

    def _author_counts(self) -> Array:
        """Return how many people use each phrase."""
        authors = self.index.authors[self.posts][self._rows]
        return np.bincount(distinct(self._columns.astype(np.int64) << 32 | authors) >> 32)


def select_terms(index: Index, keys: Array, frequencies: Array, weights: Array) -> list[Term]:
    """Return as terms the first of these phrases, as far as the budget goes."""
    kept = affordable(frequencies[: constants.FEEDBACK_SIZE], postings_budget())
    return _as_terms(index, keys[kept], weights[kept])


def _as_terms(index: Index, keys: Array, weights: Array) -> list[Term]:
    """Spell out the phrases, and leave out the pieces of citations, such as "Tang et" and "et al"."""
    terms = map(Term, keys.tolist(), index.spell(keys), weights.tolist())
    return [term for term in terms if "et" not in term.text.split()]


def varied_posts(index: Index, scored: PostScores) -> PostScores:
    """Return the posts best first, with each text once and few from each person, against floods."""
    best = scored.where(scored.scores > 0)
    best = best.where(best.best_first(index))
    best = best.where(first_of_each(index.take("fingerprints", best.posts)))
    return best.where(places_in_groups(index.authors[best.posts]) < constants.FEEDBACK_AUTHORS)


def without_copies(index: Index, ranked: PostScores, count: int) -> PostScores:
    """Return the first `count` of these posts that are not near-duplicates of earlier ones."""
    kept, start = np.empty(0, np.int64), 0
    while len(kept) < count and start < len(ranked.posts):
        end = min(start + count - len(kept) // 2, len(ranked.posts))
        kept, start = np.append(kept, np.arange(start, end)), end
        kept = kept[guards.novelty(index, ranked.posts[kept], np.zeros_like(kept)) > 0]
    return ranked.where(kept[:count])
