"""Ragged arrays, and the immutable, memory-mapped folders in which graphs and index segments are stored.

A folder's arrays share one file, which has a checksum. NumPy's own formats do not fit: an .npz file cannot be
mapped, and .npy files hold a descriptor for each array. A segment has over twenty arrays, so a process with
fifty segments open would pass the usual limit of 1,024 open files.
"""

import json
import mmap
import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

# Raise this when the layout or the phrase keys change: older folders then count as damaged and are rebuilt.
FORMAT = 5
ALIGNMENT = 64


class DamagedError(Exception):
    """A stored graph or segment is missing, altered or out of date, and has to be built again."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.folder = folder


def offsets(sizes: ArrayLike) -> Array:
    """Where each of several consecutive runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def ranges(starts: Array, sizes: Array) -> Array:
    """The ranges from each start, of each size, joined."""
    joined: Array = (starts + sizes - sizes.cumsum(dtype=np.int64)).repeat(sizes)
    joined += np.arange(len(joined))
    return joined


def changes(ordered: Array) -> Array:
    """Return a mask of the values that differ from the one before. The first value always does."""
    is_first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return is_first


def runs(ordered: Array) -> tuple[Array, Array, Array]:
    """A sorted array's distinct values, where each first stands, and how many of it there are."""
    first = np.flatnonzero(changes(ordered))
    return ordered[first], first, np.diff(first, append=len(ordered))


def distinct(values: Array) -> Array:
    """As `np.unique`, which hashes and is many times slower than sorting."""
    ordered = np.sort(values)
    return ordered.compress(changes(ordered))


def sorted_with_order(numbers: Array, *, in_runs: bool = False) -> tuple[Array, Array]:
    """Sort numbers below 2**31, and return them with their stable order. `np.argsort` is slower.

    If they come in long ascending runs, as postings do, merging those is quicker than sorting.
    """
    packed = np.left_shift(numbers, 32, dtype=np.int64)
    packed |= np.arange(len(numbers))
    packed.sort(stable=in_runs)
    return packed >> 32, packed & 2**32 - 1


def locate(ordered: Array, wanted: Array) -> tuple[Array, Array]:
    """Return the indices in `wanted` of the values that `ordered` has, and their indices in `ordered`."""
    places = ordered.searchsorted(wanted)
    found = np.flatnonzero(places < len(ordered))
    found = found[ordered[places[found]] == wanted[found]]
    return found, places[found]


def without(ordered: Array, unwanted: Array) -> Array:
    """As `np.setdiff1d`, which does not use the fact that these values are sorted and distinct."""
    kept = np.ones(len(ordered), bool)
    kept[locate(ordered, unwanted)[1]] = False
    return ordered.compress(kept)


@dataclass(frozen=True)
class Ragged:
    """Rows of unequal length, laid end to end."""

    bounds: Array
    values: Array

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        return cls(offsets([len(row) for row in rows]), np.fromiter(chain.from_iterable(rows), np.int32))

    @classmethod
    def of_texts(cls, texts: Iterable[str]) -> Self:
        rows = [text.encode(errors="replace") for text in texts]
        return cls(offsets([len(row) for row in rows]), np.frombuffer(b"".join(rows), np.uint8))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def row(self, number: int) -> Array:
        return self.values[self.bounds[number] : self.bounds[number + 1]]

    def text(self, number: int) -> str:
        return self.row(number).tobytes().decode()

    def places(self, rows: Array) -> tuple[Array, Array]:
        """Where the values of these rows lie, and each row's size."""
        starts = self.bounds.take(rows)
        sizes = self.bounds[1:].take(rows) - starts
        return ranges(starts, sizes), sizes

    def take(self, rows: Array) -> "Ragged":
        places, sizes = self.places(rows)
        return Ragged(offsets(sizes), self.values.take(places))

    def rows_between(self, start: int, end: int) -> "Ragged":
        bounds = self.bounds[start : end + 1]
        return Ragged(bounds - bounds[0], self.values[bounds[0] : bounds[-1]])

    def owners(self) -> Array:
        """Return the row number of each value."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.bounds))


def save(folder: Path, fields: Mapping[str, Any]) -> None:
    """Write arrays, ragged arrays and JSON values as a new folder, which appears whole or not at all.

    If the folder exists, it stays: whoever wrote it first was doing the same work.
    """
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        _write(draft, fields)
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise


def _write(folder: Path, fields: Mapping[str, Any]) -> None:
    plain, layout, checksum = {}, {}, zlib.crc32(bytes(ALIGNMENT))
    with (folder / "arrays").open("wb") as file:
        file.write(bytes(ALIGNMENT))  # An empty file cannot be mapped.
        for name, value in fields.items():
            if not isinstance(value, Ragged | np.ndarray):
                plain[name] = value
                continue
            parts = []
            for array in (value.bounds, value.values) if isinstance(value, Ragged) else (value,):
                parts.append((array.dtype.str, array.shape, file.tell()))
                for data in np.ravel(array).data, bytes(ALIGNMENT - array.nbytes % ALIGNMENT):
                    file.write(data)
                    checksum = zlib.crc32(data, checksum)
            layout[name] = parts
        file.flush()
        os.fsync(file.fileno())
    # File times are coarse, so the file is backdated: even an immediate change then alters its time.
    os.utime(folder / "arrays", (time.time() - 2,) * 2)
    status = (folder / "arrays").stat()
    stamp = [status.st_size, status.st_mtime_ns]
    header = {"format": FORMAT, "plain": plain, "layout": layout, "checksum": checksum, "stamp": stamp}
    (folder / "header.json").write_text(json.dumps([header, _header_checksum(header)]))


def _header_checksum(header: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(header).encode())


def load(folder: Path) -> dict[str, Any]:
    """Memory-map what `save` wrote. Only a file with a new size or time has its checksum verified."""
    try:
        header, header_checksum = json.loads((folder / "header.json").read_bytes())
        with (folder / "arrays").open("rb") as file:
            status = os.fstat(file.fileno())
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        touched = header["stamp"] != [status.st_size, status.st_mtime_ns]
        altered = header_checksum != _header_checksum(header) or (
            touched and zlib.crc32(data) != header["checksum"]
        )
        if altered or header["format"] != FORMAT:
            raise DamagedError(folder)
        fields: dict[str, Any] = header["plain"]
        for name, parts in header["layout"].items():
            arrays = [np.ndarray(shape, dtype, data, start) for dtype, shape, start in parts]
            fields[name] = Ragged(*arrays) if len(arrays) == 2 else arrays[0]
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise DamagedError(folder) from error
    return fields


def cached(folder: Path, build: Callable[[], Mapping[str, Any]]) -> dict[str, Any]:
    """Load a folder, first building it if it is missing or damaged. Of racing processes, one builds."""
    with suppress(DamagedError):
        return load(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / f"{folder.name}.lock"):
        with suppress(DamagedError):
            return load(folder)
        shutil.rmtree(folder, ignore_errors=True)
        save(folder, build())
        return load(folder)
