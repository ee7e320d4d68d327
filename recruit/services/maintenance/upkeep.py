"""The jobs that repair, compact and relink a pool's index. The old index serves until they end."""

import secrets
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta

import numpy as np
from django.db import connection

from muster.jobs.execution import Postponed, Run
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from recruit.index import DamagedError, open_segment, write_without
from recruit.models import Import, Pool
from recruit.services.crowds.explanations import forget_vanished_phrases
from recruit.services.graphs import graph_files, look_up_cache
from recruit.services.graphs.senses import drop_unavailable_senses
from recruit.services.locks import pool_transaction
from recruit.services.pools import temporary_data
from recruit.services.pools.linkers import Linking, current_linking, linker_for
from recruit.services.pools.schedule import EMPTY_LOG, RELINK
from recruit.services.pools.steps.publishing import reconcile_imports
from recruit.services.pools.steps.segments import SegmentBuilder, SegmentEntry, mergeable_groups

# Small segments are merged once that would do away with this many.
MERGE_THRESHOLD = 8
LOG_RETRY = timedelta(seconds=5)


def run_upkeep(run: Run) -> None:
    pk = run.job.arguments["pool"]
    if not Pool.objects.filter(pk=pk).exists():
        return
    # The lock waits for a change that is counting on this job, but has not yet committed.
    with pool_transaction(run, pk) as pool:
        pass
    reconcile_imports(run, pool)
    if pool.manifest:
        lost_a_graph = graph_files.disable_damaged_graphs(pool)
        _rebuild_segments(run, pool, relink=lost_a_graph or run.job.kind == RELINK)
        # A live graph holds phrases from the posts, so it must lose those whose posts are gone.
        forgotten = look_up_cache.forget_unused(run, pool)
        if forgotten or (pool.departed and look_up_cache.serves_outdated_live_graph(pool)):
            _rebuild_segments(run, pool, relink=True)
        if pool.departed:
            _finish_erasures(run, pool)
    _remove_unused_segments(run, pool)
    graph_files.delete_unused(pool.workspace_id)
    if not pool.manifest:
        _drop_if_unused(run, pool)
    temporary_data.expire()


def _rebuild_segments(run: Run, pool: Pool, relink: bool) -> None:
    """Rebuild the segments that are outdated or worth merging, or all of them for a relink."""
    linking = look_up_cache.prepare_relink(run, pool) if relink else current_linking(pool)
    segments: list[SegmentEntry] = pool.manifest["segments"]
    groups = mergeable_groups(segments)
    if not relink and len(segments) - len(groups) < MERGE_THRESHOLD:
        groups = [[segment] for segment in segments]
    builder, kept = SegmentBuilder(run, pool, linking), []
    for neighbours in groups:
        if not relink and len(neighbours) == 1 and (reused := _reuse(run, pool, neighbours[0], linking)):
            kept.append(reused)
        else:
            builder.start(neighbours[0]["first"], neighbours[-1]["last"])
    pool.manifest = {"linking": linking, "segments": builder.finish(kept)}
    with pool_transaction(run, pool.pk):
        Pool.objects.filter(pk=pool.pk).update(manifest=pool.manifest)
    if relink:
        drop_unavailable_senses(pool)


def _reuse(run: Run, pool: Pool, entry: SegmentEntry, linking: Linking) -> SegmentEntry | None:
    """Return the segment, or a copy without the people who have left, or None if it has to be built again."""
    try:
        segment = open_segment(pool.folder / entry["name"], linker_for(linking))
    except DamagedError:
        return None
    if entry.get("stale") or segment.outdated:
        return None
    if not (departed := np.isin(segment.person_ids, pool.departed)).any():
        return entry
    run.update()
    name = secrets.token_hex(8)
    if not write_without(pool.folder / name, segment, pool.departed):
        return None
    posts = int(np.count_nonzero(~departed[segment.people]))
    # Their texts are gone, so they are taken to have been of average length.
    return entry | {"name": name, "posts": posts, "characters": entry["characters"] * posts // entry["posts"]}


def _finish_erasures(run: Run, pool: Pool) -> None:
    """Remove the last traces of people who have left, now that no index file holds them."""
    removed = set(pool.departed)
    forget_vanished_phrases(pool)
    with pool_transaction(run, pool.pk) as current:
        Pool.objects.filter(pk=pool.pk).update(departed=[pk for pk in current.departed if pk not in removed])
    if connection.vendor == "sqlite" and not connection.in_atomic_block and not _empty_sqlite_log():
        enqueue(run.actor, EMPTY_LOG, "Empty the database's log", {}, queue=Job.Queue.SHORT, visible=False)


def run_empty_log(run: Run) -> None:
    """Empty SQLite's log, retrying for as long as a reader such as a backup is using it."""
    if connection.vendor == "sqlite" and not _empty_sqlite_log():
        raise Postponed(LOG_RETRY)


def _empty_sqlite_log() -> bool:
    """Try to empty the log, in which deleted rows stay readable. Writers wait, so the try is brief."""
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0.5)) as database:
        busy, _, _ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy


def _remove_unused_segments(run: Run, pool: Pool) -> None:
    # The files are listed before the attempt is checked, so that none of them can be a later job's.
    paths = list(pool.folder.glob("*"))
    with pool_transaction(run, pool.pk) as current:
        named = {segment["name"] for segment in current.manifest.get("segments", [])}
    for path in paths:
        if path.name not in named:
            shutil.rmtree(path, ignore_errors=True)


def _drop_if_unused(run: Run, pool: Pool) -> None:
    with pool_transaction(run, pool.pk) as current:
        busy = current.imports.filter(state=Import.State.WORKING) | current.imports.filter(settled=False)
        if current.manifest or busy.exists():
            return
        current.imports.filter(state=Import.State.UNDONE).delete()
        shutil.rmtree(pool.folder, ignore_errors=True)
        current.delete()
