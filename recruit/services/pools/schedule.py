"""Queueing a pool's background jobs, and running them from a command."""

from collections.abc import Callable
from contextlib import nullcontext

from django.db.models import QuerySet

from muster.jobs import execution
from muster.jobs.models import Job
from muster.jobs.runner import LONG_PROCESSES, job_processes
from muster.jobs.services import enqueue
from muster.workspaces.access import Actor
from recruit.models import Pool

IMPORT = "recruit.import"
UNDO = "recruit.undo"
FETCH = "recruit.fetch"
READ = "recruit.read"
SEGMENT = "recruit.segment"
UPKEEP = "recruit.upkeep"
RELINK = "recruit.relink"
EXPIRE = "recruit.expire"
EMPTY_LOG = "recruit.empty_log"
BUILD_GRAPH = "recruit.build_graph"
LOOK_UP = "recruit.look_up"

Watcher = Callable[[float, str], None]


def jobs_of(pool: Pool) -> QuerySet[Job]:
    return Job.objects.filter(subject=pool.subject).order_by("pk")


def request_upkeep(pool: Pool) -> Job:
    """Queue the job that repairs and compacts the pool's rows and files."""
    return _enqueue_once(pool, UPKEEP, f"Tidy the index of {pool}", visible=False)


def request_relink(pool: Pool) -> Job:
    """Have the index built again from the pool's settings, while the old one keeps serving."""
    return _enqueue_once(pool, RELINK, f"Relink {pool}", visible=True)


def _enqueue_once(pool: Pool, kind: str, title: str, visible: bool) -> Job:
    waiting = jobs_of(pool).filter(kind=kind, state=Job.State.QUEUED).first()
    actor = Actor.operator(pool.workspace)
    return waiting or enqueue(actor, kind, title, {"pool": pool.pk}, subject=pool.subject, visible=visible)


def run_to_completion(job: Job, watcher: Watcher | None = None, *, large: bool = False) -> Job:
    """Run the job here unless a server has taken it. Only large work repays starting more processes."""
    with job_processes([Job.Queue.LONG.value] * (LONG_PROCESSES - 1), job.pk) if large else nullcontext():
        return execution.run_to_completion([job], watcher)[0]


def finish_upkeep(pool: Pool, watcher: Watcher | None = None) -> None:
    """Run the pool's queued upkeep. Commands call this, since there may be no server to do it."""
    for job in jobs_of(pool).filter(kind=UPKEEP, state__in=Job.UNFINISHED):
        run_to_completion(job, watcher)
