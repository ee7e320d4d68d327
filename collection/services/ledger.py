"""Money. Callers hold the campaign's lock, so what is spent plus what is reserved stays within the budget."""

from decimal import Decimal

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from collection.models import Answer, Campaign, Entity, LedgerEntry, Review, Task, Value, Worker
from collection.models.money import ZERO, in_cents
from muster import queries

SPARE_ALLOWANCE = 3


def reserved(campaign: Campaign) -> Decimal:
    live = "collection_task WHERE campaign_id = %s AND state = 'open' AND expires_at > %s"
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    return in_cents(queries.fetch(f"SELECT SUM(reward) FROM {live}", campaign.pk, now)[0][0])


def affords(campaign: Campaign, amount: Decimal) -> bool:
    if campaign.budget is None or not amount:
        return True
    return bool(campaign.spent + reserved(campaign) + amount <= campaign.budget)


def pays_for_spare(worker: Worker, task: Task, value: Value) -> bool:
    """A spare is paid if it was asked for, or while the worker's allowance lasts, which this uses up."""
    if value.quota and (task.values is None or value.name in task.values):
        return True
    worker.unasked_spares += 1
    return worker.unasked_spares <= SPARE_ALLOWANCE


def enter(campaign: Campaign, worker: Worker, task: Task, amount: Decimal, reason: str) -> None:
    if amount:
        whose = {"campaign_id": campaign.pk, "worker_id": worker.pk, "task_id": task.pk}
        queries.insert(LedgerEntry(**whose, amount=amount, reason=reason))
        worker.earned += amount
        queries.update(worker, "earned")
        campaign.spent += amount
        queries.update(campaign, "spent")


def take_back(campaign: Campaign, answers: QuerySet[Answer], reason: str) -> None:
    """Reverse the answers' credit, unless a payout has already listed it."""
    answers.update(deferred=False)
    for answer in answers.filter(credit__gt=0, in_payout=False).select_related("task"):
        enter(campaign, Worker.objects.get(pk=answer.worker_id), answer.task, -answer.credit, reason)
        answer.credit = ZERO
        answer.save(update_fields=["credit"])


def suspend(campaign: Campaign) -> None:
    """Free the budget that held work had earned. Putting an entity back credits it again."""
    held = campaign.entities.filter(state__in=[Entity.State.FLAGGED, Entity.State.WITHDRAWN])
    spellings = Entity.objects.filter(merged_into__in=held)
    for entities in (held, spellings):
        take_back(campaign, Answer.objects.filter(entity__in=entities, credit__gt=0), "Held for review")


def make_good(campaign: Campaign, answer: Answer, reason: str) -> None:
    """Credit an answer that has turned out to deserve it: now, or once the budget and any review allow."""
    amount = answer.task.reward - answer.credit
    in_review = bool(amount) and Review.objects.open().filter(entity=answer.entity_id).exists()
    answer.counted, answer.deferred = True, in_review or not affords(campaign, amount)
    if not answer.deferred:
        enter(campaign, Worker.objects.get(pk=answer.worker_id), answer.task, amount, reason)
        answer.credit += amount
    answer.save(update_fields=["credit", "counted", "deferred"])


def waiting(campaign: Campaign) -> QuerySet[Answer]:
    """Answers due a credit: those that the budget held up, and unpaid spares that now have a place."""
    due = campaign.answers.filter(Q(counted=True) | Q(entity__state=Entity.State.COLLECTED), deferred=True)
    due = due.exclude(entity__in=Review.objects.open().filter(campaign=campaign).values("entity"))
    return due.exclude(entity__state__in=Entity.REMOVED).exclude(worker__state__in=Worker.DISTRUSTED)


def catch_up(campaign: Campaign) -> None:
    for answer in waiting(campaign).select_related("task").order_by("pk"):
        make_good(campaign, answer, "Credited later")
