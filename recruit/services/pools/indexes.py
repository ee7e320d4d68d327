"""Opening the index that a pool's manifest names."""

from pathlib import Path

from muster.errors import MusterError
from recruit.index import DamagedError, Index
from recruit.models import Pool
from recruit.services.pools.linkers import current_linking, linker_for
from recruit.services.pools.schedule import request_upkeep

MOST_KEPT_OPEN = 16

_cache: dict[int, tuple[object, Index]] = {}


class RebuildingError(MusterError):
    """The index cannot be read until the job that has just been queued is done."""


def open_index(pool: Pool) -> Index:
    """The pool's index, kept open between calls. It may still hold the people in `pool.departed`.

    An index that an earlier version wrote is served, and a job is queued to write it again.

    Call this outside a transaction, since an error would roll back the request for a rebuild.
    """
    while True:
        manifest = pool.manifest
        try:
            return _cached_index(pool)
        except DamagedError:
            # A newer manifest may have replaced these files since the pool was read.
            pool.refresh_from_db()
        if pool.manifest == manifest:
            request_upkeep(pool)
            raise RebuildingError(
                f"An index file of {pool} is missing or damaged. No posts are lost: "
                "Muster is rebuilding it from them, so try again shortly."
            )


def _cached_index(pool: Pool) -> Index:
    folders = [pool.folder / segment["name"] for segment in pool.manifest.get("segments", [])]
    # Reading a mapped file that has since been cut short would kill the process, so changes are looked for.
    version = pool.manifest, [_sizes_and_times(folder) for folder in folders]
    cached = _cache.get(pool.pk)
    if cached is None or cached[0] != version:
        cached = version, Index(folders, linker_for(current_linking(pool)))
        if cached[1].outdated:
            request_upkeep(pool)
        if len(_cache) >= MOST_KEPT_OPEN:
            _cache.clear()
        _cache[pool.pk] = cached
    return cached[1]


def _sizes_and_times(folder: Path) -> list[tuple[int, int]]:
    try:
        return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, folder.iterdir())]
    except FileNotFoundError:
        raise DamagedError(folder) from None
