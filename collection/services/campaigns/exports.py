"""A campaign's data as tables: a header, and rows that are read as they are sent."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import orjson
from django.db.models import F, Q

from collection.models import Campaign, Entity, Payout, Worker
from collection.models.holds import refuse_if_held
from collection.services.campaigns import monitoring
from collection.services.curating import confirmation, names
from collection.services.workers.workers import listed_as, listed_in
from muster.errors import MusterError
from muster.files.exports import write_csv
from muster.web.addresses import site_url
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.models import Person
from recruit.services.people import by_address, people

ExportedTable = tuple[Sequence[str], Iterable[Sequence[object]]]
NOBODY = ("", "")
PERSONAL_FIELDS = (
    *("origin", "name", "contact", "prolific_id"),
    *("state", "chosen_for", "suspicion", "earned", "paid", "seen_at"),
)


def worker_labels(campaign: Campaign) -> dict[int, tuple[str, str]]:
    """Each worker's name, and the pseudonym that joins the tables to each other."""
    return {
        worker.pk: (str(worker), worker.pseudonym) for worker in campaign.workers.select_related("person")
    }


def value_headings(campaign: Campaign, ours: Collection[str]) -> list[str]:
    """A column for each attribute, renamed where it would collide with one of ours. A lone one is "value"."""
    names = [attribute["name"] for attribute in campaign.attributes]
    return (
        [f"{name} (attribute)" if name.casefold() in ours else name for name in names]
        if names[1:]
        else ["value"]
    )


def headings(campaign: Campaign, after: Sequence[str]) -> list[str]:
    """The name, the attributes and the fields, and then these columns."""
    before = ["name", *value_headings(campaign, {"name", *after})]
    taken = {heading.casefold() for heading in (*before, *after)}
    fields = [f"{label} (field)" if label.casefold() in taken else label for label in campaign.detail_labels]
    return [*before, *fields, *after]


def cell_maker(campaign: Campaign) -> Callable[[int | None, Mapping[str, str]], list[str | None]]:
    """From a combination's id and the details, to the cells for the attributes and the fields."""
    names = {each.pk: [name for _, name in each.named_values] for each in campaign.combinations.all()}
    labels = campaign.detail_labels
    none = [None] * len(campaign.attributes)
    return lambda pk, details: [*names.get(pk or 0, none), *(details.get(label, "") for label in labels)]


def entities(campaign: Campaign, states: Sequence[str] = (Entity.State.COLLECTED,)) -> ExportedTable:
    workers, cells = worker_labels(campaign), cell_maker(campaign)
    rows = campaign.entities.filter(state__in=states).order_by("combination__position", "pk")
    columns = ["worker", "state", "mentions", "times_checked", "created_at", "pk"]
    found = rows.values_list("name", "combination", "details", "reference_id", *columns)
    after = ["state", "mentions", "checks", "named_at", "id", "named_by", "worker", "confirmed"]
    after += ["reference_id"] if campaign.reference_list_id else []
    confirmed = confirmation.confirmations(campaign)
    return headings(campaign, after), (
        [name, *cells(combination, details), *rest, pk, *workers.get(worker, NOBODY), confirmed[pk].value]
        + ([reference_id or ""] if campaign.reference_list_id else [])
        for name, combination, details, reference_id, worker, *rest, pk in found.iterator()
    )


def answers(campaign: Campaign) -> ExportedTable:
    workers, cells, root = worker_labels(campaign), cell_maker(campaign), names.root_ids(campaign)
    scheme = campaign.scheme

    @cache
    def asked_for(*menu: str) -> str:
        return " / ".join("; ".join(each) for each in scheme.names_on(menu))

    def row(answer: Any) -> list[object]:
        sent = [answer.outcome, answer.credit, answer.created_at, asked_for(*answer.task__values or ())]
        entity, worker = root.get(answer.entity, answer.entity), workers.get(answer.worker, NOBODY)
        return [answer.name, *cells(answer.combination, answer.details), *sent, entity, *worker]

    columns = ["name", "combination", "details", "task__values", "worker", "entity", "outcome", "credit"]
    found = campaign.answers.order_by("pk").values_list(*columns, "created_at", named=True)
    after = ["outcome", "credit", "sent_at", "asked_for", "entity_id", "named_by", "worker"]
    return headings(campaign, after), map(row, found.iterator())


def log(campaign: Campaign) -> ExportedTable:
    """The form that `muster replay` reads: each answer under its entity's current name and values."""
    current = names.current_names_and_values(campaign)
    cells = cell_maker(campaign)
    width = len(campaign.attributes)
    given = campaign.answers.order_by("pk").values_list(
        "worker__pseudonym", "entity", "combination", "created_at"
    )
    return ["worker", "entity", *value_headings(campaign, {"worker", "entity", "time"}), "time"], (
        (worker, current[entity][0], *cells(current[entity][1] or as_typed, {})[:width], time)
        for worker, entity, as_typed, time in given.iterator()
        if entity in current
    )


def workers(campaign: Campaign) -> ExportedTable:
    header = ["name", "worker", "source", "author_id", "origin", "simulated", "chosen_for", "state"]
    header += ["contributed", "earned", "paid", "last_seen", "added"]

    def row(worker: Worker) -> list[object]:
        identity = (worker.person.source, worker.person.author_id) if worker.person else NOBODY
        part = [worker.origin, worker.simulated, worker.chosen_for, worker.state]
        totals = [worker.contributed, worker.earned, worker.paid, worker.seen_at, worker.added]
        return [str(worker), worker.pseudonym, *identity, *part, *totals]

    found = monitoring.with_added(campaign.workers.select_related("person")).order_by("pk")
    return header, map(row, found.iterator())


