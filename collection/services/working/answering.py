"""What a worker sends back: a name, a pass or a verdict. docs/campaigns.md has the table of what is paid."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Exists, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from collection.models import Answer, Entity, Review, Task, Worker
from collection.models.money import ZERO
from collection.presentation.status_texts import status_text
from collection.services.curating import combinations, names
from collection.services.curating.cleaning import TypedValues, clean_details, clean_name, read_values
from collection.services.paying import ledger
from collection.services.working import checks, resolving, trust
from collection.services.working.assigning import check_answerable, close_task, next_screen
from collection.services.working.worker_requests import WorkerRequest, WorkerScreen, worker_request
from collection.statuses import Wait
from collection.target import AttributeValue, joined
from muster.errors import MusterError

RECENT_NAMES = 40
ALREADY_SENT = gettext_lazy("We already had your reply to that question.")

Values = Sequence[AttributeValue]


def answer(
    worker: Worker,
    task_id: int,
    name: str,
    values: TypedValues,
    details: names.Details | None = None,
    namesake: int | None = None,
) -> WorkerScreen:
    with worker_request(worker) as request:
        name = clean_name(name, request.campaign.language)
        task = request.task(task_id)
        if task.entity_id:
            raise MusterError(_("That question asks for a check, not a name."))
        if task.state in (Task.State.ANSWERED, Task.State.PASSED):
            if sent := task.answers.filter(name=name).first():
                return replace(
                    next_screen(request, str(ALREADY_SENT)),
                    lookalikes=pairs_to_compare(worker, sent.entity_id),
                )
            raise MusterError(
                _("That page was out of date, so this name was not recorded. Please send it again.")
            )
        check_answerable(request, task)
        # Only a lapsed task can be answered while another is held, and so carry a worker past the cap.
        if request.worker.contributed >= request.campaign.worker_cap:
            close_task(request, task, Task.State.LAPSED)
            refusal = _("“%(name)s” was not recorded.") % {"name": name}
            return next_screen(request, f"{refusal} {status_text(Wait.AT_CAP)}")
        if request.campaign.reference_list_id:
            typed = resolving.SentAnswer(name, values, details or {}, namesake)
            return answer_from_reference(request, task, typed)
        chosen, binned = read_values(request.locked.scheme, values)
        details = binned | clean_details(request.campaign, details or {})
        found = names.match(request.locked, name, joined(chosen), details, worker.pk)
        if found.repeat and found.other:
            return handle_repeat(request, task, found, found.other, chosen)
        return add_entity(request, task, found, chosen)


def answer_from_reference(request: WorkerRequest, task: Task, sent: resolving.SentAnswer) -> WorkerScreen:
    resolved = resolving.resolve(request, task, sent)
    if isinstance(resolved, WorkerScreen):
        return resolved
    found, values = resolved
    if found.repeat and found.other:
        return handle_repeat(request, task, found, found.other, values)
    return (add_entity if found.listing else hold_entity)(request, task, found, values)


def pass_task(worker: Worker, task_id: int) -> WorkerScreen:
    """“I don't know any”, or for a check “I can't tell”."""
    with worker_request(worker) as request:
        task = request.task(task_id)
        if task.state == Task.State.OPEN:
            if not task.entity_id:
                request.tally.record_pass(request.asked(task))
            elif task.live:
                # Paid like a verdict, or it would pay to guess.
                ledger.add_entry(request.campaign, request.worker, task, task.reward, "A check")
                checks.record_verdict(request.locked, request.worker, task, None)
            close_task(request, task, Task.State.PASSED)
        return next_screen(request)


def judge(worker: Worker, task_id: int, *, right: bool, entity_id: int | None = None) -> WorkerScreen:
    with worker_request(worker) as request:
        task = request.task(task_id)
        if task.entity_id is None:
            raise MusterError(_("That question asks for a name, not a check."))
        if task.state in (Task.State.ANSWERED, Task.State.PASSED):
            return next_screen(request, str(ALREADY_SENT))
        if not task.live:
            # They may since have been given another check on the same worker, and would then speak twice.
            return next_screen(request, _("That check had expired."))
        ledger.add_entry(request.campaign, request.worker, task, task.reward, "A check")
        checks.record_verdict(request.locked, request.worker, task, right, entity_id)
        return next_screen(request, _("Thank you for checking."), accepted=True)


def add_entity(request: WorkerRequest, task: Task, found: names.NameMatch, values: Values) -> WorkerScreen:
    locked, worker = request.locked, request.worker
    combination = combinations.id_of(locked.campaign, values)
    state, others_moved = locked.take_place(combination)
    entity = names.store(locked, found, state, combination_id=combination, worker_id=worker.pk)
    locked.update_state()

    counted = state == Entity.State.COLLECTED or ledger.pays_for_spare(
        locked.campaign, worker, task, combination
    )
    worker.contributed += 1
    payable = counted and not found.doubts
    credit = task.reward if payable else ZERO
    pay = {"counted": counted, "deferred": not payable, "credit": credit}
    save_answer(request, task, found, entity, combination_id=combination, outcome=state, **pay)
    ledger.add_entry(locked.campaign, worker, task, credit, "A new entity")
    if found.listing:
        trust.count_listed(locked.campaign, worker, entity)
    if others_moved:
        ledger.credit_waiting_answers(locked.campaign)
    request.tally.record_answer(request.balanced_values(combination), request.asked(task), task.unlisted)
    close_task(request, task, Task.State.ANSWERED)
    return new_name_screen(request, task, entity, found, values, counted=counted)


def new_name_screen(
    request: WorkerRequest,
    task: Task,
    entity: Entity,
    found: names.NameMatch,
    values: Values,
    *,
    counted: bool,
) -> WorkerScreen:
    words = {"name": entity.name, "values": joined(values)}
    if found.doubts:
        receipt = _("“%(name)s” is recorded, but it is like a name that we have.") % words
        following = next_screen(request, receipt, accepted=True)
        return replace(following, lookalikes=pairs_to_compare(request.worker, entity.pk))
    if entity.state == Entity.State.COLLECTED:
        return next_screen(request, _("Thank you! “%(name)s” is on the list.") % words, accepted=True)
    kept = _("We have enough for %(values)s, so “%(name)s” is kept as a spare.") % words
    unpaid = " " + _("It earns nothing unless it gets a place.") if task.reward and not counted else ""
    return next_screen(request, kept + unpaid, accepted=True)


def hold_entity(request: WorkerRequest, task: Task, found: names.NameMatch, values: Values) -> WorkerScreen:
    """A name that the reference list lacks gets neither a place nor credit until the requester accepts it."""
    campaign, worker = request.campaign, request.worker
    combination = combinations.id_of(campaign, values)
    entity = names.store(
        request.locked, found, Entity.State.FLAGGED, combination_id=combination, worker_id=worker.pk
    )
    worker.contributed += 1
    counted = ledger.pays_for_spare(campaign, worker, task, combination)
    save_answer(
        request, task, found, entity, combination_id=combination, outcome=Answer.Outcome.HELD, counted=counted
    )
    request.tally.record_answer(request.balanced_values(combination), request.asked(task), task.unlisted)
    close_task(request, task, Task.State.ANSWERED)
    receipt = _("Thank you! The requester will look at “%(name)s”, and it counts if they accept it.")
    return next_screen(request, receipt % {"name": entity.name}, accepted=True)


def handle_repeat(
    request: WorkerRequest, task: Task, found: names.NameMatch, spelling: Entity, values: Values
) -> WorkerScreen:
    """A name that the campaign has, though perhaps for another thing. The task stays open."""
    entity, worker = spelling.root, request.worker
    if found.doubts and entity.state not in (Entity.State.FLAGGED, Entity.State.WITHDRAWN):
        return handle_namesake(request, task, found, entity, values)
    # A name from the avoid list says nothing about the worker, unless they mean a namesake of it.
    has_listed_values = not entity.combination_id or request.locked.scheme.name_of(
        entity.combination_id
    ) == joined(values)
    as_listed = has_listed_values and spelling.details == entity.details
    copied = entity.name in task.avoid and as_listed
    if not (entity.state in Entity.REMOVED or copied or spelling.answers.filter(worker=worker).exists()):
        spelling = record_mention(request, task, found, None if found.respelled else spelling, values)
    following = next_screen(request, repeat_receipt(entity))
    # They may be sending a namesake again, by reloading the page that asked about it.
    return (
        replace(following, lookalikes=pairs_to_compare(worker, spelling.pk))
        if spelling.merged_into_id
        else following
    )


def handle_namesake(
    request: WorkerRequest, task: Task, found: names.NameMatch, entity: Entity, values: Values
) -> WorkerScreen:
    """An equal name with another value or other fields, which counts as the entity until it is reviewed."""
    worker = request.worker
    waiting = worker.entities.filter(state=Entity.State.MERGED, reviews__isnull=False).distinct()
    if waiting.count() + worker.contributed >= request.campaign.worker_cap:
        refusal = _(
            "We already have a “%(name)s”, and as many of your names wait for the requester as can. "
            "This one was not recorded."
        )
        raise MusterError(refusal % {"name": entity.name}, field="name")
    spelling = record_mention(request, task, found, None, values)
    if entity.state == Entity.State.REJECTED:
        receipt = _("“%(name)s” was not accepted for this list, but it was described differently.")
    else:
        receipt = _("“%(name)s” is one we already have, but it was described differently.")
    following = next_screen(request, receipt % {"name": entity.name})
    return replace(following, lookalikes=pairs_to_compare(worker, spelling.pk))


def record_mention(
    request: WorkerRequest, task: Task, found: names.NameMatch, spelling: Entity | None, values: Values
) -> Entity:
    """Record an answer under an existing spelling, or with None under a new one. Return that spelling."""
    combination = combinations.id_of(request.campaign, values)
    spelling = spelling or names.store(
        request.locked, found, Entity.State.MERGED, combination_id=combination, worker_id=request.worker.pk
    )
    save_answer(request, task, found, spelling, combination_id=combination, outcome=Answer.Outcome.MENTION)
    request.tally.record_repeat(request.balanced_values(combination), request.asked(task), task.unlisted)
    entity = spelling.root
    before = entity.name, entity.combination_id
    names.recount_votes(request.campaign, entity)
    if (entity.name, entity.combination_id) != before:
        request.locked.update_list()
    elif entity.combination_id and entity.state in Entity.STANDING:
        request.locked.note_mention(entity.combination_id)
    checks.apply_testimony(request.locked, entity, request.worker)
    return spelling


def repeat_receipt(entity: Entity) -> str:
    if entity.state in Entity.REMOVED and not entity.is_outside_reference:
        return _("“%(name)s” was not accepted for this list. Can you think of another?") % {
            "name": entity.name
        }
    return _("We already have “%(name)s”. Can you think of another?") % {"name": entity.name}


def pairs_to_compare(worker: Worker, entity_id: int) -> list[Review]:
    """The pairs that a worker can be asked about, for an unpaid name that they alone have given."""
    theirs = Review.objects.open().filter(entity=entity_id, entity__worker=worker, entity__mentions=1)
    paid_or_shared = Answer.objects.filter(Q(credit__gt=0) | ~Q(worker=worker), entity=entity_id)
    asked = theirs.filter(~Exists(paid_or_shared), worker_says_different=False)
    return list(asked.select_related("entity__combination", "other__combination").order_by("pk"))


def save_answer(
    request: WorkerRequest, task: Task, found: names.NameMatch, entity: Entity, **fields: object
) -> None:
    worker = request.worker
    worker.recent_names = [*worker.recent_names, entity.root.name][-RECENT_NAMES:]
    Answer.objects.create(
        campaign=request.campaign,
        task=task,
        worker=worker,
        entity=entity,
        name=found.typed or found.name,
        details=dict(found.details),
        **fields,
    )
