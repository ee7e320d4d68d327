"""A pool's segments seen as one index. Whatever depends on the whole pool is worked out here, in memory."""

import time
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array, locate, offsets, sorted_with_order
from recruit.index.segment import build_segment, open_segment
from recruit.index.stack import Places, Stack
from recruit.language.stems import ANY_SUFFIX
from recruit.linking import Linker

VECTORS_AT_ONCE = 1024
# Every query reads these many times, so a copy for the whole pool repays its 20 bytes a post.
JOINED_COLUMNS = ("fingerprints", "lengths", "stop_words", "distinct_words")
# A local time that is read as UTC can be this many seconds ahead.
TIME_ZONE_SLACK = 14 * 3600


class Postings(NamedTuple):
    """One entry for each post that has a phrase. A post's entries keep the order of the phrases."""

    phrases: Array  # Places among the keys asked for.
    posts: Array
    counts: Array

    def where(self, kept: Array) -> "Postings":
        return self if kept.all() else Postings(*(column.compress(kept) for column in self))


class Index:
    """Posts and people are numbered from 0. The numbers depend on the segments, so no result may."""

    def __init__(self, folders: Iterable[Path], linker: Linker) -> None:
        self.linker = linker
        self.segments = [open_segment(folder, linker) for folder in folders] or [build_segment([], linker)]
        self._stack = Stack(self.segments)
        self._columns: dict[str, Array] = {}
        self._post_bounds = offsets([len(segment.post_ids) for segment in self.segments])
        self._name_bounds = offsets([len(segment.person_ids) for segment in self.segments])
        self.post_count = int(self._post_bounds[-1])
        self.outdated = any(segment.outdated for segment in self.segments)
        self.posting_count = max(sum(len(segment.counts) for segment in self.segments), 1)
        self.person_ids, self._name_of, person_of = np.unique(
            self.column("person_ids"), return_index=True, return_inverse=True
        )
        person_of = person_of.astype(np.int32)
        starts = zip(self._name_bounds, self.segments, strict=False)
        self.authors = np.concatenate([person_of[start:][segment.people] for start, segment in starts])

    def column(self, name: str) -> Array:
        """One of the segments' fields, for the whole pool."""
        return np.concatenate([getattr(segment, name) for segment in self.segments])

    def take(self, name: str, posts: Array) -> Array:
        """One of the segments' fields, for some posts."""
        if name in JOINED_COLUMNS:
            if name not in self._columns:
                self._columns[name] = self.column(name)
            return self._columns[name].take(posts)
        order, places = self._by_segment(posts)
        ordered = self._stack.gather(name, places)
        values = np.empty_like(ordered)
        values[order] = ordered
        return values

    @cached_property
    def times(self) -> Array:
        """A date in the future is wrong, and counts as none."""
        times = self.column("times")
        return np.where(times > time.time() + TIME_ZONE_SLACK, np.nan, times)

    @cached_property
    def person_hashes(self) -> Array:
        return self.column("person_hashes")[self._name_of]

    @cached_property
    def latest(self) -> float:
        """The time of the newest posts, leaving out the last hundredth, where any wrong dates will be."""
        dated = self.times[~np.isnan(self.times)]
        return float(np.quantile(dated, 0.99, method="higher")) if len(dated) else 0.0

    @cached_property
    def stop_ratio(self) -> float:
        """Stop words for each content word."""
        return int(self.column("stop_words").sum()) / max(int(self.column("lengths").sum()), 1)

    @cached_property
    def has_vectors(self) -> bool:
        filled = [segment for segment in self.segments if len(segment.post_ids)]
        return bool(filled) and all(segment.vectors.shape[1] for segment in filled)

    @cached_property
    def mean_vector(self) -> Array:
        sums = [segment.vector_sum for segment in self.segments if len(segment.post_ids)]
        mean: Array = np.sum(sums, axis=0) / self.post_count
        return mean

    @cached_property
    def inverse_covariance(self) -> Array:
        """Of the posts' vectors, after adding their mean variance to each dimension.

        That shrinkage keeps a direction in which a small pool happens not to vary from counting too much.
        """
        mean = self.mean_vector
        moments = sum((block.T @ block).astype(float) for block in self._vector_blocks())
        covariance = moments / self.post_count - np.outer(mean, mean)
        return np.linalg.inv(covariance + np.eye(len(mean)) * (covariance.diagonal().mean() or 1))

    @cached_property
    def relative_lengths(self) -> Array:
        lengths = self.column("lengths")
        return (lengths * (len(lengths) / max(int(lengths.sum()), 1))).astype(np.float32)

    @cached_property
    def link_totals(self) -> Array:
        return np.bincount(self.authors, self.column("link_totals"))

    def products(self, vector: Array) -> Array:
        """Each post's vector times this one."""
        blocks = (block @ vector.astype(np.float32) for block in self._vector_blocks())
        return np.concatenate([np.empty(0), *blocks])

    def _vector_blocks(self) -> Iterator[Array]:
        """With small whole numbers and few rows, a block's products are exact in single precision."""
        for segment in self.segments:
            for start in range(0, len(segment.vectors), VECTORS_AT_ONCE):
                yield segment.vectors[start : start + VECTORS_AT_ONCE].astype(np.float32)

    def people(self, ids: Iterable[int]) -> Array:
        """The numbers of those of these people who have posts here, in the order given."""
        return locate(self.person_ids, np.fromiter(ids, np.int64))[1]

    def posts_by(self, people: Array) -> Array:
        return np.flatnonzero(self.mask_of(people).take(self.authors))

    def mask_of(self, people: Array) -> Array:
        mask = np.zeros(len(self.person_ids), bool)
        mask[people] = True
        return mask

    def are_by(self, posts: Array, people: Array) -> Array:
        """Which of these posts are by one of these people."""
        theirs: Array = self.mask_of(people).take(self.authors.take(posts))
        return theirs

    def are_among(self, posts: Array, others: Array) -> Array:
        """Which of these posts are among the others."""
        wanted = np.zeros(self.post_count, bool)
        wanted[others] = True
        found: Array = wanted.take(posts)
        return found

    def names(self, people: Array) -> list[tuple[str, str]]:
        """Each person's source and author id."""
        rows = self._name_of[people]
        segments = self._name_bounds.searchsorted(rows, "right") - 1
        places = zip(segments.tolist(), (rows - self._name_bounds[segments]).tolist(), strict=True)
        return [self.segments[segment].person_names.text(row).partition("\0")[::2] for segment, row in places]

    def frequencies(self, keys: Array) -> Array:
        """How many posts have each phrase."""
        phrases, found = self._stack.find("postings.bounds", keys)
        return np.bincount(phrases, found.sizes, len(keys)).astype(np.int64)

    def idf(self, frequencies: Array) -> Array:
        """Return BM25's inverse document frequency, for phrases that so many posts have."""
        weights: Array = np.log1p((self.post_count - frequencies + 0.5) / (frequencies + 0.5))
        return weights

    def postings(self, keys: Array, suffixes: Array | None = None) -> Postings:
        """With `suffixes`, a word counts only with one of the suffixes whose bits are given for it.

        An outdated index cannot tell, and lets every suffix count.
        """
        phrases, found = self._stack.find("postings.bounds", keys)
        places = found.places()
        posts = self._post_bounds[:-1].repeat(np.diff(places.cuts))
        posts += self._stack.gather("postings.values", places)
        postings = Postings(phrases.repeat(found.sizes), posts, self._stack.gather("counts", places))
        if suffixes is None or self.outdated or (suffixes == ANY_SUFFIX).all():
            return postings
        return postings.where(self._stack.gather("suffixes", places) & suffixes.take(postings.phrases) != 0)

    def contents(self, posts: Array) -> tuple[Array, Array]:
        """Every phrase of these posts: the post's place among them, and the phrase's key."""
        order, rows = self._by_segment(posts)
        found = self._stack.runs("contents.bounds", rows)
        cells = found.places()
        phrases = Places(self._stack.gather("contents.values", cells), cells.cuts)
        return order.repeat(found.sizes), self._stack.gather("keys", phrases)

    def spell(self, keys: Array) -> list[str]:
        """How each phrase is most often written in the pool, or "" if it never is."""
        return [texts[0] if texts else "" for texts in self.spellings(keys, most=1)]

    def spellings(self, keys: Array, most: int | None = None) -> list[list[str]]:
        """Return the ways in which the pool writes each phrase, the commonest first."""
        phrases, found = self._stack.find("spelling_bounds", keys)
        rows, phrases = found.places(), phrases.repeat(found.sizes)
        counts, hashes = (self._stack.gather(name, rows) for name in ("spelling_counts", "spelling_hashes"))
        _, examples, which = np.unique(phrases << 32 | hashes, return_index=True, return_inverse=True)
        examples = examples[np.argsort(-np.bincount(which, counts), kind="stable")]
        texts: list[list[str]] = [[] for _ in keys]
        for example, phrase in zip(examples.tolist(), phrases[examples].tolist(), strict=True):
            if len(texts[phrase]) != most:
                segment = self.segments[bisect(rows.cuts, example) - 1]
                words = segment.spellings.row(rows.local[example]).tolist()
                texts[phrase].append(" ".join(map(segment.words.text, words)))
        return texts

    def _by_segment(self, posts: Array) -> tuple[Array, Places]:
        """The order that sorts the posts, and where they then stand in their segments."""
        ordered, order = sorted_with_order(posts)
        cuts = ordered.searchsorted(self._post_bounds)
        return order, Places(ordered - self._post_bounds[:-1].repeat(cuts[1:] - cuts[:-1]), cuts.tolist())
