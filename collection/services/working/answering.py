"""What a worker sends back: a name, a pass or a verdict. docs/campaigns.md has the table of what is paid."""

from dataclasses import replace

from django.db.models import Exists, Q

from collection.models import Answer, Entity, Review, Task, Value, Worker
from collection.models.money import ZERO
from collection.services.curating import names
from collection.services.curating.cleaning import clean_details, clean_name
from collection.services.paying import ledger
from collection.services.working import checks
from collection.services.working.assigning import close, honour, turn
from collection.services.working.worker_requests import AT_CAP, WorkerRequest, WorkerScreen, visiting
from muster import queries
from muster.errors import MusterError

RECENT_NAMES = 40
ALREADY_SENT = "We already had your reply to that question."


def answer(
    worker: Worker, task_id: int, name: str, value: str, details: names.Details | None = None
) -> WorkerScreen:
    name = clean_name(name)
    with visiting(worker) as visit:
        chosen = visit.locked.value_named(value)
        details = clean_details(visit.locked.campaign, details or {})
        task = visit.task(task_id)
        if task.entity_id:
            raise MusterError("That question asks for a check, not a name.")
        if task.state in (Task.State.ANSWERED, Task.State.PASSED):
            if sent := task.answers.filter(name=name).first():
                return replace(turn(visit, ALREADY_SENT), lookalikes=lookalikes(worker, sent.entity_id))
            raise MusterError(
                "That page was out of date, so this name was not recorded. Please send it again."
            )
        honour(visit, task)
        # Only a lapsed task can be answered while another is held, and so carry a worker past the cap.
        if visit.worker.contributed >= visit.locked.campaign.worker_cap:
            close(visit, task, Task.State.LAPSED)
            return turn(visit, f"“{name}” was not recorded. {AT_CAP.reason}")
        found = names.match(visit.locked, name, chosen, details, worker.pk)
        if found.repeat and found.other:
            return mention(visit, task, found, found.other, chosen)
        return add(visit, task, found, chosen)


def pass_task(worker: Worker, task_id: int) -> WorkerScreen:
    """“I don't know any”, or for a check “I can't tell”."""
    with visiting(worker) as visit:
        task = visit.task(task_id)
        if task.state == Task.State.OPEN:
            if not task.entity_id:
                visit.tally.record_pass(visit.asked(task))
            elif task.live:
                # Paid like a verdict, or it would pay to guess.
                ledger.enter(visit.locked.campaign, visit.worker, task, task.reward, "A check")
                checks.record(visit.locked, visit.worker, task, None)
            close(visit, task, Task.State.PASSED)
        return turn(visit)


def judge(worker: Worker, task_id: int, *, right: bool, entity_id: int | None = None) -> WorkerScreen:
    with visiting(worker) as visit:
        task = visit.task(task_id)
        if task.entity_id is None:
            raise MusterError("That question asks for a name, not a check.")
        if task.state in (Task.State.ANSWERED, Task.State.PASSED):
            return turn(visit, ALREADY_SENT)
        if not task.live:
            # They may since have been given another check on the same worker, and would then speak twice.
            return turn(visit, "That check had expired.")
        ledger.enter(visit.locked.campaign, visit.worker, task, task.reward, "A check")
        checks.record(visit.locked, visit.worker, task, right, entity_id)
        return turn(visit, "Thank you for checking.", accepted=True)


def add(visit: WorkerRequest, task: Task, found: names.NameMatch, value: Value) -> WorkerScreen:
    locked, worker = visit.locked, visit.worker
    state = locked.take_place(value)
    entity = names.store(locked, found, state, worker_id=worker.pk)
    locked.note_name(value, entity)
    locked.update_state()

    counted = state == Entity.State.COLLECTED or ledger.pays_for_spare(worker, task, value)
    worker.contributed += 1
    payable = counted and not found.doubts
    credit = task.reward if payable else ZERO
    record(
        visit,
        task,
        found,
        entity,
        value_id=value.pk,
        outcome=state,
        counted=counted,
        deferred=not payable,
        credit=credit,
    )
    ledger.enter(locked.campaign, worker, task, credit, "A new entity")
    visit.tally.record_answer(value.name, visit.asked(task), task.unlisted)
    close(visit, task, Task.State.ANSWERED)

    if found.doubts:
        following = turn(
            visit, f"“{entity.name}” is recorded, but it is like a name that we have.", accepted=True
        )
        return replace(following, lookalikes=lookalikes(worker, entity.pk))
    if state == Entity.State.COLLECTED:
        return turn(visit, f"Thank you! “{entity.name}” is on the list.", accepted=True)
    kept = f"We have enough for {value.name}, so “{entity.name}” is kept as a spare."
    unpaid = " It earns nothing unless it gets a place." if task.reward and not counted else ""
    return turn(visit, kept + unpaid, accepted=True)


