"""Correcting a slip. The new name is matched like any other, and can keep its credit but never gain one."""

from dataclasses import replace

from django.db.models import Q
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from collection.models import Answer, Entity, Task, Worker
from collection.services.curating import combinations, curation, names
from collection.services.curating.cleaning import TypedValues, clean_details, clean_name, read_values
from collection.services.paying import ledger
from collection.services.working import answering, own_answers, resolving, trust
from collection.services.working.assigning import next_screen
from collection.services.working.resolving import SentAnswer
from collection.services.working.worker_requests import WorkerRequest, WorkerScreen, worker_request
from collection.target import joined
from muster.errors import MusterError

LEDGER_REASON = "Corrected by the worker"


def correct(
    worker: Worker,
    task_id: int,
    name: str,
    values: TypedValues,
    details: names.Details | None = None,
    namesake: int | None = None,
) -> WorkerScreen:
    """Replace the new name that answered a task. Sending a correction twice makes it once."""
    with worker_request(worker) as request:
        task = get_object_or_404(request.worker.tasks, pk=task_id)
        name = clean_name(name, request.campaign.language)
        answer = own_answers.correctable_answer(request.worker, task.pk)
        if answer is None:
            return _too_late(request, task, name)
        matched = _match(request, task, SentAnswer(name, values, details or {}, namesake, answer.entity))
        if isinstance(matched, WorkerScreen):
            return matched
        found, chosen = matched
        request.tally.forget_answer(request.balanced_values(answer.combination_id), request.asked(task))
        if found.repeat and found.other:
            _withdraw(request, answer)
            return answering.handle_repeat(request, task, found, found.other, chosen)
        if request.campaign.reference_list_id and not found.listing:
            _withdraw(request, answer)
            return answering.hold_entity(request, task, found, chosen)
        return _replace(request, answer, found, chosen)


def _too_late(request: WorkerRequest, task: Task, name: str) -> WorkerScreen:
    was_this_correction = Q(is_corrected=True) | Q(outcome__in=[Answer.Outcome.MENTION, Answer.Outcome.HELD])
    sent = task.answers.filter(was_this_correction, name=name).first()
    if sent is None:
        raise MusterError(_("That answer can no longer be corrected."))
    following = next_screen(request, str(answering.ALREADY_SENT))
    return replace(following, lookalikes=answering.pairs_to_compare(request.worker, sent.entity_id))


def _match(request: WorkerRequest, task: Task, sent: SentAnswer) -> resolving.Resolved | WorkerScreen:
    if request.campaign.reference_list_id:
        return resolving.resolve(request, task, sent)
    chosen, binned = read_values(request.locked.scheme, sent.values)
    details = binned | clean_details(request.campaign, sent.details)
    return names.match(
        request.locked, sent.name, joined(chosen), details, request.worker.pk, sent.replaces
    ), chosen


def _withdraw(request: WorkerRequest, answer: Answer) -> None:
    ledger.reverse_credit(request.campaign, Answer.objects.filter(pk=answer.pk), LEDGER_REASON)
    answer.entity.delete()
    request.worker.contributed -= 1
    _settle(request)


def _replace(
    request: WorkerRequest, answer: Answer, found: names.NameMatch, values: answering.Values
) -> WorkerScreen:
    """The entity is a new row, so that a requester's open page cannot approve a name that it did not show."""
    locked, worker, mistaken = request.locked, request.worker, answer.entity
    combination = combinations.id_of(locked.campaign, values)
    is_moved = combination != mistaken.combination_id
    if is_moved:
        answer.counted = curation.move_in_target(locked, mistaken, combination) or ledger.pays_for_spare(
            locked.campaign, worker, answer.task, combination
        )
    state = Entity.State.SPARE if is_moved else mistaken.state
    answer.entity = names.store(locked, found, state, combination_id=combination, worker_id=worker.pk)
    answer.name, answer.details = found.typed or found.name, dict(found.details)
    answer.combination_id = combination
    # Saving the form as it was does not use up the one correction.
    answer.is_corrected = is_moved or any(
        getattr(answer.entity, part) != getattr(mistaken, part)
        for part in ("name", "details", "reference_id")
    )
    answer.save()
    mistaken.delete()
    if found.doubts or not answer.counted:
        unpaid = Answer.objects.filter(pk=answer.pk)
        ledger.reverse_credit(locked.campaign, unpaid, LEDGER_REASON)
        unpaid.update(deferred=True)
    request.tally.record_answer(request.balanced_values(combination), request.asked(answer.task))
    worker.recent_names = [found.name if each == mistaken.name else each for each in worker.recent_names]
    _settle(request)
    answer.entity.refresh_from_db(fields=["state"])
    return answering.new_name_screen(
        request, answer.task, answer.entity, found, values, counted=answer.counted
    )


def _settle(request: WorkerRequest) -> None:
    request.locked.update_list()
    request.worker.refresh_from_db(fields=["earned"])
    if request.campaign.check_share:
        trust.assess(request.campaign, request.worker)
