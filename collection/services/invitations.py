"""Writing to people: at most one invitation and one reminder each, and never twice after a crash."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from collection.models import Batch, Campaign, Message, Worker
from collection.services import letters
from collection.services.desk import open_desk
from muster.errors import MusterError
from muster.jobs.execution import Postponed, Run
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.sealing import seal
from muster.web.addresses import site_is_local
from muster.workspaces.access import Actor
from muster.workspaces.models import Role

MINUTE = timedelta(minutes=1)
LONGEST_NOTE = 2000


@dataclass(frozen=True)
class Draft:
    channel: str = Batch.Channel.EMAIL
    reminder: bool = False
    note: str = ""
    server: str = ""
    token: str = ""


def recipients(campaign: Campaign, draft: Draft) -> QuerySet[Worker]:
    """Who the batch would go to. A reminder is for those who were invited and have not come."""
    theirs = Message.objects.filter(worker=OuterRef("pk")).exclude(state=Message.State.FAILED)
    workers = campaign.workers.filter(
        ~Exists(theirs.filter(reminder=draft.reminder)), state=Worker.State.ACTIVE
    )
    if draft.reminder:
        workers = workers.filter(Exists(theirs.exclude(state=Message.State.QUEUED)), seen_at=None)
    return workers.filter(letters.REACHABLE[draft.channel]).select_related("person").order_by("pk")


def check(campaign: Campaign, draft: Draft) -> None:
    if draft.channel not in Batch.Channel.values:
        raise MusterError("Send by email or by mastodon.", field="channel")
    if len(draft.note) > LONGEST_NOTE:
        raise MusterError(f"Keep the note within {LONGEST_NOTE:,} characters.", field="note")
    if site_is_local():
        raise MusterError(
            f"Links would point at {settings.MUSTER_URL}, which only this machine can open. "
            "Start Muster with MUSTER_URL set to the address at which people can reach it."
        )
    if draft.channel == Batch.Channel.EMAIL and not settings.MUSTER_CAN_MAIL:
        raise MusterError("No mail server is set up. Start Muster with EMAIL_URL, or download the links.")
    if campaign.state != Campaign.State.RUNNING:
        raise MusterError(f"The campaign is {campaign.state}, so there is nothing to invite people to.")


def send(actor: Actor, campaign: Campaign, draft: Draft, previewed: Sequence[int]) -> Batch:
    """Queue the draft for those of the previewed workers who are still due it."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    by_mastodon = draft.channel == Batch.Channel.MASTODON
    if by_mastodon and not (draft.server and draft.token):
        raise MusterError("Give your Mastodon server and an access token that may post.", field="token")
    with open_desk(campaign.pk) as desk:
        check(desk.campaign, draft)
        confirmed = set(previewed)
        workers = [worker for worker in recipients(desk.campaign, draft) if worker.pk in confirmed]
        if not workers:
            raise MusterError("Nobody is left to send this to.")
        batch = Batch(campaign=campaign, channel=draft.channel, reminder=draft.reminder, note=draft.note)
        if by_mastodon:
            batch.server, batch.sealed_token = draft.server, seal(draft.token)
        batch.save()
        Message.objects.bulk_create(Message(batch=batch, worker=w, reminder=draft.reminder) for w in workers)
        # Mail goes one batch at a time for the whole site. A requester's Mastodon server must not hold it up.
        queue, subject = Job.Queue.SHORT, "messages"
        if by_mastodon:
            queue, subject = Job.Queue.OUTSIDE, f"mastodon:{campaign.workspace_id}"
        batch.job = enqueue(actor, "send", str(batch), {"batch": batch.pk}, queue=queue, subject=subject)
        batch.save(update_fields=["job"])
        actor.audit(f"sent {len(workers):,} {'reminders' if draft.reminder else 'invitations'} for", campaign)
    return batch


def deliver(run: Run, batch_id: int) -> None:
    messages = Message.objects.filter(batch=batch_id).select_related(
        "batch", "worker__person", "worker__campaign"
    )
    total = messages.count()
    while message := messages.filter(state=Message.State.QUEUED).order_by("pk").first():
        left = messages.filter(state=Message.State.QUEUED).count()
        run.update(progress=1 - left / total, activity=f"{left:,} to go")
        this = Message.objects.filter(pk=message.pk)
        if (
            message.worker.state != Worker.State.ACTIVE
            or message.worker.campaign.state != Campaign.State.RUNNING
        ):
            this.update(state=Message.State.FAILED, error="They had left, or the campaign had stopped.")
            continue
        wait_for_throttle()
        with letters.courier(message.batch) as post:
            # Marked first: a crash from here on must not lead to a second copy.
            with run.transaction():
                this.update(state=Message.State.UNCERTAIN, tried_at=timezone.now())
            try:
                post(message)
            except letters.NotSentError as refusal:
                this.update(state=Message.State.FAILED, error=str(refusal))
            except OSError:
                raise MusterError(
                    "The connection broke, so one message may or may not have been sent."
                ) from None
            else:
                this.update(state=Message.State.SENT)


def wait_for_throttle() -> None:
    now = timezone.now()
    recent = list(Message.objects.filter(tried_at__gt=now - MINUTE).values_list("tried_at", flat=True))
    if len(recent) >= settings.MUSTER_MESSAGES_PER_MINUTE:
        raise Postponed(min(filter(None, recent), default=now) + MINUTE - now)


def on_job_ended(job: Job, **signal: object) -> None:
    """Whoever was not written to can be put in a new batch, and the token is needed no longer."""
    if job.kind == "send":
        Batch.objects.filter(job=job).update(sealed_token="")
        unsent = Message.objects.filter(batch__job=job, state=Message.State.QUEUED)
        unsent.update(state=Message.State.FAILED, error=job.error or "The batch was cancelled.")
