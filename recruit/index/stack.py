"""One field of many segments at once, with a single NumPy call for each: those calls are much of a query."""

from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array, offsets, ranges
from recruit.index.segment import Segment

BOTH_ENDS = np.arange(2)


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
        # A search needs a key to land on, and the stand-in has an empty run.
        self._fields = {
            "keys": [each.keys if len(each.keys) else np.zeros(1, np.uint64) for each in segments]
        }

    def gather(self, name: str, places: Places) -> Array:
        """A place past the end of its segment's field gives the last value."""
        arrays, local = self._field(name), places.local
        spans = zip(arrays, pairwise(places.cuts), strict=True)
        parts = [array.take(local[start:end], 0, mode="clip") for array, (start, end) in spans if end > start]
        return np.concatenate(parts) if parts else arrays[0][local]

    def runs(self, bounds: str, rows: Places) -> Runs:
        starts, ends = self.gather(bounds, Places(rows.local[:, None] + BOTH_ENDS, rows.cuts)).T
        return Runs(starts, ends - starts, rows.cuts)

    def find(self, bounds: str, keys: Array) -> Runs:
        """Every segment's run for every key, which is empty if the segment lacks the key."""
        cuts = [number * len(keys) for number in range(len(self._segments) + 1)]
        if not len(keys):
            return Runs(np.empty(0, np.int64), np.empty(0, np.int64), cuts)
        rows = Places(np.concatenate([table.searchsorted(keys) for table in self._field("keys")]), cuts)
        found = self.gather("keys", rows).reshape(-1, len(keys)) == keys
        starts, sizes, _ = self.runs(bounds, rows)
        return Runs(starts, sizes * found.ravel(), cuts)

    def _field(self, name: str) -> list[Array]:
        if name not in self._fields:
            self._fields[name] = list(map(attrgetter(name), self._segments))
        return self._fields[name]
