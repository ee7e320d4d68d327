"""Putting work on the job table, and taking it off."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from muster.errors import MusterError
from muster.jobs.details import details_of
from muster.jobs.models import Job
from muster.workspaces.access import Actor
from muster.workspaces.models import Role

MOST_CRASHES = 5
LONGEST_DELAY = timedelta(minutes=1)
# Failures stay for the operator to see, and webhooks' deliveries for their owners to resend.
DAYS_KEPT = [
    (Q(state=Job.State.FAILED), 30),
    (Q(state__in=[Job.State.DONE, Job.State.CANCELLED], queue=Job.Queue.OUTSIDE), 7),
    (Q(state__in=[Job.State.DONE, Job.State.CANCELLED]) & ~Q(queue=Job.Queue.OUTSIDE), 1),
]

# Sent with `job` inside the transaction that ends it, however it ends. Receivers must be quick.
job_ended = Signal()


def enqueue(actor: Actor, kind: str, title: str, arguments: dict[str, Any], **fields: Any) -> Job:
    """Add a job; `fields` may set its queue, subject, parent, visibility and due time."""
    fields.setdefault("queue", Job.Queue.LONG)
    job = Job.objects.create(workspace=actor.workspace, kind=kind, title=title, arguments=arguments, **fields)
    transaction.on_commit(send_to_broker, robust=True)
    return job


def runnable() -> QuerySet[Job]:
    """Return the jobs that can start now, oldest first."""
    busy = Job.objects.filter(state=Job.State.RUNNING, subject=OuterRef("subject")).exclude(subject="")
    due = Job.objects.filter(state=Job.State.QUEUED, due_at__lte=timezone.now())
    return due.filter(~Exists(busy)).order_by("pk")


def send_to_broker() -> None:
    if settings.REDIS_URL:
        from muster.jobs import broker  # Celery is slow to import.

        broker.send(runnable())


@transaction.atomic
def end(jobs: QuerySet[Job], state: str, **fields: Any) -> bool:
    """End the job that the query matches, and stop its children. Returns False if none matches any more."""
    job = jobs.select_for_update().first()
    if job is None:
        return False
    Job.objects.filter(pk=job.pk).update(state=state, ended_at=timezone.now(), leased_until=None, **fields)
    job.refresh_from_db()
    for child in job.children.filter(state__in=Job.UNFINISHED):
        stop(child)
    job_ended.send(Job, job=job)
    transaction.on_commit(send_to_broker, robust=True)
    return True


def requeue(jobs: QuerySet[Job], **fields: Any) -> int:
    return jobs.update(state=Job.State.QUEUED, leased_until=None, sent_at=None, **fields)


def release(jobs: QuerySet[Job], **fields: Any) -> None:
    """Put a running job back in the queue, unless it was asked to stop."""
    if not requeue(jobs.filter(cancelling=False), **fields):
        end(jobs, Job.State.CANCELLED)


def recover(jobs: QuerySet[Job], cause: str, delay: timedelta = timedelta(), **fields: Any) -> None:
    """Requeue a job that crashed, or fail it if it has crashed too often."""
    if not end(jobs.filter(crashes__gte=MOST_CRASHES - 1), Job.State.FAILED, error=cause):
        release(jobs, crashes=F("crashes") + 1, due_at=timezone.now() + delay, **fields)


def sweep() -> None:
    """Requeue the jobs whose leases have expired, and tell the broker of all that can start."""
    expired = Job.objects.filter(state=Job.State.RUNNING, leased_until__lt=timezone.now())
    for pk in expired.values_list("pk", flat=True):
        recover(expired.filter(pk=pk), "The process that ran this job kept stopping. It may lack memory.")
    send_to_broker()


def prune() -> None:
    """Delete old hidden jobs. A job's children stay for as long as it may be retried."""
    for jobs, days in DAYS_KEPT:
        ended = Job.objects.filter(jobs, visible=False, ended_at__lt=timezone.now() - timedelta(days))
        old = ended.filter(Q(parent=None) | Q(parent__state=Job.State.DONE))
        if batch := list(old.values_list("pk", flat=True)[:500]):
            old.filter(pk__in=batch).delete()


def stop(job: Job) -> None:
    this = Job.objects.filter(pk=job.pk)
    if not end(this.filter(state=Job.State.QUEUED), Job.State.CANCELLED):
        this.filter(state=Job.State.RUNNING).update(cancelling=True)


def cancel(actor: Actor, job: Job) -> None:
    actor.require(Role.EDITOR, job.workspace_id)
    if job.ended:
        raise MusterError("That job has already ended.")
    stop(job)
    actor.audit("cancelled the job", job)


@transaction.atomic
def retry(actor: Actor, job: Job) -> None:
    """Run a failed or cancelled job again, from its checkpoint."""
    actor.require(Role.EDITOR, job.workspace_id)
    if obstacle := details_of(job).obstacle:
        raise MusterError(f"That job cannot be tried again. {obstacle}")
    if not restart(Job.objects.filter(pk=job.pk, state__in=Job.STOPPED)):
        raise MusterError("Only a failed or cancelled job can be tried again.")
    actor.audit("retried the job", job)


def restart(jobs: QuerySet[Job], **fields: Any) -> int:
    """Queue jobs to start now, whatever became of them before."""
    fields |= {"crashes": 0, "cancelling": False, "error": "", "traceback": "", "ended_at": None}
    restarted = requeue(jobs, due_at=timezone.now(), **fields)
    transaction.on_commit(send_to_broker, robust=True)
    return restarted


def keeping_up() -> bool:
    """Whether jobs start, and expired leases are swept, within LONGEST_DELAY."""
    cutoff, running = timezone.now() - LONGEST_DELAY, Job.objects.filter(state=Job.State.RUNNING)
    # Short jobs should never wait for long. Others may, but only behind one that is running.
    unserved = Q(queue=Job.Queue.SHORT) | ~Q(queue__in=running.values("queue"))
    overdue = runnable().filter(unserved, due_at__lt=cutoff)
    return not (overdue.exists() or running.filter(leased_until__lt=cutoff).exists())
