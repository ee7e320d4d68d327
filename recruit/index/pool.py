"""A pool's segments seen as one index. Whatever depends on the whole pool is worked out here, in memory."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recruit import arrays
from recruit.arrays import Array, DamagedError, locate, offsets, ranges
from recruit.index.originality import grammar, variety
from recruit.index.segment import Post, Segment, build_segment
from recruit.linking import Linker

VECTORS_AT_ONCE = 1024


class Postings(NamedTuple):
    """One entry for each post that has a phrase. A post's entries keep the order of the phrases."""

    phrases: Array  # Places among the keys asked for.
    posts: Array
    counts: Array


class Index:
    """Posts and people are numbered from 0. The numbers depend on the segments, so no result may."""

    def __init__(self, folders: Iterable[Path], linker: Linker) -> None:
        self.linker = linker
        self.segments = []
        for folder in folders:
            self.segments.append(Segment(**arrays.load(folder)))
            if not _suits(self.segments[-1], linker):
                raise DamagedError(folder)
        self.segments = self.segments or [build_segment(list[Post](), linker)]
        self._post_bounds = offsets([len(segment.post_ids) for segment in self.segments])
        self._name_bounds = offsets([len(segment.person_ids) for segment in self.segments])
        self.post_count = int(self._post_bounds[-1])
        self.posting_count = max(sum(len(segment.counts) for segment in self.segments), 1)
        self.person_ids, self._name_of, person_of = np.unique(
            self.column("person_ids"), return_index=True, return_inverse=True
        )
        starts = zip(self._name_bounds, self.segments, strict=False)
        self.authors = np.concatenate([person_of[start:][segment.people] for start, segment in starts])

    def column(self, name: str) -> Array:
        """One of the segments' fields, for the whole pool."""
        return np.concatenate([getattr(segment, name) for segment in self.segments])

    def take(self, name: str, posts: Array) -> Array:
        """One of the segments' fields, for some posts."""
        sample = getattr(self.segments[0], name)
        values = np.empty((len(posts), *sample.shape[1:]), sample.dtype)
        for segment, places, local in self._by_segment(posts):
            values[places] = getattr(segment, name)[local]
        return values

    @cached_property
    def times(self) -> Array:
        return self.column("times")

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
    def prose(self) -> Array:
        """From 0 to 1, how much each post reads like writing and not like stuffed keywords."""
        parts = (
            grammar(part.lengths, part.stop_words, self.stop_ratio)
            * variety(part.lengths, part.distinct_words)
            for part in self.segments
        )
        return np.concatenate([part.astype(np.float32) for part in parts])

    @cached_property
    def relative_lengths(self) -> Array:
        lengths = self.column("lengths")
        return (lengths * (len(lengths) / max(int(lengths.sum()), 1))).astype(np.float32)

    @cached_property
    def link_totals(self) -> Array:
        return np.bincount(self.authors, self.column("link_totals"))

    def products(self, vector: Array) -> Array:
        """Each post's vector times this one. With small whole numbers, single precision is exact."""
        blocks = (
            segment.vectors[start : start + VECTORS_AT_ONCE].astype(np.float32) @ vector.astype(np.float32)
            for segment in self.segments
            for start in range(0, len(segment.vectors), VECTORS_AT_ONCE)
        )
        return np.concatenate([np.empty(0), *blocks])

    def people(self, ids: Iterable[int]) -> Array:
        """The numbers of those of these people who have posts here, in the order given."""
        return locate(self.person_ids, np.fromiter(ids, np.int64))[1]

    def are_by(self, posts: Array, people: Array) -> Array:
        """Which of these posts are by one of these people."""
        wanted = np.zeros(len(self.person_ids), bool)
        wanted[people] = True
        theirs: Array = wanted[self.authors[posts]]
        return theirs

    def names(self, people: Array) -> list[tuple[str, str]]:
        """Each person's source and author id."""
        rows = self._name_of[people]
        segments = self._name_bounds.searchsorted(rows, "right") - 1
        places = zip(segments.tolist(), (rows - self._name_bounds[segments]).tolist(), strict=True)
        return [self.segments[segment].person_names.text(row).partition("\0")[::2] for segment, row in places]

    def frequencies(self, keys: Array) -> Array:
        """How many posts have each phrase."""
        totals: Array = self._find(keys, lambda segment: segment.postings.bounds)[1].sum(axis=0)
        return totals

    def postings(self, keys: Array) -> Postings:
        starts, sizes = self._find(keys, lambda segment: segment.postings.bounds)
        places, cuts = ranges(starts.ravel(), sizes.ravel()), offsets(sizes.sum(axis=1)).tolist()
        posts, counts = np.empty(len(places), np.int64), np.empty(len(places), np.uint8)
        for segment, first, (start, end) in zip(
            self.segments, self._post_bounds, pairwise(cuts), strict=False
        ):
            np.add(segment.postings.values.take(places[start:end]), first, out=posts[start:end])
            counts[start:end] = segment.counts.take(places[start:end])
        phrases = np.tile(np.arange(len(keys), dtype=np.int32), len(self.segments))
        return Postings(phrases.repeat(sizes.ravel()), posts, counts)

    def contents(self, posts: Array) -> tuple[Array, Array]:
        """Every phrase of these posts: the post's place among them, and the phrase's key."""
        parts = [(np.empty(0, np.int64), np.empty(0, np.uint64))]
        for segment, places, local in self._by_segment(posts):
            cells, sizes = segment.contents.places(local)
            parts.append((places.repeat(sizes), segment.keys[segment.contents.values[cells]]))
        owners, keys = map(np.concatenate, zip(*parts, strict=True))
        return owners, keys

    def spell(self, keys: Array) -> list[str]:
        """How each phrase is most often written in the pool, or "" if it never is."""
        starts, sizes = self._find(keys, lambda segment: segment.spelling_bounds)
        rows, cuts = ranges(starts.ravel(), sizes.ravel()), offsets(sizes.sum(axis=1))
        parts = list(zip(self.segments, np.split(rows, cuts[1:-1]), strict=True))
        counts = np.concatenate([segment.spelling_counts[part] for segment, part in parts])
        hashes = np.concatenate([segment.spelling_hashes[part] for segment, part in parts])
        phrases = np.tile(np.arange(len(keys)), len(self.segments)).repeat(sizes.ravel())
        _, examples, which = np.unique(phrases << 32 | hashes, return_index=True, return_inverse=True)
        examples = examples[np.argsort(-np.bincount(which, counts), kind="stable")]
        texts = [""] * len(keys)
        for best in examples[np.unique(phrases[examples], return_index=True)[1]]:
            segment = self.segments[cuts.searchsorted(best, "right") - 1]
            texts[phrases[best]] = " ".join(map(segment.words.text, segment.spellings.row(rows[best])))
        return texts

    def _find(self, keys: Array, bounds_of: Callable[[Segment], Array]) -> tuple[Array, Array]:
        """By segment and key: where the key's run starts, and its size, or 0 if the segment lacks it."""
        found = np.zeros((len(self.segments), len(keys)), bool)
        bounds = np.zeros((2, *found.shape), np.int64)
        for number, segment in enumerate(self.segments):
            if len(segment.keys):
                rows = segment.keys[:-1].searchsorted(keys)
                found[number] = segment.keys[rows] == keys
                bounds[0, number], bounds[1, number] = bounds_of(segment)[rows], bounds_of(segment)[1:][rows]
        return bounds[0], (bounds[1] - bounds[0]) * found

    def _by_segment(self, posts: Array) -> Iterator[tuple[Segment, Array, Array]]:
        """Each segment with some of the posts, their places among the posts, and their numbers in it."""
        order = np.argsort(posts, kind="stable")
        ordered = posts[order]
        cuts = ordered.searchsorted(self._post_bounds).tolist()
        for segment, first, (start, end) in zip(
            self.segments, self._post_bounds, pairwise(cuts), strict=False
        ):
            if end > start:
                yield segment, order[start:end], ordered[start:end] - first


def _suits(segment: Segment, linker: Linker) -> bool:
    if segment.language != linker.language.code:
        return False
    if linker.encoder is None or not len(segment.post_ids):
        return True
    return linker.encoder.could_have_made(segment.model, segment.model_checksum)