def links(campaign: Campaign) -> ExportedTable:
    """For requesters who write to people themselves."""
    invited = campaign.workers.filter(Q(person__isnull=False) | ~Q(mailbox=""), state=Worker.State.ACTIVE)
    return ["name", "email", "handle", "profile", "chosen_for", "link", "opt_out_link"], (
        [*payee(w), w.chosen_for, w.link, site_url(w.stop_path)]
        for w in invited.select_related("person").order_by("pk").iterator()
    )


def ledger(campaign: Campaign) -> ExportedTable:
    entries = campaign.ledger.order_by("pk").values_list("at", "worker__pseudonym", "amount", "reason")
    return ["at", "worker", "amount", "reason", "currency"], (
        (*row, campaign.currency) for row in entries.iterator()
    )


TABLES: dict[str, Callable[[Campaign], ExportedTable]] = {
    "entities": entities,
    "all-entities": lambda campaign: entities(campaign, [*Entity.STANDING, *Entity.REMOVED]),
    "answers": answers,
    "workers": workers,
    "log": log,
    "ledger": ledger,
    "links": links,
}


def export(actor: Actor, campaign: Campaign, table: str) -> ExportedTable:
    # A link lets its holder answer, which a viewer may not.
    actor.require(Role.EDITOR if table == "links" else Role.VIEWER, campaign.workspace_id)
    actor.audit(f"exported the {table.replace('-', ' ')} of", campaign)
    return TABLES[table](campaign)


def payout_file(actor: Actor, payout: Payout) -> Iterable[bytes]:
    actor.require(Role.EDITOR, payout.campaign.workspace_id)
    refuse_if_held(payout.campaign.workspace_id)
    actor.audit(f"downloaded payout {payout.pk} of", payout.campaign)
    payments = payout.payments.select_related("worker__person").order_by("pk")
    if payout.kind == Payout.Kind.PROLIFIC:
        # Prolific's bulk bonus box takes bare lines, and the ids are letters and digits alone.
        # An erased worker has no id left, and a line without one would spoil the whole file.
        payable = payments.exclude(worker__prolific_id="")
        return [f"{each.worker.prolific_id},{each.amount}\n".encode() for each in payable]
    currency = payout.campaign.currency
    rows = ([*payee(each.worker), each.worker.pseudonym, each.amount, currency] for each in payments)
    return write_csv(["name", "email", "handle", "profile", "worker", "amount", "currency"], rows)


def payee(worker: Worker) -> list[str]:
    person = worker.person
    return (
        [str(worker), person.email, person.handle, person.url]
        if person
        else [str(worker), worker.contact, "", ""]
    )


def on_person_export(person: Person, **signal: object) -> dict[str, object]:
    """All that the campaigns hold about somebody, except their secret links."""
    theirs = [*person.workers.select_related("campaign"), *listed_as(person)]
    return {"campaigns": list(map(worker_record, theirs))}


def personal_data(actor: Actor, worker: Worker) -> Iterable[bytes]:
    """Return, as JSON, all that the workspace holds about a worker from outside the pools."""
    workspace_id = worker.campaign.workspace_id
    actor.require(Role.EDITOR, workspace_id)
    if worker.person_id:
        raise MusterError("This worker is from a pool. Export their data on their own page there.")
    theirs, pools = [worker], dict[str, object]()
    if worker.mailbox:
        theirs = list(listed_in(workspace_id).filter(mailbox=worker.mailbox))
        for person in by_address.rows_at(workspace_id, worker.contact, worker.name):
            exported = orjson.loads(b"".join(people.export(actor, person)))
            pools |= {row["pseudonym"]: row for row in exported["pools"]}
    actor.audit("exported everything about", f"{worker.alias}, in {worker.campaign}")
    document = {"campaigns": list(map(worker_record, theirs)), "pools": list(pools.values())}
    return [orjson.dumps(document, default=str, option=orjson.OPT_INDENT_2)]


def worker_record(worker: Worker) -> dict[str, object]:
    names = worker.campaign.scheme.labels
    tasks = worker.tasks.values("values", "entity__name", "verdict", "state", "created_at")
    return {
        "campaign": worker.campaign.title,
        **{name: getattr(worker, name) for name in PERSONAL_FIELDS},
        "affinities": with_value_names(worker.affinities, names),
        "tally": {
            key: part if key == "menus" else with_value_names(part, names)
            for key, part in worker.tally.items()
        },
        "consents": list(worker.consents.values("text", "at")),
        "messages": list(worker.messages.values("batch__channel", "reminder", "state", "tried_at")),
        "tasks": [{**task, "values": with_value_names(task["values"], names)} for task in tasks],
        "answers": list(
            worker.answers.values(
                "name", "details", "outcome", "created_at", value__name=F("combination__name")
            )
        ),
        "ledger": list(worker.ledger.values("amount", "reason", "at")),
    }


def with_value_names(stored: object, names: Mapping[str, str]) -> object:
    """Put names in place of the value ids that are a dictionary's keys or a list's items."""
    if isinstance(stored, dict):
        return {names[value]: number for value, number in stored.items() if value in names}
    if isinstance(stored, list):
        return [with_value_names(each, names) for each in stored]
    return names.get(stored, stored) if isinstance(stored, str) else stored
