"""The jobs that add an import to a pool and undo it. Each takes effect in one update of the manifest."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Max, Min

from muster.errors import MusterError
from muster.jobs.execution import Run
from muster.text import storable_json
from recruit.models import Import, Pool, Post
from recruit.services.bulk import less_garbage_collection, slices
from recruit.services.imports import questions
from recruit.services.imports.fetching import fetched_records
from recruit.services.imports.steps import read_ahead, skip_report
from recruit.services.imports.steps.batches import Batch, in_batches, read_files
from recruit.services.imports.steps.storing import PostWriter
from recruit.services.locks import lock_all_pools, pool_transaction
from recruit.services.people import erasure
from recruit.services.pools.linkers import current_linking
from recruit.services.pools.steps.publishing import reconcile_imports
from recruit.services.pools.steps.segments import SegmentBuilder, mark_stale, overlaps

READING_SHARE = 0.6
MOST_TABLES = 20


def run_import(run: Run) -> dict[str, Any]:
    """Import the posts, and return the counts. A retry starts over, since reading is the quick part."""
    origin = Import.objects.select_related("pool").filter(job=run.job).first()
    if origin is None or origin.pool is None or not origin.request:
        raise MusterError("Muster no longer has what this import was to read. Start a new import.")
    pool = origin.pool
    reconcile_imports(run, pool)
    if origin.state not in (Import.State.DONE, Import.State.UNDONE):
        try:
            _import_posts(run, pool, origin)
        except questions.ERRORS as error:
            # When this job ends, the import is paused. The answer starts another job.
            with run.transaction():
                Import.objects.filter(pk=origin.pk).update(question=questions.from_error(error))
            return {}
        reconcile_imports(run, pool)
    return {
        "added": origin.added,
        "skipped": origin.skipped,
        "posts": pool.post_count,
        "people": pool.person_count,
    }


@less_garbage_collection()
def _import_posts(run: Run, pool: Pool, origin: Import) -> None:
    with pool_transaction(run, pool.pk):
        Import.objects.filter(pk=origin.pk).update(state=Import.State.WORKING, settled=False, question={})
    # A backup refuses a home folder that lacks the pools' folder when the database has posts.
    pool.folder.mkdir(parents=True, exist_ok=True)
    linking = current_linking(pool)
    builder, writer = SegmentBuilder(run, pool, linking), PostWriter(run, pool, origin)
    for first, last in writer.write_segments(_batches(run, origin)):
        builder.start(first, last)
    segments = builder.finish(pool.manifest.get("segments", []), READING_SHARE)
    origin.attribute_names = sorted(origin.attributes.values_list("name", flat=True).distinct())

    with lock_all_pools(pool.workspace_id):
        run.update()
        # Somebody may have been erased meanwhile, and an opt-out flag also covers earlier posts.
        erasure.apply_opt_out_flags(run.actor, pool, writer.authors.opted_out.values())
        erasure.remove_unlisted(pool, writer.authors.excluded)
        origin.added = Post.objects.filter(origin=origin).count()
        writer.report.add(skip_report.EXCLUDED, writer.added - origin.added)
        writer.repeat_finder.publish()
        origin.tables = storable_json(list(writer.tables.values())[:MOST_TABLES])
        origin.notes += _notes_on(writer)
        origin.skipped, origin.report = writer.report.total, writer.report.entries
        origin.state = Import.State.DONE
        origin.save(
            update_fields=["state", "added", "skipped", "report", "notes", "tables", "attribute_names"]
        )
        Pool.objects.filter(pk=pool.pk).update(manifest={"linking": linking, "segments": segments})
        for renamed in slices(writer.authors.former.publish()):
            mark_stale(pool.pk, Post.objects.filter(person__in=renamed))


def _notes_on(writer: PostWriter) -> Iterator[str]:
    if undated := writer.unread_dates:
        yield f"Posts that were imported without their date, which could not be read: {undated:,}."
    if revised := writer.repeat_finder.revised:
        yield f"Stored posts that took their date, id or text from this import: {revised:,}."


def _batches(run: Run, origin: Import) -> Iterator[Batch]:
    def report(fraction: float) -> None:
        run.report(READING_SHARE * fraction, "Reading posts")

    if "paths" not in origin.request:
        yield from in_batches(fetched_records(origin))
        return
    batches = read_files(origin.request, report)
    if origin.file_bytes() >= read_ahead.WORTHWHILE_BYTES:
        batches = read_ahead.with_help(run, origin, batches)
    for batch in batches:
        report(batch.progress)
        origin.notes = batch.notes
        yield batch


def run_undo(run: Run) -> None:
    origin = Import.objects.select_related("pool").filter(pk=run.job.arguments["import"]).first()
    if origin is None or origin.pool is None:
        return
    pool = origin.pool
    reconcile_imports(run, pool)
    if origin.state != Import.State.DONE:
        return
    ids = origin.posts.aggregate(first=Min("pk", default=0), last=Max("pk", default=0))
    builder, kept = SegmentBuilder(run, pool, current_linking(pool), without=origin), []
    for segment in pool.manifest["segments"]:
        if overlaps(segment, ids["first"], ids["last"]):
            builder.start(segment["first"], segment["last"])
        else:
            kept.append(segment)
    segments = builder.finish(kept)
    with pool_transaction(run, pool.pk):
        Import.objects.filter(pk=origin.pk).update(state=Import.State.UNDONE, settled=False)
        Pool.objects.filter(pk=pool.pk).update(manifest={**pool.manifest, "segments": segments})
    reconcile_imports(run, pool)
