"""A worker's own answers: what became of each, and whether they can still correct it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from django.db.models import Q, QuerySet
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
    return [
        OwnAnswer(each, _fate(each, is_in_review=each.entity_id in in_review), is_correctable(worker, each))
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
    new = newest_first(worker).filter(task=task_id).exclude(outcome=Answer.Outcome.MENTION).first()
    return new if new and is_correctable(worker, new) else None


def is_correctable(worker: Worker, answer: Answer) -> bool:
    """A new name can be corrected once, and soon, while nobody else has had to do with it.

    It must have its full credit, so that nobody can use a receipt to find the answer that pays.
    """
    return (
        timezone.now() < answer.created_at + TIME_TO_CORRECT
        and worker.state == Worker.State.ACTIVE
        and worker.consented
        and worker.campaign.current_state != Campaign.State.CLOSED
        and answer.outcome != Answer.Outcome.MENTION
        and answer.credit == answer.task.reward
        and not (answer.is_corrected or answer.in_payout)
        and _is_untouched(answer.entity)
    )


def _is_untouched(entity: Entity) -> bool:
    is_edited = entity.approved or entity.overruled or entity.name_corrected or entity.corrected_fields
    if is_edited or entity.state not in Entity.ACCEPTED:
        return False
    checks = Task.objects.filter(entity__worker=entity.worker_id, created_at__gte=entity.created_at)
    return not (
        any(entity.pk in (pk, *others) for pk, others in checks.values_list("entity", "alternatives"))
        or entity.answers.count() > 1
        or entity.spellings.exists()
        or Review.objects.filter(Q(entity=entity) | Q(other=entity)).exists()
    )
