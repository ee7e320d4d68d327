"""A worker's own answers: what became of each, and whether they can still correct it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from collection.models import Answer, Campaign, Entity, Review, Task, Worker
from collection.models.money import total
from collection.statuses import AnswerFate

TIME_TO_CORRECT = timedelta(minutes=10)


@dataclass(frozen=True)
class OwnAnswer:
    answer: Answer
    fate: AnswerFate
    is_correctable: bool

    @property
    def pay_waits(self) -> bool:
        """Whether a credit may still come, after a decision or once the budget allows."""
        is_due = self.fate is AnswerFate.UNDECIDED or (self.answer.deferred and self.answer.counted)
        return is_due and not self.answer.credit and bool(self.answer.task.reward)


def newest_first(worker: Worker) -> QuerySet[Answer]:
    return worker.answers.select_related("entity__merged_into", "combination", "task").order_by("-pk")


def described(worker: Worker, answers: Iterable[Answer]) -> list[OwnAnswer]:
    in_review = set(Review.objects.open().filter(entity__worker=worker).values_list("entity", flat=True))
    correctable = correctable_ids(worker)
    return [
        OwnAnswer(each, _fate(each, is_in_review=each.entity_id in in_review), each.pk in correctable)
        for each in answers
    ]


def earned_by_checks(worker: Worker) -> Decimal:
    return total(worker.ledger.filter(task__entity__isnull=False), "amount")


def _fate(answer: Answer, *, is_in_review: bool) -> AnswerFate:
    """Doubted and held work has one fate, so that nobody learns what a checker said."""
    state = answer.entity.root.state
    is_repeat = answer.entity.state == Entity.State.MERGED or (
        answer.outcome == Answer.Outcome.MENTION and not answer.counted
    )
    if is_in_review:
        return AnswerFate.UNDECIDED
    if state == Entity.State.REJECTED:
        return AnswerFate.REJECTED
    if is_repeat and not answer.credit:
        return AnswerFate.REPEAT
    if state in Entity.REMOVED:
        return AnswerFate.UNDECIDED
    return AnswerFate.LISTED if state == Entity.State.COLLECTED else AnswerFate.SPARE


def correctable_answer(worker: Worker, task_id: int) -> Answer | None:
    return newest_first(worker).filter(task=task_id, pk__in=correctable_ids(worker)).first()


def correctable_ids(worker: Worker) -> set[int]:
    """A new name can be corrected once, and soon, while nobody else has had to do with it.

    It must have its full credit, so that nobody can use a receipt to find the answer that pays.
    """
    may_work = worker.state == Worker.State.ACTIVE and worker.consented
    if not may_work or worker.campaign.current_state == Campaign.State.CLOSED:
        return set()
    since = timezone.now() - TIME_TO_CORRECT
    recent = worker.answers.filter(
        created_at__gt=since, credit=F("task__reward"), is_corrected=False, in_payout=False
    ).exclude(outcome=Answer.Outcome.MENTION)
    unedited = recent.filter(
        entity__state__in=Entity.ACCEPTED,
        entity__approved=False,
        entity__overruled=False,
        entity__name_corrected=False,
        entity__corrected_fields=[],
    )
    entity = OuterRef("entity")
    unshared = unedited.exclude(
        Exists(Answer.objects.filter(entity=entity).exclude(pk=OuterRef("pk")))
        | Exists(Entity.objects.filter(merged_into=entity))
        | Exists(Review.objects.filter(Q(entity=entity) | Q(other=entity)))
    )
    checks = Task.objects.filter(entity__worker=worker, created_at__gt=since)
    shown = {pk for first, others in checks.values_list("entity", "alternatives") for pk in (first, *others)}
    return {pk for pk, entity_id in unshared.values_list("pk", "entity") if entity_id not in shown}
