"""Sending each worker at most one invitation and two reminders, even if the job crashes and resumes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Coalesce
from django.utils import timezone

from collection.models import Batch, Campaign, Message, Worker
from collection.models.holds import is_held, refuse_if_held
from collection.services.inviting import message_texts, sending
from collection.services.locked_campaign import lock_campaign
from muster.credentials import seal
from muster.errors import MusterError
from muster.jobs.execution import Interrupted, Postponed, Run
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.web.addresses import site_is_local
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.services.people.exclusions import excluded_addresses

MINUTE = timedelta(minutes=1)
LONGEST_NOTE = 2000
LONGEST_BUSY_SPELL = timedelta(days=1)
DIRECT_POST_NOTICE = (
    "By default, Mastodon filters direct posts from accounts that a person does not follow, so people may "
    "not see yours. An account can usually make 300 posts in three hours, and a larger batch waits its turn."
)


@dataclass(frozen=True)
class Mailing:
    channel: str = Batch.Channel.EMAIL
    reminder: bool = False
    note: str = ""
    server: str = ""
    token: str = ""


@dataclass(frozen=True)
class Preview:
    workers: list[Worker]
    subject: str | None = None
    text: str | None = None  # As the first worker would get it.
    notice: str = ""


def contactable(campaign: Campaign, workers: QuerySet[Worker], channel: str) -> QuerySet[Worker]:
    """Keep the workers who may be written to. It is asked again just before each message goes."""
    active = Q(state=Worker.State.ACTIVE, opted_out=False) & ~Q(person__opted_out=True)
    workers = workers.filter(active, sending.REACHABLE[channel])
    if channel != Batch.Channel.EMAIL:
        return workers
    workers = workers.annotate(recipient=Coalesce("person__email", "contact", output_field=TextField()))
    closed = excluded_addresses(campaign.workspace_id, workers.values_list("recipient", flat=True))
    return workers.exclude(recipient__in=closed)


def recipients(campaign: Campaign, mailing: Mailing) -> QuerySet[Worker]:
    """Return the workers who are due this mailing. A reminder is for those invited who have not come."""
    messages = Message.objects.filter(worker=OuterRef("pk")).exclude(state=Message.State.FAILED)
    workers = campaign.workers.filter(~Exists(messages.filter(reminder=mailing.reminder)))
    workers = contactable(campaign, workers, mailing.channel)
    if mailing.reminder:
        workers = workers.filter(Exists(messages.exclude(state=Message.State.QUEUED)), seen_at=None)
    return workers.select_related("person").order_by("pk")


def check_can_send(campaign: Campaign, mailing: Mailing) -> None:
    if mailing.channel not in Batch.Channel.values:
        raise MusterError("Send by email or by mastodon.", field="channel")
    if len(mailing.note) > LONGEST_NOTE:
        raise MusterError(f"Keep the note within {LONGEST_NOTE:,} characters.", field="note")
    if campaign.state == Campaign.State.DRAFT:
        raise MusterError("The campaign is still a draft. Start it before you invite people.")
    refuse_if_held(campaign.workspace_id)
    if site_is_local():
        raise MusterError(
            f"Links would point at {settings.MUSTER_URL}, which only this machine can open. "
            "Start Muster with MUSTER_URL set to the address at which people can reach it."
        )
    if mailing.channel == Batch.Channel.EMAIL and not settings.MUSTER_CAN_MAIL:
        raise MusterError("No mail server is set up. Start Muster with EMAIL_URL, or download the links.")
    if campaign.current_state != Campaign.State.RUNNING:
        raise MusterError(
            f"The campaign is {campaign.current_state}, so there is nothing to invite people to."
        )


def why_no_mail(campaign: Campaign) -> str:
    """Return why no e-mail can go for the campaign now, or nothing if it can."""
    try:
        check_can_send(campaign, Mailing())
    except MusterError as error:
        return str(error)
    return ""


def preview(actor: Actor, campaign: Campaign, mailing: Mailing) -> Preview:
    """Return the recipients and the text. A mailing that could not be sent is refused."""
    actor.require(Role.EDITOR, campaign.workspace_id)  # The text holds a personal link.
    check_can_send(campaign, mailing)
    workers = list(recipients(campaign, mailing))
    if not workers:
        return Preview([])
    check_post_length(workers, mailing)
    letter = message_texts.letter_to(
        workers[0], message_texts.saved_wording(campaign), mailing.note, reminder=mailing.reminder
    )
    notice = DIRECT_POST_NOTICE if mailing.channel == Batch.Channel.MASTODON else ""
    return Preview(workers, letter.subject, letter.text, notice)


def check_post_length(workers: Sequence[Worker], mailing: Mailing) -> None:
    """Refuse a note that would make any of these workers' direct posts too long for the server."""
    if not workers or mailing.channel != Batch.Channel.MASTODON:
        return
    limit, whose_limit = sending.post_length_limit(mailing.server, mailing.token)
    wording = message_texts.saved_wording(workers[0].campaign)

    def longest(note: str) -> int:
        texts = (
            (each, message_texts.letter_to(each, wording, note, reminder=mailing.reminder))
            for each in workers
        )
        return max(sending.post_length(worker, letter) for worker, letter in texts)

    length = longest(mailing.note)
    if length <= limit:
        return
    fault = f"The longest post would have {length:,} characters, and {whose_limit} {limit:,}."
    if longest("") > limit:
        raise MusterError(f"{fault} It is too long even without a note: shorten the invitation.")
    advice = "" if mailing.server else ", or name your server if it allows more"
    raise MusterError(f"{fault} Shorten the note by {length - limit:,}{advice}.", field="note")


