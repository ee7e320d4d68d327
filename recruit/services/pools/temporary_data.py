"""What imports hold besides the pool's own rows: uploads, batches, fetched records and previews."""

import shutil
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.workspaces.access import Actor
from muster.workspaces.models import Workspace
from recruit.models import Fetch, FetchedRecord, Import, Person
from recruit.services.pools import uploads
from recruit.services.pools.schedule import EXPIRE

# How long an import may wait for an answer, and a stopped fetch to be resumed.
RETENTION = timedelta(days=1)


def delete_inputs(origin: Import) -> None:
    """Drop all that an import was given to read."""
    if upload := origin.request.get("upload"):
        uploads.remove(upload)
    origin.fetched.all().delete()
    origin.request, origin.question = {}, {}
    origin.save()


def batch_folder(job: Job) -> Path:
    """Return the folder for what is read ahead, given an import's job or its reader."""
    return _batches_of(job.workspace_id) / str(job.parent_id or job.pk)


def remove_batches(job: Job) -> None:
    shutil.rmtree(batch_folder(job), ignore_errors=True)


def remove_all_batches(workspace_id: int) -> None:
    """Remove what was read ahead, even for imports that were killed. One that goes on reads it again."""
    shutil.rmtree(_batches_of(workspace_id), ignore_errors=True)


def _batches_of(workspace_id: int) -> Path:
    return Path(settings.MUSTER_HOME, "batches", str(workspace_id))


def expire_later(workspace: Workspace) -> None:
    due_at = timezone.now() + RETENTION
    title = "Remove what imports left behind"
    enqueue(Actor.operator(workspace), EXPIRE, title, {}, queue=Job.Queue.SHORT, visible=False, due_at=due_at)


def expire() -> None:
    before = timezone.now() - RETENTION
    _discard(Import.objects.filter(created_at__lte=before), Fetch.objects.filter(job__ended_at__lte=before))
    ended = [Import.State.FAILED, Import.State.CANCELLED]
    Import.objects.filter(pool=None, state__in=ended, created_at__lte=before).delete()

    live = Import.objects.filter(state__in=[Import.State.WORKING, Import.State.WAITING])
    referenced = {request.get("upload") for request in live.values_list("request", flat=True)}
    for folder in uploads.root().glob("*"):
        with suppress(FileNotFoundError):
            # A young folder may belong to an import that is about to be saved.
            if folder.name not in referenced and time.time() - folder.stat().st_mtime > 3600:
                uploads.remove(folder.name)


def unread(workspace_id: int) -> tuple[QuerySet[Import], QuerySet[Fetch]]:
    """The imports that wait for an answer, and the fetches that have stopped."""
    fetches = Fetch.objects.filter(pool__workspace=workspace_id).exclude(job__state__in=Job.UNFINISHED)
    return Import.objects.filter(workspace=workspace_id, state=Import.State.WAITING), fetches


def discard_unread(workspace_id: int) -> None:
    """Discard all unread uploads and fetches, since an erasure cannot search them for the person."""
    _discard(*unread(workspace_id))


def discard_for_erasure(person: Person) -> None:
    workspace_id = person.pool.workspace_id
    discard_unread(workspace_id)
    remove_all_batches(workspace_id)
    FetchedRecord.objects.filter(origin__workspace=workspace_id, author_id=person.author_id).delete()


def _discard(imports: QuerySet[Import], fetches: QuerySet[Fetch]) -> None:
    for origin in imports.filter(state=Import.State.WAITING):
        origin.state = Import.State.CANCELLED
        delete_inputs(origin)
    fetches.exclude(job__state__in=Job.UNFINISHED).delete()
