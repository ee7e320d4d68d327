"""What follows when one of this app's jobs ends in any way. It runs in that job's last transaction."""

from typing import Any

from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.workspaces.access import Actor
from recruit.models import Fetch, Import, Pool
from recruit.services.pools import temporary_data
from recruit.services.pools.schedule import FETCH, IMPORT, READ, RELINK, SEGMENT, UNDO, request_upkeep


def job_ended(job: Job, **signal: Any) -> None:
    if job.kind == FETCH:
        _fetch_ended(job)
    if job.kind in (FETCH, IMPORT) and (origin := Import.objects.filter(job=job).first()):
        _import_ended(origin, job)
    # A reader may outlive its import's job by a moment, and save one more batch.
    if job.kind == IMPORT or (job.kind == READ and job.parent and job.parent.ended):
        temporary_data.remove_batches(job)
    if _needs_upkeep(job) and (pool := Pool.objects.filter(pk=job.arguments["pool"]).first()):
        request_upkeep(pool)


def queue_import(origin: Import, pool: Pool) -> None:
    # The title names no file, because job titles reach the audit trail.
    actor, title = Actor.operator(origin.workspace), f"Import posts into {pool}"
    origin.job = enqueue(actor, IMPORT, title, {"pool": pool.pk}, subject=pool.subject)
    origin.pool, origin.state, origin.question, origin.error = pool, Import.State.WORKING, {}, ""
    origin.save()


def _needs_upkeep(job: Job) -> bool:
    if job.kind == SEGMENT:
        return job.parent is not None and job.parent.ended
    return job.kind in (IMPORT, UNDO) or (job.kind in (FETCH, RELINK) and job.state != Job.State.DONE)


def _fetch_ended(job: Job) -> None:
    """Queue an import of whatever has been fetched, even if the fetch stopped early."""
    origin = Import.objects.filter(job=job, state=Import.State.WORKING).first()
    if origin and origin.pool and (job.state == Job.State.DONE or origin.fetched.exists()):
        queue_import(origin, origin.pool)
    if job.state == Job.State.DONE:
        Fetch.objects.filter(job=job).delete()
    else:
        temporary_data.expire_later(job.workspace)


def _import_ended(origin: Import, job: Job) -> None:
    if origin.state == Import.State.WORKING:
        origin.error = job.error
        origin.state = Import.State.FAILED if job.state == Job.State.FAILED else Import.State.CANCELLED
        if origin.question:
            origin.state = Import.State.WAITING
            temporary_data.expire_later(job.workspace)
    if origin.state == Import.State.WAITING:
        origin.save()
    else:
        temporary_data.delete_inputs(origin)
