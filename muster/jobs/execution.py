"""Running one job under a lease."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.db import Error, IntegrityError, connection, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from muster.errors import MusterError
from muster.jobs import services
from muster.jobs.models import Job
from muster.monitoring import outages
from muster.monitoring.logs import hide_secrets
from muster.network import deadlines
from muster.text import storable
from muster.workspaces.access import Actor

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
HEARTBEAT_SECONDS = 5
REPORT_SECONDS = 0.3
POLL_SECONDS = 0.1
CRASH_DELAY = timedelta(seconds=10)

Handler = Callable[["Run"], dict[str, Any] | None]
handlers: dict[str, Handler] = {}


def handler(kind: str) -> Callable[[Handler], Handler]:
    """Register the function that does a kind of job. What it returns is the job's result."""
    return lambda function: handlers.setdefault(kind, function)


class Interrupted(BaseException):
    """The job was cancelled, or now belongs to a later attempt."""


class Postponed(BaseException):
    """Raised by a handler to give up its process, and be run again after a while."""

    def __init__(self, delay: timedelta) -> None:
        self.delay = delay


class Run:
    """One attempt at a job."""

    def __init__(self, job: Job, on_progress: Callable[[float, str], None] | None = None) -> None:
        self.job = job
        self.actor = Actor.operator(job.workspace, "Muster")
        self.held = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)
        self.on_progress = on_progress
        self.reported_at = 0.0

    def report(self, progress: float, activity: str) -> None:
        """Show progress, and stop here if the job is cancelled. Cheap enough to call often."""
        if time.monotonic() - self.reported_at >= REPORT_SECONDS:
            self.reported_at = time.monotonic()
            self.update(progress=progress, activity=activity)
            if self.on_progress:
                self.on_progress(progress, activity)

    def update(self, **fields: Any) -> None:
        """Save fields of the job, such as its checkpoint, or stop if this attempt should not go on."""
        if not self.held.filter(cancelling=False).update(leased_until=timezone.now() + LEASE, **fields):
            raise Interrupted
        vars(self.job).update(fields)

    def stop_if_cancelled(self) -> None:
        with suppress(Error):  # A call that is under way need not fail with the database.
            if not self.held.filter(cancelling=False).exists():
                raise Interrupted

    @contextmanager
    def transaction(self, **fields: Any) -> Iterator[None]:
        """Open a transaction that only the current attempt can commit, and save these fields in it."""
        with transaction.atomic():
            self.update(**fields)
            yield

    def wait(self, seconds: float) -> None:
        """Sleep, unless the job is cancelled meanwhile."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.update()
            time.sleep(min(left, 1))


def claim(pk: int) -> Job | None:
    """Take a lease on the job and return it, or return None if it cannot start now."""
    try:
        with transaction.atomic():
            job = services.runnable().filter(pk=pk)
            expiry = timezone.now() + LEASE
            claimed = job.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, leased_until=expiry)
            return Job.objects.select_related("workspace").get(pk=pk) if claimed else None
    except IntegrityError:  # Another job on the same subject started at the same moment.
        return None


@contextmanager
def heartbeat(run: Run) -> Iterator[None]:
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            with suppress(Error):
                run.held.update(leased_until=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def execute(pk: int, on_progress: Callable[[float, str], None] | None = None) -> bool:
    """Run a job in this process, and return whether it could be claimed."""
    if job := claim(pk):
        perform(Run(job, on_progress))
    return job is not None


def perform(run: Run) -> None:
    """Do a job that has been claimed, and record how it ends."""
    try:
        with heartbeat(run), deadlines.interruptible(run.stop_if_cancelled):
            autodiscover_modules("tasks")
            result = handlers[run.job.kind](run)
            services.end(run.held, Job.State.DONE, progress=1, activity="", result=result or {})
    except Interrupted:
        services.end(run.held, Job.State.CANCELLED)
    except KeyboardInterrupt:
        services.end(run.held, Job.State.CANCELLED)
        raise
    except SystemExit:  # The process is being stopped, which is no fault of the job's.
        services.release(run.held)
        raise
    except Postponed as postponed:
        services.release(run.held, due_at=timezone.now() + postponed.delay)
    except MusterError as error:
        if not services.end(run.held.filter(cancelling=True), Job.State.CANCELLED):
            services.end(run.held, Job.State.FAILED, error=storable(str(error)))
    except Exception as error:
        record_crash(run, error)


def record_crash(run: Run, error: Exception) -> None:
    logger.exception("Job %s failed", run.job.pk)
    if cause := outages.cause_of(error):
        connection.close_if_unusable_or_obsolete()
        services.recover(run.held, cause, CRASH_DELAY, activity=f"{cause} Trying again shortly.")
    else:
        message = "Something went wrong inside Muster. The admin console has the details."
        details = storable(hide_secrets(traceback.format_exc()))
        services.end(run.held, Job.State.FAILED, error=message, traceback=details)


def run_to_completion(
    jobs: Sequence[Job], on_progress: Callable[[float, str], None] | None = None
) -> list[Job]:
    """Wait for the jobs, and run those that no other process takes. Raises if one fails or is cancelled."""
    ours = Job.objects.filter(pk__in=[job.pk for job in jobs]).order_by("pk")
    while True:
        current = list(ours.all())
        for job in current:
            if job.ended and job.state != Job.State.DONE:
                raise MusterError(job.error or f"“{job}” was cancelled.")
        unfinished = [job for job in current if not job.ended]
        if not unfinished:
            return current
        if on_progress:
            on_progress(
                sum(job.progress for job in current) / len(current), unfinished[0].activity or "Waiting"
            )
        waiting = (job for job in unfinished if job.state == Job.State.QUEUED)
        run_one_or_pause(waiting, on_progress if len(current) == 1 else None)


def run_one_or_pause(jobs: Iterable[Job], on_progress: Callable[[float, str], None] | None = None) -> None:
    """Run the first job that can be claimed. If none can, requeue those of dead processes, and pause."""
    if not any(execute(job.pk, on_progress) for job in jobs):
        services.sweep()
        time.sleep(POLL_SECONDS)
