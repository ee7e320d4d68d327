"""Deleting a workspace. It disappears at once, and a job then removes its files and rows."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from muster.errors import MusterError
from muster.jobs.execution import Postponed, Run
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.locking import locked
from muster.workspaces import demo
from muster.workspaces.access import Actor
from muster.workspaces.models import Role, Workspace
from muster.workspaces.signals import workspace_deleting, workspace_purging

PURGE = "workspaces.purge"
ROWS_A_BATCH = 500
WAIT_FOR_JOBS = timedelta(seconds=2)


def delete(actor: Actor, workspace: Workspace, *, even_if_owing: bool = False) -> None:
    actor.require(Role.OWNER, workspace.pk)
    with locked(Workspace, workspace.pk) as current:
        if current.deleting:
            raise MusterError("This workspace is already being deleted.")
        is_demo = current.slug == demo.SLUG
        workspace_deleting.send(Workspace, workspace=current, even_if_owing=even_if_owing or is_demo)
        for access in (current.memberships, current.access_links, current.api_keys, current.webhooks):
            access.all().delete()
        if is_demo:
            User.objects.filter(username=demo.USERNAME).delete()
        cancel_jobs(current.jobs.all())
        # The old name is free again, and slugify never makes one that starts with an underscore.
        current.deleting, current.slug = True, f"_deleting-{current.pk}"
        current.save(update_fields=["deleting", "slug"])
        actor.audit("deleted the workspace", current)
        enqueue(actor, PURGE, f"Delete the workspace {current}", {}, visible=False)


def cancel_jobs(jobs: models.QuerySet[Job]) -> bool:
    """Cancel the jobs without sending `job_ended`, and return whether any is still running."""
    jobs.filter(state=Job.State.QUEUED).update(state=Job.State.CANCELLED, ended_at=timezone.now())
    return bool(jobs.filter(state=Job.State.RUNNING).update(cancelling=True))


def purge(run: Run) -> None:
    workspace = run.job.workspace
    if cancel_jobs(workspace.jobs.exclude(pk=run.job.pk)):
        raise Postponed(WAIT_FOR_JOBS)
    workspace_purging.send(Workspace, workspace=workspace)
    delete_in_batches(run, Workspace.objects.filter(pk=workspace.pk))


def delete_in_batches(run: Run, rows: models.QuerySet[Any]) -> None:
    """Delete the rows after all that depends on them, even the ledger, which is otherwise protected.

    One cascade would read everything into memory, and on SQLite hold up every other workspace's answers.
    """
    model = rows.model
    if model is Job:  # This job goes last, with its workspace.
        rows = rows.exclude(pk=run.job.pk)
    dependents = [
        relation
        for relation in model._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ManyToOneRel) and relation.on_delete is not models.SET_NULL
    ]
    while ids := list(rows.order_by().values_list("pk", flat=True)[:ROWS_A_BATCH]):
        for relation in dependents:
            related = relation.field.model._base_manager
            delete_in_batches(run, related.filter(**{f"{relation.field.name}__in": ids}))
        with run.transaction():
            model._base_manager.filter(pk__in=ids).delete()
