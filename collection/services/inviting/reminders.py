"""Reminders that go by themselves, by e-mail, to people who have been quiet for some days."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from collection.models import Batch, Campaign, Message, Worker
from collection.services.inviting import invitations
from collection.statuses import Wait
from muster.workspaces.access import Actor

# A batch that could not reach the mail server is not tried again every hour.
BETWEEN_BATCHES = timedelta(days=1)


def due(campaign: Campaign) -> QuerySet[Worker]:
    """Return the quiet people who were invited or began, can add more, and have not had two reminders."""
    if not campaign.remind_after_days:
        return campaign.workers.none()
    now = timezone.now()
    quiet_since = now - timedelta(days=campaign.remind_after_days)
    messages = Message.objects.filter(worker=OuterRef("pk"))
    not_failed = messages.exclude(state=Message.State.FAILED)
    recent = messages.filter(
        Q(state=Message.State.QUEUED)
        | Q(tried_at__gt=quiet_since)
        | Q(batch__created_at__gt=now - BETWEEN_BATCHES)
    )
    quiet = campaign.workers.filter(
        Q(seen_at__lte=quiet_since) | Q(Exists(not_failed), seen_at=None),
        ~Exists(recent),
        ~Exists(not_failed.filter(second_reminder=True)),
    )
    can_add = quiet.filter(at_limit=False, contributed__lt=campaign.worker_cap)
    reachable = invitations.contactable(
        campaign, can_add.exclude(status=Wait.NOTHING_LEFT), Batch.Channel.EMAIL
    )
    return reachable.order_by("pk")


def queue_due(actor: Actor, campaign: Campaign) -> None:
    """Queue the reminders that are due, if mail can go now. Hold the campaign's lock."""
    if campaign.out_of_money or invitations.why_no_mail(campaign):
        return
    earlier = Message.objects.filter(batch__campaign=campaign, reminder=True).exclude(
        state=Message.State.FAILED
    )
    reminded = set(earlier.values_list("worker", flat=True))
    messages = [
        Message(worker_id=pk, reminder=True, second_reminder=pk in reminded)
        for pk in due(campaign).values_list("pk", flat=True)
    ]
    if messages:
        batch = Batch(
            campaign=campaign,
            channel=Batch.Channel.EMAIL,
            reminder=True,
            automatic=True,
            created_at=timezone.now(),
        )
        invitations.queue_batch(actor, batch, messages)
        actor.audit(f"sent {len(messages):,} reminders for", campaign)
