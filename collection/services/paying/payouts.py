"""Payouts, which list what workers are owed. Each credit is listed once, and Muster moves no money."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from django.db.models import F, Q, QuerySet, Sum, TextChoices

from collection.checking import DOUBTFUL_SUSPICION, NEWCOMER_SUSPICION
from collection.models import Campaign, Payment, Payout, Worker
from collection.models.holds import refuse_if_held
from collection.models.money import ZERO
from muster.errors import MusterError
from muster.locking import locked
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.models import Pool


class Doubt(TextChoices):
    HELD = "held", "Held for your review"
    DOUBTFUL = "doubtful", "Others dispute their names, or they have reached their limit unconfirmed"
    UNCONFIRMED = "unconfirmed", "Their work is not confirmed yet"


class Due(NamedTuple):
    """A worker's credit that no payout lists."""

    worker: Worker
    amount: Decimal
    doubt: Doubt | None

    @property
    def kind(self) -> str:
        return kind_for(self.worker)

    @property
    def is_left_out(self) -> bool:
        return self.doubt in (Doubt.HELD, Doubt.DOUBTFUL)


def kind_for(worker: Worker) -> Payout.Kind:
    return Payout.Kind.PROLIFIC if worker.origin == Worker.Origin.PROLIFIC else Payout.Kind.PLAIN


def doubt_about(campaign: Campaign, worker: Worker) -> Doubt | None:
    if worker.state == Worker.State.PAUSED:
        return Doubt.HELD
    if not campaign.check_share or worker.vouched or not worker.contributed:
        return None
    if worker.suspicion >= DOUBTFUL_SUSPICION or (worker.at_limit and worker.suspicion >= NEWCOMER_SUSPICION):
        return Doubt.DOUBTFUL
    return Doubt.UNCONFIRMED if worker.suspicion >= NEWCOMER_SUSPICION else None


def dues(campaign: Campaign) -> list[Due]:
    workers = campaign.workers.filter(earned__gt=F("paid")).select_related("person").order_by("pk")
    return [Due(worker, worker.earned - worker.paid, doubt_about(campaign, worker)) for worker in workers]


def totals_by_kind(credits: Iterable[Due]) -> dict[str, Decimal]:
    sums = dict.fromkeys(Payout.Kind.values, ZERO)
    for due in credits:
        sums[due.kind] += due.amount
    return sums


def owed(campaign: Campaign, kind: str, *, include_doubtful: bool = False) -> dict[Worker, Decimal]:
    """Return the amount for each worker that a payout of this kind would list now."""
    return {
        due.worker: due.amount
        for due in dues(campaign)
        if due.kind == kind and (not due.is_left_out or (include_doubtful and due.doubt == Doubt.DOUBTFUL))
    }


def pay_out(actor: Actor, campaign: Campaign, kind: str, *, include_doubtful: bool = False) -> Payout:
    actor.require(Role.EDITOR, campaign.workspace_id)
    refuse_if_held(campaign.workspace_id)
    if kind not in Payout.Kind.values:
        raise MusterError("A payout is plain, or for Prolific.", field="kind")
    with locked(Campaign, campaign.pk) as campaign:
        amounts = owed(campaign, kind, include_doubtful=include_doubtful)
        if not amounts and owed(campaign, kind, include_doubtful=True):
            raise MusterError("All that is owed is doubtful. Vouch for those workers, or include it.")
        if not amounts:
            raise MusterError("Nothing is owed that an earlier payout does not list.")
        payout = Payout(campaign=campaign, kind=kind)
        save_payout(payout, amounts)
        actor.audit(f"made a payout of {payout.total} {campaign.currency} for", campaign)
    return payout


def save_payout(payout: Payout, amounts: dict[Worker, Decimal], unlisted: Q | None = None) -> None:
    """Save a payout, and mark its workers' answers as paid unless `unlisted`. Hold the campaign's lock."""
    payout.total = sum(amounts.values(), ZERO)
    payout.save()
    Payment.objects.bulk_create(Payment(payout=payout, worker=w, amount=due) for w, due in amounts.items())
    for worker, amount in amounts.items():
        worker.paid += amount
    Worker.objects.bulk_update(amounts, ["paid"], batch_size=500)
    listed = payout.campaign.answers.filter(worker__payments__payout=payout, credit__gt=0, in_payout=False)
    listed.exclude(unlisted or Q()).update(in_payout=True)


def payout_history(campaign: Campaign) -> QuerySet[Payout]:
    """Return the payouts, newest first. Each has `erased`, the sum due to Prolific ids since erased."""
    without_id = Q(kind=Payout.Kind.PROLIFIC, payments__worker__prolific_id="")
    erased = Sum("payments__amount", filter=without_id, default=0)
    return campaign.payouts.annotate(erased=erased).order_by("-pk")


def on_pool_deletion(pool: Pool, **signal: object) -> None:
    """Refuse to delete a pool whose people are owed money, since their identities would go with it."""
    if unpaid := Worker.objects.filter(person__pool=pool, earned__gt=F("paid")).first():
        raise MusterError(
            f"People from this pool are still owed money in “{unpaid.campaign}”. Make a payout first."
        )
