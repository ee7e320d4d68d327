"""What imports hold besides the pool's own rows: uploads, fetched records, previews and credentials."""

import time
from contextlib import suppress
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.webhooks import services as webhooks
from muster.workspaces.access import Actor
from muster.workspaces.models import Workspace
from recruit.models import Fetch, FetchedRecord, Import, Person
from recruit.services import uploads
from recruit.services.schedule import EXPIRE

# How long an import may wait for an answer, and a stopped fetch to be resumed.
PATIENCE = timedelta(days=1)
SHORTEST_TELLING_NAME = 3


def release(origin: Import) -> None:
    """Drop all that an import was given to read."""
    if upload := origin.request.get("upload"):
        uploads.remove(upload)
    origin.fetched.all().delete()
    origin.request, origin.question = {}, {}
    origin.save()


def expire_later(workspace: Workspace) -> None:
    due_at = timezone.now() + PATIENCE
    title = "Remove what imports left behind"
    enqueue(Actor.operator(workspace), EXPIRE, title, {}, queue=Job.Queue.SHORT, visible=False, due_at=due_at)


def expire() -> None:
    before = timezone.now() - PATIENCE
    _give_up(Import.objects.filter(created_at__lte=before), Fetch.objects.filter(job__ended_at__lte=before))
    ended = [Import.State.FAILED, Import.State.CANCELLED]
    Import.objects.filter(pool=None, state__in=ended, created_at__lte=before).delete()

    live = Import.objects.filter(state__in=[Import.State.WORKING, Import.State.WAITING])
    named = {request.get("upload") for request in live.values_list("request", flat=True)}
    for folder in uploads.root().glob("*"):
        with suppress(FileNotFoundError):
            # A young folder may belong to an import that is about to be saved.
            if folder.name not in named and time.time() - folder.stat().st_mtime > 3600:
                uploads.remove(folder.name)


def forget(person: Person) -> None:
    """For an erasure. What has not been read cannot be searched for the person, so all of it goes."""
    imports = Import.objects.filter(workspace=person.pool.workspace_id)
    _give_up(imports, Fetch.objects.filter(pool__workspace=person.pool.workspace_id))
    FetchedRecord.objects.filter(origin__in=imports, author_id=person.author_id).delete()

    # An export's files are often named after their owner.
    names = (person.name, person.handle.lstrip("@").partition("@")[0], person.author_id, person.email)
    telling = [name.casefold() for name in names if len(name) >= SHORTEST_TELLING_NAME]
    for origin in imports:
        labels = [origin.title, origin.error, *origin.notes, *(entry["file"] for entry in origin.report)]
        if any(name in label.casefold() for name in telling for label in labels):
            report = [{**entry, "file": ""} for entry in origin.report]
            imports.filter(pk=origin.pk).update(title="Posts", error="", notes=[], report=report)
            if origin.job:
                Job.objects.filter(pk=origin.job.pk).update(error="")
                webhooks.forget_error(origin.job)


def _give_up(imports: QuerySet[Import], fetches: QuerySet[Fetch]) -> None:
    for origin in imports.filter(state=Import.State.WAITING):
        origin.state = Import.State.CANCELLED
        release(origin)
    fetches.exclude(job__state__in=Job.UNFINISHED).delete()
