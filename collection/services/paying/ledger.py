"""Money. Callers hold the campaign's lock, so what is spent plus what is reserved stays within the budget."""

from decimal import Decimal

from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from collection.models import Answer, Campaign, Entity, LedgerEntry, Review, Task, Worker
from collection.models.money import ZERO, in_cents
from collection.models.workers import open_task_totals
from muster.compiled import compiled

SPARE_ALLOWANCE = 3


def reserved(campaign: Campaign) -> Decimal:
    return in_cents(sum(rewards for *_, rewards in open_task_totals(campaign.pk, timezone.now())))


def affords(campaign: Campaign, amount: Decimal) -> bool:
    if campaign.budget is None or not amount:
        return True
    return bool(campaign.spent + reserved(campaign) + amount <= campaign.budget)


def can_offer(campaign: Campaign, amount: Decimal) -> bool:
    """Whether a new task can pay this, and leave enough for the answers whose credit waits, as in review."""
    if campaign.budget is None or not amount:
        return True
    credits_due = sum(count for _, count in _count_credits_due(campaign.pk))
    return affords(campaign, amount + credits_due * campaign.reward)


@compiled
def _count_credits_due(campaign_id: int) -> QuerySet[Answer, tuple[int, int]]:
    due = Answer.objects.filter(campaign=campaign_id, deferred=True, counted=True)
    return due.exclude(worker__state__in=Worker.DISTRUSTED).values_list("campaign").annotate(Count("pk"))


def is_budget_set_aside(campaign: Campaign) -> bool:
    """Whether only the credit that waits keeps the budget from paying for another name."""
    return affords(campaign, campaign.reward) and not can_offer(campaign, campaign.reward)


def pays_for_spare(campaign: Campaign, worker: Worker, task: Task, combination_id: int) -> bool:
    """A spare is paid if it was asked for, or while the worker's allowance lasts, which this uses up."""
    mix, values = campaign.scheme.mix, campaign.scheme.combinations[combination_id]
    has_quotas = all(quotas[value] for quotas, value in zip(mix.quotas, values, strict=False))
    if has_quotas and mix.mask(task.values)[mix.position(values)] and not set(values) & set(task.excluded):
        return True
    worker.unasked_spares += 1
    return worker.unasked_spares <= SPARE_ALLOWANCE


def add_entry(campaign: Campaign, worker: Worker, task: Task, amount: Decimal, reason: str) -> None:
    if amount:
        LedgerEntry.objects.create(campaign=campaign, worker=worker, task=task, amount=amount, reason=reason)
        worker.earned += amount
        worker.save(update_fields=["earned"])
        campaign.spent += amount
        campaign.save(update_fields=["spent"])


def reverse_credit(campaign: Campaign, answers: QuerySet[Answer], reason: str) -> None:
    """Reverse the answers' credit, unless a payout has already listed it."""
    answers.update(deferred=False)
    for answer in answers.filter(credit__gt=0, in_payout=False).select_related("task"):
        add_entry(campaign, Worker.objects.get(pk=answer.worker_id), answer.task, -answer.credit, reason)
        answer.credit = ZERO
        answer.save(update_fields=["credit"])


def reverse_held_credit(campaign: Campaign) -> None:
    """Free the budget that held work had earned. Putting an entity back credits it again."""
    held = campaign.entities.filter(state__in=[Entity.State.FLAGGED, Entity.State.WITHDRAWN])
    spellings = Entity.objects.filter(merged_into__in=held)
    earning = Answer.objects.filter(Q(credit__gt=0) | Q(deferred=True))
    for entities in (held, spellings):
        reverse_credit(campaign, earning.filter(entity__in=entities), "Held for review")


def credit_answer(campaign: Campaign, answer: Answer, reason: str) -> None:
    """Credit an answer that has turned out to deserve it: now, or once the budget and any review allow."""
    amount = answer.task.reward - answer.credit
    in_review = bool(amount) and Review.objects.open().filter(entity=answer.entity_id).exists()
    answer.counted, answer.deferred = True, in_review or not affords(campaign, amount)
    if not answer.deferred:
        add_entry(campaign, Worker.objects.get(pk=answer.worker_id), answer.task, amount, reason)
        answer.credit += amount
    answer.save(update_fields=["credit", "counted", "deferred"])


def awaiting_review(campaign: Campaign) -> QuerySet[Answer]:
    """Unpaid answers that are credited if the requester keeps their names apart from others."""
    queued = Review.objects.open().filter(campaign=campaign).values("entity")
    return campaign.answers.filter(
        entity__in=queued, worker=F("entity__worker"), credit=0, task__reward__gt=0
    )


def waiting_for_credit(campaign: Campaign) -> QuerySet[Answer]:
    """Answers due a credit: those that the budget held up, and unpaid spares that now have a place."""
    due = campaign.answers.filter(Q(counted=True) | Q(entity__state=Entity.State.COLLECTED), deferred=True)
    due = due.exclude(entity__in=Review.objects.open().filter(campaign=campaign).values("entity"))
    return due.exclude(entity__state__in=Entity.REMOVED).exclude(worker__state__in=Worker.DISTRUSTED)


def credit_waiting_answers(campaign: Campaign) -> None:
    for answer in waiting_for_credit(campaign).select_related("task").order_by("pk"):
        credit_answer(campaign, answer, "Credited later")
