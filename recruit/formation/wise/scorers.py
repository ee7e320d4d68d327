"""The scorer interface, and its kinds: by words, by meaning, and a weighted sum of others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from recruit.arrays import Array, changes, distinct, locate, sorted_with_order
from recruit.embedding import UNIT, quantise
from recruit.formation.scope import Scope
from recruit.formation.scoring import PostScores, count_by
from recruit.formation.wise import constants
from recruit.index import Index
from recruit.language.stems import ANY_SUFFIX


class Scorer(Protocol):
    def candidates(self, count: int, people: Array | None = None) -> Array:
        """Return about `count` of the best posts, by anybody or by those in the mask `people`."""

    def scores(self, posts: Array) -> Array:
        """Return a score of 0 or more for each post."""


class Term(NamedTuple):
    key: int
    text: str
    weight: float
    covers: int = 0  # A bit for each of the topic's words that it stands for.
    suffixes: int = ANY_SUFFIX


def keys_of(terms: Sequence[Term]) -> Array:
    return np.array([term.key for term in terms], np.uint64)


def suffixes_of(terms: Sequence[Term]) -> Array:
    return np.array([term.suffixes for term in terms], np.uint16)


def postings_budget() -> int:
    """Return how many postings the terms that are added to a topic may read."""
    return constants.CANDIDATES * constants.FEEDBACK_SIZE


def affordable(frequencies: Array, budget: int) -> Array:
    """Return the indices of the terms that fit the budget. The commonest say least, and are left out."""
    rarest = np.argsort(frequencies, kind="stable")
    return np.sort(rarest[np.cumsum(frequencies[rarest]) <= budget])


class WordScorer:
    """BM25, with the terms' own weights. One use of a term in a post of average length scores its weight."""

    def __init__(self, scope: Scope, terms: Sequence[Term]) -> None:
        self._index, self.terms = scope.index, terms
        term_of, posts, counts = scope.postings(keys_of(terms), suffixes_of(terms))
        lengths = 1 - constants.B + constants.B * scope.index.relative_lengths.take(posts)
        weights = np.array([term.weight * (1 + constants.K1) for term in terms], np.float32)
        scores = weights.take(term_of) * (counts / (counts + constants.K1 * lengths))

        ordered, order = sorted_with_order(posts)
        starts = np.flatnonzero(changes(ordered))
        self.matches = PostScores(ordered.take(starts), np.add.reduceat(scores.take(order), starts))
        covers = np.array([term.covers for term in terms], np.uint32)
        self._covered = (
            np.bitwise_or.reduceat(covers.take(term_of.take(order)), starts) if covers.any() else None
        )

    def candidates(self, count: int, people: Array | None = None) -> Array:
        return top_posts(self._index, self.matches, count, people)

    def scores(self, posts: Array) -> Array:
        return self.matches.at(posts)

    def covered(self, posts: Array) -> Array:
        """Return the bits of the topic's words that each post has."""
        bits = np.zeros(len(posts), np.uint32)
        if self._covered is not None:
            found, rows = locate(self.matches.posts, posts)
            bits[found] = self._covered.take(rows)
        return bits


class MeaningScorer:
    """How far a post's vector lies from the pool's mean in a given direction."""

    def __init__(self, scope: Scope, direction: Array, *, searches: bool = False) -> None:
        """Unless it `searches` the whole pool, which is slow, it only scores what others propose."""
        self._scope, self._searches = scope, searches
        self._direction = quantise(direction).astype(np.float32)
        self._offset = float(self._direction @ scope.index.mean_vector)

    def candidates(self, count: int, people: Array | None = None) -> Array:
        if not self._searches:
            return np.empty(0, np.int64)
        return top_posts(self._scope.index, self._matches, count, people)

    def scores(self, posts: Array) -> Array:
        return self._cosines(self._scope.index.take("vectors", posts).astype(np.float32) @ self._direction)

    @cached_property
    def _matches(self) -> PostScores:
        cosines = self._cosines(self._scope.index.products(self._direction))
        posts = np.flatnonzero(cosines >= constants.SAME_MEANING)
        return PostScores(posts, cosines[posts]).where(self._scope.readable(posts))

    def _cosines(self, products: Array) -> Array:
        cosines: Array = np.maximum(products.astype(float) - self._offset, 0) / UNIT**2
        return cosines


class DiscriminantScorer:
    """Meaning by Fisher's linear discriminant, which discounts the directions in which the pool varies most.

    Those hold the pool's broad themes. By plain cosine, every post on the topic's theme gets part of the
    score, so people who write much on the theme outweigh those who write on the topic.
    """

    def __init__(self, scope: Scope, direction: Array) -> None:
        discriminant = scope.index.inverse_covariance @ direction
        self._plain = MeaningScorer(scope, direction, searches=True)
        self._whitened = MeaningScorer(scope, discriminant)
        # Dividing by this gives a post that lies exactly in the topic's direction its plain score.
        self._cosine = float(quantise(discriminant).astype(float) @ quantise(direction)) / UNIT**2

    def candidates(self, count: int, people: Array | None = None) -> Array:
        return self._plain.candidates(count, people)

    def scores(self, posts: Array) -> Array:
        return self._whitened.scores(posts) / (self._cosine or 1)


@dataclass(frozen=True)
class WeightedSum:
    parts: Sequence[tuple[Scorer, float]]

    def candidates(self, count: int, people: Array | None = None) -> Array:
        return distinct(np.concatenate([scorer.candidates(count, people) for scorer, _ in self.parts]))

    def scores(self, posts: Array) -> Array:
        total: Array = np.sum([weight * scorer.scores(posts) for scorer, weight in self.parts], axis=0)
        return total


def top_posts(index: Index, matches: PostScores, count: int, people: Array | None) -> Array:
    """Return the best posts with all their ties, and go further down if a few people wrote most of them."""
    if people is not None:
        matches = matches.where(people.take(index.authors.take(matches.posts)))
    window = count
    while window < len(matches.posts):
        posts = matches.posts[matches.scores >= np.partition(matches.scores, -window)[-window]]
        _, per_person = count_by(index.authors.take(posts))
        if 2 * np.minimum(per_person, constants.POSTS_PER_PERSON).sum() >= count:
            return np.asarray(posts)
        window *= 2
    return matches.posts


def direction_of(index: Index, vector: Array) -> Array:
    """Return the unit vector that points from the pool's mean to this one."""
    centred = vector - index.mean_vector
    direction: Array = centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-9)
    return direction


def closeness(index: Index, phrases: Sequence[str], vector: Array | None) -> Array:
    """Return each phrase's cosine with the direction of a vector, or of its own. 1 without static vectors."""
    word_vectors = index.linker.word_vectors
    if vector is None or not index.has_vectors or word_vectors is None or index.linker.encoder:
        return np.ones(len(phrases))
    products = quantise(word_vectors.of_words(phrases)) * direction_of(index, vector)
    cosines: Array = products.sum(axis=1) / UNIT
    return cosines


def resemble(scope: Scope, posts: Array, chosen: Array) -> Array:
    """Widen the mask `chosen` to the posts that are nearer in meaning to those than to the others."""
    index = scope.index
    if not index.has_vectors or chosen.all() or not chosen.any():
        return chosen
    to_chosen, to_others = (
        MeaningScorer(scope, direction_of(index, index.take("vectors", side).mean(axis=0))).scores(posts)
        for side in (posts[chosen], posts[~chosen])
    )
    widened: Array = chosen | (to_chosen > to_others)
    return widened