def mention(
    visit: WorkerRequest, task: Task, found: names.NameMatch, spelling: Entity, value: Value
) -> WorkerScreen:
    """A name that the campaign has, though perhaps for another thing. The task stays open."""
    entity, worker = spelling.root, visit.worker
    if found.doubts and entity.state not in (Entity.State.FLAGGED, Entity.State.WITHDRAWN):
        return namesake(visit, task, found, entity, value)
    # A name from the avoid list says nothing about the worker, unless they mean a namesake of it.
    as_listed = entity.value_id in (value.pk, None) and spelling.details == entity.details
    copied = entity.name in task.avoid and as_listed
    if not (entity.state in Entity.REMOVED or copied or spelling.answers.filter(worker=worker).exists()):
        if found.respelled:
            spelling = names.store(visit.locked, found, Entity.State.MERGED, worker_id=worker.pk)
        record_mention(visit, task, found, spelling, value)
    following = turn(visit, repeat_receipt(entity))
    # They may be sending a namesake again, by reloading the page that asked about it.
    return (
        replace(following, lookalikes=lookalikes(worker, spelling.pk))
        if spelling.merged_into_id
        else following
    )


def namesake(
    visit: WorkerRequest, task: Task, found: names.NameMatch, entity: Entity, value: Value
) -> WorkerScreen:
    """An equal name with another value or other fields, which counts as the entity until it is reviewed."""
    worker = visit.worker
    waiting = worker.entities.filter(state=Entity.State.MERGED, reviews__isnull=False).distinct()
    if waiting.count() + worker.contributed >= visit.locked.campaign.worker_cap:
        raise MusterError(
            f"We already have a “{entity.name}”, and as many of your names wait for the requester as can. "
            "This one was not recorded.",
            field="name",
        )
    spelling = names.store(visit.locked, found, Entity.State.MERGED, worker_id=worker.pk)
    record_mention(visit, task, found, spelling, value)
    fate = (
        "was not accepted for this list"
        if entity.state == Entity.State.REJECTED
        else "is one we already have"
    )
    following = turn(visit, f"“{entity.name}” {fate}, but it was described differently.")
    return replace(following, lookalikes=lookalikes(worker, spelling.pk))


def record_mention(
    visit: WorkerRequest, task: Task, found: names.NameMatch, spelling: Entity, value: Value
) -> None:
    record(visit, task, found, spelling, value_id=value.pk, outcome=Answer.Outcome.MENTION)
    visit.tally.record_repeat(value.name, visit.asked(task), task.unlisted)
    entity = spelling.root
    before = entity.name, entity.value_id
    names.recount(entity)
    if (entity.name, entity.value_id) != before:
        visit.locked.settle()
    elif entity.value_id and entity.state in Entity.STANDING:
        visit.locked.note_name(visit.locked.values[entity.value_id], entity)
    checks.weigh(visit.locked, entity, visit.worker)


def repeat_receipt(entity: Entity) -> str:
    if entity.state in Entity.REMOVED:
        return f"“{entity.name}” was not accepted for this list. Can you think of another?"
    return f"We already have “{entity.name}”. Can you think of another?"


def lookalikes(worker: Worker, entity_id: int) -> list[Review]:
    """The pairs that a worker can be asked about, for an unpaid name that they alone have given."""
    theirs = Review.objects.open().filter(entity=entity_id, entity__worker=worker, entity__mentions=1)
    paid_or_shared = Answer.objects.filter(Q(credit__gt=0) | ~Q(worker=worker), entity=entity_id)
    asked = theirs.filter(~Exists(paid_or_shared), worker_says_different=False)
    return list(asked.select_related("entity__value", "other__value").order_by("pk"))


def record(
    visit: WorkerRequest, task: Task, found: names.NameMatch, entity: Entity, **fields: object
) -> None:
    worker = visit.worker
    worker.recent_names = [*worker.recent_names, entity.root.name][-RECENT_NAMES:]
    given = Answer(
        campaign_id=task.campaign_id,
        task_id=task.pk,
        worker_id=worker.pk,
        entity_id=entity.pk,
        name=found.name,
        details=dict(found.details),
        **fields,
    )
    queries.insert(given)
