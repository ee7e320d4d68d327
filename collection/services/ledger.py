"""Money. Callers hold the campaign's lock, so what is spent plus what is reserved stays within the budget."""

from decimal import Decimal

from django.db import connection
from django.db.models import F, QuerySet
from django.utils import timezone

from collection.models import Answer, Campaign, LedgerEntry, Payment, Payout, Task, Worker
from collection.models.money import in_cents
from collection.services.desk import open_desk
from muster import queries
from muster.errors import MusterError
from muster.workspaces.access import Actor
from muster.workspaces.models import Role


def reserved(campaign: Campaign) -> Decimal:
    live = "collection_task WHERE campaign_id = %s AND state = 'open' AND expires_at > %s"
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    return in_cents(queries.fetch(f"SELECT SUM(reward) FROM {live}", campaign.pk, now)[0][0])


def affords(campaign: Campaign, amount: Decimal) -> bool:
    if campaign.budget is None or not amount:
        return True
    return bool(campaign.spent + reserved(campaign) + amount <= campaign.budget)


def enter(campaign: Campaign, worker: Worker, task: Task, amount: Decimal, reason: str) -> None:
    if amount:
        queries.insert(LedgerEntry(campaign=campaign, worker=worker, task=task, amount=amount, reason=reason))
        worker.earned += amount
        queries.update(worker, "earned")
        campaign.spent += amount
        queries.update(campaign, "spent")


def take_back(campaign: Campaign, answers: QuerySet[Answer], reason: str) -> None:
    """Reverse the answers' credit, except what a payout has already listed."""
    for answer in answers.filter(credit__gt=0).select_related("task"):
        worker = Worker.objects.get(pk=answer.worker_id)
        amount = min(answer.credit, worker.earned - worker.paid)
        enter(campaign, worker, answer.task, -amount, reason)
        answer.credit -= amount
        answer.save(update_fields=["credit"])


def make_good(campaign: Campaign, answer: Answer, reason: str) -> None:
    """Credit an answer that has turned out to deserve it, if the budget allows."""
    amount = answer.task.reward - answer.credit
    if affords(campaign, amount):
        enter(campaign, Worker.objects.get(pk=answer.worker_id), answer.task, amount, reason)
        answer.credit += amount
        answer.counted = True
        answer.save(update_fields=["credit", "counted"])


def owed(campaign: Campaign, kind: str) -> QuerySet[Worker]:
    """Who a payout would list. A worker paused by checks waits until the requester decides."""
    workers = campaign.workers.filter(earned__gt=F("paid")).exclude(state=Worker.State.PAUSED)
    return workers.exclude(prolific_id="") if kind == Payout.Kind.PROLIFIC else workers.filter(prolific_id="")


def pay_out(actor: Actor, campaign: Campaign, kind: str) -> Payout:
    """List what is owed and not yet listed, so that no credit is in two payouts."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    if kind not in Payout.Kind.values:
        raise MusterError("A payout is plain, or for Prolific.", field="kind")
    with open_desk(campaign.pk):
        workers = owed(campaign, kind)
        amounts = {worker: worker.earned - worker.paid for worker in workers}
        if not amounts:
            raise MusterError("Nothing is owed that an earlier payout does not list.")
        payout = Payout.objects.create(campaign=campaign, kind=kind, total=sum(amounts.values()))
        Payment.objects.bulk_create(
            Payment(payout=payout, worker=w, amount=due) for w, due in amounts.items()
        )
        workers.update(paid=F("earned"))
        actor.audit(f"made a payout of {payout.total} {campaign.currency} for", campaign)
    return payout