def send(actor: Actor, campaign: Campaign, mailing: Mailing, previewed: Sequence[int]) -> Batch:
    """Queue the mailing for those of the previewed workers who are still due it."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    by_mastodon = mailing.channel == Batch.Channel.MASTODON
    if by_mastodon and not (mailing.server and mailing.token):
        raise MusterError("Give your Mastodon server and an access token that may post.", field="token")
    check_can_send(campaign, mailing)
    confirmed = set(previewed)
    # This may call the requester's server, so it comes before the lock.
    check_post_length([worker for worker in recipients(campaign, mailing) if worker.pk in confirmed], mailing)
    with lock_campaign(campaign.pk) as locked:
        check_can_send(locked.campaign, mailing)
        workers = [worker for worker in recipients(locked.campaign, mailing) if worker.pk in confirmed]
        if not workers:
            raise MusterError("Nobody is left to send this to.")
        batch = Batch(
            campaign=campaign, channel=mailing.channel, reminder=mailing.reminder, note=mailing.note
        )
        if by_mastodon:
            batch.server, batch.sealed_token = mailing.server, seal(mailing.token)
        queue_batch(actor, batch, [Message(worker=worker, reminder=mailing.reminder) for worker in workers])
        actor.audit(
            f"sent {len(workers):,} {'reminders' if mailing.reminder else 'invitations'} for", campaign
        )
    return batch


def queue_batch(actor: Actor, batch: Batch, messages: list[Message]) -> None:
    """Save the batch in the campaign's present wording, with a job to send it. Hold the campaign's lock."""
    wording = message_texts.saved_wording(batch.campaign)
    batch.subject, batch.body = wording.subject, wording.body
    batch.save()
    for message in messages:
        message.batch = batch
    Message.objects.bulk_create(messages)
    # Mail goes one batch at a time for the whole site. A requester's Mastodon server must not hold it up.
    queue, subject = Job.Queue.SHORT, "messages"
    if batch.channel == Batch.Channel.MASTODON:
        queue, subject = Job.Queue.OUTSIDE, f"mastodon:{batch.campaign.workspace_id}"
    batch.job = enqueue(actor, "send", str(batch), {"batch": batch.pk}, queue=queue, subject=subject)
    batch.save(update_fields=["job"])


def deliver(run: Run, batch: Batch) -> None:
    """Send the batch's queued messages. A wait postpones the job, so opt-outs are checked after it."""
    queued, total, pause = batch.messages.filter(state=Message.State.QUEUED), batch.messages.count(), 0.0
    while message := queued.order_by("pk").first():
        left = queued.count()
        run.update(progress=1 - left / total, activity=f"{left:,} to go")
        if pause:
            run.update(activity=f"{left:,} to go, when the server’s rate limit lifts")
            raise Postponed(timedelta(seconds=pause))
        if cancel_if_unwanted(batch, message):
            continue
        if is_held(batch.campaign.workspace_id):
            run.update(activity="Held until an owner has reviewed the restore")
            raise Postponed(timedelta(hours=1))  # Releasing the hold wakes the job sooner.
        postpone_if_throttled()
        with sending.open_sender(batch) as send_message:
            # Connecting can take a while, in which the person may have opted out.
            with run.transaction():
                if cancel_if_unwanted(batch, message):
                    continue
                # It is marked before it is sent, so that a crash cannot lead to a second copy.
                queued.filter(pk=message.pk).update(state=Message.State.UNCERTAIN, tried_at=timezone.now())
            pause = send_and_record(run, send_message, message)


