"""From relevant posts to what they show of their authors."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from recruit.arrays import Array
from recruit.formation.scope import Scope
from recruit.formation.scoring import PostScores, first_of_each, max_of_group, total_by
from recruit.formation.wise import constants, guards
from recruit.formation.wise.relevance import Relevance

SECONDS_A_YEAR = 365.25 * 86400


class Evidence(NamedTuple):
    """An entry for each post that counts, the best first."""

    posts: Array
    authors: Array
    worth: Array  # For choosing: up to 1, against this topic's best posts. 0 past a person's first few.
    match: Array  # For showing: 1 for an ordinary post that has the whole topic, whatever the topic.
    subtopics: Array

    def where(self, selection: Array) -> Self:
        return type(self)(*(column[selection] for column in self))

    def times(self, factors: Array) -> Self:
        return self._replace(worth=self.worth * factors)

    def best_totals(self, subtopics: int) -> Array:
        """Return the most that one person has on each subtopic, or 1 if nobody has any.

        Measured against that, a subtopic that the pool seldom mentions is not outbid by the others.
        """
        cells, totals = total_by(
            np.unique(self.authors, return_inverse=True)[1] * subtopics + self.subtopics, self.worth
        )
        best = np.zeros(subtopics)
        np.maximum.at(best, cells % subtopics, totals)
        return np.where(best > 0, best, 1)

    def under(self, subtopic: int) -> Self:
        return self._replace(subtopics=np.full(len(self.posts), subtopic))

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


def find_evidence(
    relevance: Relevance, count: int, people: Array | None, *, lenient: bool = False
) -> Evidence:
    """Weigh about `count` posts from each scorer, by anybody or by those in the mask `people`.

    A `lenient` search is for people who know something of a topic, and need not be specialists. It halves
    the floor, and lets posts with parts of the topic add up.
    """
    index, floor = relevance.scope.index, constants.FLOOR / 2 if lenient else constants.FLOOR
    posts, scores = _relevant_posts(relevance, relevance.candidates(count, people), floor)
    authors, completeness = index.authors.take(posts), relevance.completeness(posts)
    _, rows = np.unique(authors, return_inverse=True)
    steep = scores**constants.STEEPNESS
    weighted = steep * completeness * guards.credit(index, posts, rows)
    worth = weighted / (steep + constants.HALFWAY**constants.STEEPNESS)
    match = weighted * relevance.top_score**constants.STEEPNESS
    worth = worth if lenient else _cap_partial(worth, completeness, rows)
    return Evidence(posts, authors, worth, _cap_partial(match, completeness, rows), np.zeros_like(rows))


def all_evidence(relevance: Relevance, people: Array) -> Evidence:
    """Return the evidence of these people, however far down it ranks."""
    index = relevance.scope.index
    return find_evidence(relevance, index.post_count, index.mask_of(people))


def recency(scope: Scope, posts: Array) -> Array:
    """Ages run from the pool's latest posts, so a crowd does not change as the pool sits on a shelf."""
    until, latest = scope.options.until, scope.index.latest
    now = min(latest, until.timestamp()) if until else latest
    half_lives = np.maximum(now - scope.index.times.take(posts), 0) / (SECONDS_A_YEAR * constants.HALF_LIFE)
    weights: Array = np.exp2(-np.nan_to_num(half_lives, nan=1))
    return weights


def score(total_match: Array | float) -> Array:
    """Put a sum of matches on the scale from 0 to 1 that requesters see, where one whole post is a half."""
    root = np.power(total_match, 1 / constants.STEEPNESS)
    scores: Array = root / (1 + root)
    return scores


def _relevant_posts(relevance: Relevance, posts: Array, floor: float) -> PostScores:
    """Return those of these posts that have the topic's words or reach the floor, the best first."""
    index = relevance.scope.index
    scores, completeness = relevance.scores(posts) * guards.prose(index, posts), relevance.completeness(posts)
    authors_best = max_of_group(index.authors.take(posts), completeness)
    reach_floor = scores * completeness * authors_best**constants.STEEPNESS >= floor * relevance.topic.brevity
    kept = PostScores(posts, scores).where(reach_floor | relevance.names_topic(posts))
    kept = kept.where(kept.best_first(index))
    # Exact copies go, so that they cannot use up the few posts that count for a person.
    texts = index.take("fingerprints", kept.posts) + index.authors.take(kept.posts).astype(np.uint64)
    return kept.where(first_of_each(texts))


def _cap_partial(values: Array, completeness: Array, authors: Array) -> Array:
    """Keep the sum for a person who has only parts of the topic under that for one whole post."""
    best, totals = max_of_group(authors, completeness), np.bincount(authors, values).take(authors)
    return np.where(best < 1, values * best**constants.STEEPNESS / (1 + totals), values)
