"""What a worker sends back: a name, a pass or a verdict. docs/campaigns.md has the table of what is paid."""

import unicodedata

from collection.matching import name_key
from collection.models import Answer, Campaign, Entity, Review, Task, Value, Worker
from collection.models.entities import LONGEST_NAME
from collection.models.money import ZERO
from collection.services import checks, ledger, names
from collection.services.assigning import close, honour, turn
from collection.services.visits import AT_CAP, Turn, Visit, one, visiting
from muster import queries
from muster.errors import MusterError

RECENT_NAMES = 40
NO_ANSWERS = set(
    map(name_key, ["idk", "I don't know", "I don't know any", "don't know", "no idea", "not sure"])
)
# Letters and symbols that draw nothing.
FILLERS = dict.fromkeys([0x115F, 0x1160, 0x2800, 0x3164, 0xFFA0], " ")
ALREADY_SENT = "We already had your reply to that question."


def answer(worker: Worker, task_id: int, name: str, value: str, details: names.Details | None = None) -> Turn:
    name = clean_text(name, "name")
    if not name:
        raise MusterError("Type a name.", field="name")
    if (
        name_key(name) in NO_ANSWERS
        or name.casefold() == "n/a"
        or all(unicodedata.category(each)[0] in "PZ" for each in name)
    ):
        raise MusterError(
            "That is not a name. If none comes to mind, press “I don't know any”.", field="name"
        )
    with visiting(worker) as visit:
        chosen = visit.desk.value_named(value)
        details = clean_details(visit.desk.campaign, details or {})
        task = visit.task(task_id)
        if task.entity_id:
            raise MusterError("That question asks for a check, not a name.")
        if task.state in (Task.State.ANSWERED, Task.State.PASSED):
            if task.answers.filter(name=name).exists():
                return turn(visit, ALREADY_SENT)
            raise MusterError(
                "That page was out of date, so this name was not recorded. Please send it again."
            )
        honour(visit, task)
        # Only a lapsed task can be answered while another is held, and so carry a worker past the cap.
        if visit.worker.contributed >= visit.desk.campaign.worker_cap:
            close(visit, task, Task.State.LAPSED)
            return turn(visit, f"“{name}” was not recorded. {AT_CAP.reason}")
        found = names.match(visit.desk, name, chosen, details, worker.pk)
        if found.repeat and found.other:
            return turn(visit, mention(visit, task, found, found.other, chosen))
        return turn(visit, add(visit, task, found, chosen), accepted=True)


def pass_task(worker: Worker, task_id: int) -> Turn:
    """“I don't know any”, or for a check “I can't tell”."""
    with visiting(worker) as visit:
        task = visit.task(task_id)
        if task.state == Task.State.OPEN:
            if not task.entity_id:
                visit.tally.record_pass(visit.asked(task))
            elif task.live:
                # Paid like a verdict, or it would pay to guess.
                ledger.enter(visit.desk.campaign, visit.worker, task, task.reward, "A check")
            close(visit, task, Task.State.PASSED)
        return turn(visit)


def judge(worker: Worker, task_id: int, *, right: bool) -> Turn:
    with visiting(worker) as visit:
        task = visit.task(task_id)
        if task.entity_id is None:
            raise MusterError("That question asks for a name, not a check.")
        if task.state in (Task.State.ANSWERED, Task.State.PASSED):
            return turn(visit, ALREADY_SENT)
        if not task.live:
            # They may since have been given another check on the same worker, and would then speak twice.
            return turn(visit, "That check had expired.")
        task.verdict = right
        visit.worker.verdicts += 1
        close(visit, task, Task.State.ANSWERED)
        ledger.enter(visit.desk.campaign, visit.worker, task, task.reward, "A check")
        checks.weigh(visit.desk, one(queries.select(Entity, "id = %s", task.entity_id)))
        return turn(visit, "Thank you for checking.", accepted=True)


def add(visit: Visit, task: Task, found: names.Match, value: Value) -> str:
    desk, worker = visit.desk, visit.worker
    state = desk.take_place(value)
    entity = names.store(desk, found, state, worker_id=worker.pk)
    desk.note_name(value, entity)
    desk.update_state()

    counted = state == Entity.State.COLLECTED or ledger.pays_for_spare(worker, task, value)
    worker.contributed += 1
    credit = task.reward if counted else ZERO
    record(
        visit,
        task,
        found,
        entity,
        value_id=value.pk,
        outcome=state,
        counted=counted,
        deferred=not counted,
        credit=credit,
    )
    ledger.enter(desk.campaign, worker, task, credit, "A new entity")
    visit.tally.record_answer(value.name, visit.asked(task), task.unlisted)
    close(visit, task, Task.State.ANSWERED)

    if state == Entity.State.COLLECTED:
        return f"Thank you! “{entity.name}” is on the list."
    kept = f"We have enough for {value.name}, so “{entity.name}” is kept as a spare."
    return kept if counted or not task.reward else f"{kept} It earns nothing unless it gets a place."


def mention(visit: Visit, task: Task, found: names.Match, spelling: Entity, value: Value) -> str:
    """A name that the campaign has. The task stays open."""
    entity, worker = spelling.root, visit.worker
    if entity.state in Entity.REMOVED:
        return f"“{entity.name}” was not accepted for this list. Can you think of another?"
    receipt = f"We already have “{entity.name}”. Can you think of another?"
    said_before = spelling.answers.filter(worker=worker).exists()
    # A name from the avoid list says nothing about the worker, but one with another value is still a vote.
    copied = entity.name in task.avoid and entity.value_id in (value.pk, None)
    # One open doubt a worker about each entity, so that nobody can flood the review queue.
    their_doubts = Review.objects.filter(entity__worker=worker, other=entity)
    adds_nothing = their_doubts.exists() if found.doubt else copied or said_before
    if adds_nothing:
        return receipt
    if found.respelled:
        spelling = names.store(visit.desk, found, Entity.State.MERGED, worker_id=worker.pk)
    record(visit, task, found, spelling, value_id=value.pk, outcome=Answer.Outcome.MENTION)
    visit.tally.record_repeat(value.name, visit.asked(task), task.unlisted)

    value_before = entity.value_id
    names.recount(entity)
    if entity.value_id != value_before:
        visit.desk.settle()
    elif entity.value_id and entity.state in Entity.STANDING:
        visit.desk.note_name(visit.desk.values[entity.value_id], entity)
    if found.doubt:
        return f"We already have a “{entity.name}”, described differently. The requester will compare them."
    return receipt


def record(visit: Visit, task: Task, found: names.Match, entity: Entity, **fields: object) -> None:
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


def clean_text(text: str, field: str) -> str:
    """One line, without control characters. Text with nothing visible in it is empty."""
    if len(text) > LONGEST_NAME:
        raise MusterError(f"That is too long: the limit is {LONGEST_NAME} characters.", field=field)
    kept = "".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in text).translate(
        FILLERS
    )
    visible = any(unicodedata.category(each)[0] in "LNPS" for each in kept)
    return " ".join(kept.split()) if visible else ""


def clean_details(campaign: Campaign, details: names.Details) -> dict[str, str]:
    required = {field["name"]: field["required"] for field in campaign.extra_fields}
    if unknown := {name for name, text in details.items() if text} - required.keys():
        raise MusterError(f"This list has no field “{min(unknown)}”.", field="details")
    cleaned = {name: text for name in details if (text := clean_text(details[name], f"details.{name}"))}
    for name, needed in required.items():
        if needed and name not in cleaned:
            raise MusterError(f"Fill in “{name}”.", field=f"details.{name}")
    return cleaned