def cancel_if_unwanted(batch: Batch, message: Message) -> bool:
    """If the message should no longer go, mark it as failed and return True."""
    worker = Worker.objects.filter(pk=message.worker_id)
    if batch.reminder:
        worker = worker.exclude(seen_at__gte=batch.created_at)
    campaign = Campaign.objects.filter(pk=batch.campaign_id).defer("plan").first()
    if campaign is None or campaign.current_state != Campaign.State.RUNNING:
        reason = "The campaign had stopped."
    elif batch.automatic and not campaign.remind_after_days:
        reason = "Reminders had been turned off."
    elif not contactable(campaign, worker, batch.channel).exists():
        reason = "They had left, or were no longer due it."
    else:
        return False
    Message.objects.filter(pk=message.pk).update(state=Message.State.FAILED, error=reason)
    return True


def send_and_record(run: Run, send_message: sending.Sender, message: Message) -> float:
    """Send a marked message, record the outcome, and return the seconds to leave before the next."""
    row = Message.objects.filter(pk=message.pk)
    try:
        pause = send_message(message)
    except sending.BusyServerError as refusal:
        requeue(run, row)
        return refusal.seconds
    except sending.NotSentError as refusal:
        row.update(state=Message.State.FAILED, error=str(refusal))
        if isinstance(refusal, sending.SenderRefusedError):
            raise MusterError(str(refusal)) from None
        return 0
    except OSError:
        raise MusterError("The connection broke, so one message may or may not have been sent.") from None
    row.update(state=Message.State.SENT)
    if run.job.checkpoint:
        run.update(checkpoint={})
    return pause


def requeue(run: Run, message: QuerySet[Message]) -> None:
    """Queue again a message that a busy server did not take. Fail the job if it stays busy too long."""
    refused_since = run.job.checkpoint.get("refused_since", timezone.now().isoformat())
    try:
        with run.transaction(checkpoint={"refused_since": refused_since}):
            message.update(state=Message.State.QUEUED, tried_at=None)
    except Interrupted:  # The job may have ended already, and then nothing would take the message again.
        message.update(state=Message.State.FAILED, error="The batch was cancelled.")
        raise
    if timezone.now() - datetime.fromisoformat(refused_since) > LONGEST_BUSY_SPELL:
        raise MusterError("The server has taken no message for a day.")


def postpone_if_throttled() -> None:
    now = timezone.now()
    recent = list(Message.objects.filter(tried_at__gt=now - MINUTE).values_list("tried_at", flat=True))
    if len(recent) >= settings.MUSTER_MESSAGES_PER_MINUTE:
        raise Postponed(min(filter(None, recent), default=now) + MINUTE - now)


def on_job_ended(job: Job, **signal: object) -> None:
    """Forget the batch's token, and fail its unsent messages so that a new batch can include them."""
    if job.kind == "send":
        Batch.objects.filter(job=job).update(sealed_token="")
        unsent = Message.objects.filter(batch__job=job, state=Message.State.QUEUED)
        unsent.update(state=Message.State.FAILED, error=job.error or "The batch was cancelled.")
