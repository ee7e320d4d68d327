"""Listing what workers are owed, each credit once. Muster moves no money."""

from decimal import Decimal

from django.db.models import F, Q, Sum

from collection.models import Answer, Campaign, Entity, Payment, Payout, Worker
from collection.models.holds import refuse_if_held
from collection.models.money import ZERO, in_cents
from collection.services.desk import open_desk
from muster.errors import MusterError
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.models import Pool


def owed(campaign: Campaign, kind: str) -> dict[Worker, Decimal]:
    """What a payout would list. Whatever checks have put in doubt waits until the requester decides."""
    workers = campaign.workers.filter(earned__gt=F("paid")).exclude(state=Worker.State.PAUSED)
    workers = (
        workers.exclude(prolific_id="") if kind == Payout.Kind.PROLIFIC else workers.filter(prolific_id="")
    )
    flagged = campaign.entities.filter(state=Entity.State.FLAGGED)
    doubted = Answer.objects.filter(entity__in=flagged, in_payout=False)
    held = dict(doubted.values_list("worker").annotate(Sum("credit")))
    amounts = {worker: worker.earned - worker.paid - in_cents(held.get(worker.pk)) for worker in workers}
    return {worker: amount for worker, amount in amounts.items() if amount}


def pay_out(actor: Actor, campaign: Campaign, kind: str) -> Payout:
    actor.require(Role.EDITOR, campaign.workspace_id)
    refuse_if_held(campaign.workspace_id)
    if kind not in Payout.Kind.values:
        raise MusterError("A payout is plain, or for Prolific.", field="kind")
    with open_desk(campaign.pk):
        amounts = owed(campaign, kind)
        if not amounts:
            raise MusterError("Nothing is owed that an earlier payout does not list.")
        payout = Payout(campaign=campaign, kind=kind)
        record(payout, amounts, unlisted=Q(entity__state=Entity.State.FLAGGED))
        actor.audit(f"made a payout of {payout.total} {campaign.currency} for", campaign)
    return payout


def record(payout: Payout, amounts: dict[Worker, Decimal], unlisted: Q) -> None:
    """Save a payout, under its campaign's lock. It lists these workers' answers, except the `unlisted`."""
    payout.total = sum(amounts.values(), ZERO)
    payout.save()
    Payment.objects.bulk_create(Payment(payout=payout, worker=w, amount=due) for w, due in amounts.items())
    for worker, amount in amounts.items():
        worker.paid += amount
    Worker.objects.bulk_update(amounts, ["paid"], batch_size=500)
    listed = payout.campaign.answers.filter(worker__payments__payout=payout, credit__gt=0, in_payout=False)
    listed.exclude(unlisted).update(in_payout=True)


def on_pool_deletion(pool: Pool, **signal: object) -> None:
    """A pool's people go with it, and then nobody could say whom to pay."""
    if unpaid := Worker.objects.filter(person__pool=pool, earned__gt=F("paid")).first():
        raise MusterError(
            f"People from this pool are still owed money in “{unpaid.campaign}”. Make a payout first."
        )
