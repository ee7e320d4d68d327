"""After a restore, mail and payouts wait for an owner: they may have gone out after the backup."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.text import capfirst

from collection.models import Batch, Campaign, LedgerEntry, Message, Payout, RestoreHold, Worker
from collection.models.money import in_cents
from collection.services.paying import payouts
from muster.backups.signals import RESTORER
from muster.errors import MusterError
from muster.jobs.models import Job
from muster.jobs.services import stop
from muster.locking import locked
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.services.people import erasure

TOTALLED = {
    erasure.ERASED: "People erased again",
    erasure.OPTED_OUT: "People opted out again",
    "erased": "Workers from outside the pools erased again",
    "opted out": "Other workers opted out again",
}


@dataclass(frozen=True)
class UnpaidCredit:
    """What a worker had earned before the restore that no payout lists."""

    worker: Worker
    amount: Decimal


@dataclass(frozen=True)
class HoldReview:
    hold: RestoreHold
    kept: list[str]  # What the restore carried over from the site that it replaced.
    batches: list[Batch]  # Each has `waiting`, its number of unsent messages.
    owed: list[UnpaidCredit]


def review(actor: Actor) -> HoldReview | None:
    """Return what the owner must decide before releasing the hold, or None if there is no hold."""
    actor.require(Role.OWNER)
    if (hold := RestoreHold.objects.filter(workspace=actor.workspace).first()) is None:
        return None
    return HoldReview(hold, _carried_over(hold), list(_waiting_batches(actor)), _unpaid_credits(hold))


def _carried_over(hold: RestoreHold) -> list[str]:
    events = hold.workspace.audit_events.filter(actor=RESTORER, at__gte=hold.restored_at).order_by("pk")
    counts = Counter(events.values_list("action", flat=True))
    totals = [f"{label}: {counts[action]:,}" for action, label in TOTALLED.items() if counts[action]]
    others = events.exclude(action__in=TOTALLED)
    return totals + [capfirst(f"{event.action} {event.subject}") for event in others]


def _unpaid_credits(hold: RestoreHold) -> list[UnpaidCredit]:
    workers = Worker.objects.filter(campaign__in=hold.workspace.campaigns.real(), earned__gt=F("paid"))
    entries = LedgerEntry.objects.filter(worker__in=workers, at__gte=hold.restored_at, amount__gt=0)
    earned_since = dict(entries.values_list("worker").annotate(Sum("amount")))
    credits = (
        UnpaidCredit(worker, worker.earned - worker.paid - in_cents(earned_since.get(worker.pk)))
        for worker in workers.select_related("campaign", "person").order_by("campaign_id", "pk")
    )
    return [credit for credit in credits if credit.amount > 0]


def _waiting_batches(actor: Actor) -> QuerySet[Batch]:
    waiting = Count("messages", filter=Q(messages__state=Message.State.QUEUED))
    batches = Batch.objects.filter(campaign__workspace=actor.workspace).select_related("campaign", "job")
    return batches.annotate(waiting=waiting).filter(waiting__gt=0).order_by("pk")


@transaction.atomic
def release(actor: Actor, send: Collection[int], already_paid: Collection[int]) -> None:
    """End the hold, if there is one.

    The waiting batches whose ids are in `send` go out, and the others are cancelled. `already_paid` has the
    ids of the workers whose credit was paid after the backup.
    """
    held = review(actor)
    # Of two owners who release it at once, only one deletes the row.
    if held is None or not RestoreHold.objects.filter(pk=held.hold.pk).delete()[0]:
        return
    if unknown := set(send) - {batch.pk for batch in held.batches}:
        raise MusterError(f"Batch {min(unknown)} has no waiting messages.", field="send")
    if unknown := set(already_paid) - {credit.worker.pk for credit in held.owed}:
        raise MusterError(f"Worker {min(unknown)} is owed nothing from the backup.", field="already_paid")
    for batch in held.batches:
        if batch.pk in send:
            Job.objects.filter(pk=batch.job_id or 0).update(due_at=timezone.now())
        else:
            unsent = batch.messages.filter(state=Message.State.QUEUED)
            unsent.update(state=Message.State.FAILED, error="It was cancelled after a restore.")
            if batch.job:
                stop(batch.job)
    _record_as_paid(actor, held, set(already_paid))
    actor.audit("released the mail and payouts that a restore had held")


def _record_as_paid(actor: Actor, held: HoldReview, worker_ids: set[int]) -> None:
    amounts: defaultdict[tuple[Campaign, Payout.Kind], dict[Worker, Decimal]] = defaultdict(dict)
    for credit in held.owed:
        if credit.worker.pk in worker_ids:
            kind = payouts.kind_for(credit.worker)
            amounts[credit.worker.campaign, kind][credit.worker] = credit.amount
    for (campaign, kind), paid in amounts.items():
        with locked(Campaign, campaign.pk):
            payout = Payout(campaign=campaign, kind=kind, before_restore=True)
            payouts.save_payout(payout, paid, unlisted=Q(created_at__gte=held.hold.restored_at))
        actor.audit(f"recorded {payout.total} {campaign.currency} as paid before a restore, for", campaign)
