"""One field of many segments at once, with a single NumPy call for each: those calls are much of a query."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array, offsets, ranges
from recruit.index.segment import Segment

BOTH_ENDS = np.arange(2)
KEYS_PER_BUCKET = 4


class Places(NamedTuple):
    """Places within segments: those in the first, then those in the second, and so on."""

    local: Array
    cuts: list[int]  # Where each segment's places start, and where the last one's end.


class Runs(NamedTuple):
    """A run of values for each of some places."""

    starts: Array
    sizes: Array
    cuts: list[int]

    def places(self) -> Places:
        return Places(ranges(self.starts, self.sizes), offsets(self.sizes)[self.cuts].tolist())


class Stack:
    """Fields are named as attributes of a segment, such as "postings.bounds"."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._segments = segments
        self._fields: dict[str, list[Array]] = {}

    def gather(self, name: str, places: Places) -> Array:
        arrays, local = self._field(name), places.local
        spans = zip(arrays, pairwise(places.cuts), strict=True)
        parts = [array.take(local[start:end], 0) for array, (start, end) in spans if end > start]
        return np.concatenate(parts) if parts else arrays[0][local]

    def runs(self, bounds: str, rows: Places) -> Runs:
        starts, ends = self.gather(bounds, Places(rows.local[:, None] + BOTH_ENDS, rows.cuts)).T
        return Runs(starts, ends - starts, rows.cuts)

    def find(self, bounds: str, keys: Array) -> tuple[Array, Runs]:
        """A run for each segment that has each key, and the place of each run's key among those given."""
        shift, directory = self._directory
        buckets, count = (keys >> shift).astype(np.int64), len(self._segments)
        starts, ends = (directory.take(buckets + end, 0).T.ravel() for end in (0, 1))
        near = Runs(starts, ends - starts, [number * len(keys) for number in range(count + 1)])
        places, asked = near.places(), np.tile(np.arange(len(keys)), count).repeat(near.sizes)
        hits = np.flatnonzero(self.gather("keys", places) == keys.take(asked))
        rows = Places(places.local.take(hits), hits.searchsorted(places.cuts).tolist())
        return asked.take(hits), self.runs(bounds, rows)

    @cached_property
    def _directory(self) -> tuple[int, Array]:
        """Keys are hashes, so their first bits lead to a few neighbours, without a search in each segment.

        The table has a row for each value of those bits, with where it starts among each segment's keys.
        """
        tables = self._field("keys")
        bits = max((sum(map(len, tables)) // len(tables) // KEYS_PER_BUCKET).bit_length(), 1)
        sizes = (np.bincount((keys >> 64 - bits).astype(np.int64), minlength=2**bits) for keys in tables)
        return 64 - bits, np.column_stack([offsets(each).astype(np.int32) for each in sizes])

    def _field(self, name: str) -> list[Array]:
        if name not in self._fields:
            self._fields[name] = list(map(attrgetter(name), self._segments))
        return self._fields[name]
