"""A campaign's data as tables: a header, and rows that are read as they are sent."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import orjson
from django.db.models import Q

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

Table = tuple[Sequence[str], Iterable[Sequence[object]]]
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


def headings(campaign: Campaign, before: Sequence[str], after: Sequence[str]) -> list[str]:
    """The extra fields go in the middle, renamed where they would collide with a column of ours."""
    ours = {*before, *after}
    extra = [field["name"] for field in campaign.extra_fields]
    return [*before, *(f"{name} (field)" if name.casefold() in ours else name for name in extra), *after]


def field_cells(campaign: Campaign, details: Mapping[str, str]) -> list[str]:
    return [details.get(field["name"], "") for field in campaign.extra_fields]


def entities(campaign: Campaign, states: Sequence[str] = (Entity.State.COLLECTED,)) -> Table:
    workers = worker_labels(campaign)
    rows = campaign.entities.filter(state__in=states).order_by("value__position", "pk")
    columns = ["worker", "state", "mentions", "times_checked", "created_at", "pk"]
    found = rows.values_list("name", "value__name", "details", *columns)
    after = ["state", "mentions", "checks", "named_at", "id", "named_by", "worker", "confirmed"]
    confirmed = confirmation.confirmations(campaign)
    return headings(campaign, ["name", "value"], after), (
        [
            name,
            value,
            *field_cells(campaign, details),
            *rest,
            pk,
            *workers.get(worker, NOBODY),
            confirmed[pk].value,
        ]
        for name, value, details, worker, *rest, pk in found.iterator()
    )


def answers(campaign: Campaign) -> Table:
    workers, root = worker_labels(campaign), names.root_ids(campaign)
    columns = ["worker", "entity", "outcome", "credit", "created_at"]
    found = campaign.answers.order_by("pk").values_list(
        "name", "value__name", "details", "task__values", *columns
    )
    after = ["outcome", "credit", "sent_at", "asked_for", "entity_id", "named_by", "worker"]
    return headings(campaign, ["name", "value"], after), (
        [
            name,
            value,
            *field_cells(campaign, details),
            *rest,
            "; ".join(campaign.value_names[each] for each in asked or ()),
            root.get(entity, entity),
            *workers.get(worker, NOBODY),
        ]
        for name, value, details, asked, worker, entity, *rest in found.iterator()
    )


def log(campaign: Campaign) -> Table:
    """The form that `muster replay` reads: each answer under its entity's current name and value."""
    current = names.current_names_and_values(campaign)
    given = campaign.answers.order_by("pk").values_list("worker__pseudonym", "entity", "value", "created_at")
    return ["worker", "entity", "value", "time"], (
        (worker, current[entity][0], campaign.value_names[str(current[entity][1] or typed_value)], time)
        for worker, entity, typed_value, time in given.iterator()
        if entity in current
    )


def workers(campaign: Campaign) -> Table:
    header = ["name", "worker", "source", "author_id", "origin", "simulated", "chosen_for", "state"]
    return [*header, "contributed", "earned", "paid", "last_seen", "added"], (
        [
            *(
                str(w),
                w.pseudonym,
                w.person.source if w.person else "",
                w.person.author_id if w.person else "",
            ),
            *(w.origin, w.simulated, w.chosen_for, w.state, w.contributed, w.earned, w.paid, w.seen_at),
            w.added,
        ]
        for w in monitoring.with_added(campaign.workers.select_related("person")).order_by("pk").iterator()
    )


def links(campaign: Campaign) -> Table:
    """For requesters who write to people themselves."""
    invited = campaign.workers.filter(Q(person__isnull=False) | ~Q(mailbox=""), state=Worker.State.ACTIVE)
    return ["name", "email", "handle", "profile", "chosen_for", "link", "opt_out_link"], (
        [*payee(w), w.chosen_for, w.link, site_url(w.stop_path)]
        for w in invited.select_related("person").order_by("pk").iterator()
    )


def ledger(campaign: Campaign) -> Table:
    entries = campaign.ledger.order_by("pk").values_list("at", "worker__pseudonym", "amount", "reason")
    return ["at", "worker", "amount", "reason", "currency"], (
        (*row, campaign.currency) for row in entries.iterator()
    )


TABLES: dict[str, Callable[[Campaign], Table]] = {
    "entities": entities,
    "all-entities": lambda campaign: entities(campaign, [*Entity.STANDING, *Entity.REMOVED]),
    "answers": answers,
    "workers": workers,
    "log": log,
    "ledger": ledger,
    "links": links,
}


def export(actor: Actor, campaign: Campaign, table: str) -> Table:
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
        for person in by_address.rows_at(workspace_id, worker.contact, worker.name)[0]:
            exported = orjson.loads(b"".join(people.export(actor, person)))
            pools |= {row["pseudonym"]: row for row in exported["pools"]}
    actor.audit("exported everything about", f"{worker.alias}, in {worker.campaign}")
    document = {"campaigns": list(map(worker_record, theirs)), "pools": list(pools.values())}
    return [orjson.dumps(document, default=str, option=orjson.OPT_INDENT_2)]


def worker_record(worker: Worker) -> dict[str, object]:
    names = worker.campaign.value_names
    tasks = worker.tasks.values("values", "entity__name", "verdict", "state", "created_at")
    return {
        "campaign": worker.campaign.title,
        **{name: getattr(worker, name) for name in PERSONAL_FIELDS},
        "affinities": with_value_names(worker.affinities, names),
        "tally": {key: with_value_names(part, names) for key, part in worker.tally.items()},
        "consents": list(worker.consents.values("text", "at")),
        "messages": list(worker.messages.values("batch__channel", "reminder", "state", "tried_at")),
        "tasks": [{**task, "values": with_value_names(task["values"], names)} for task in tasks],
        "answers": list(worker.answers.values("name", "value__name", "details", "outcome", "created_at")),
        "ledger": list(worker.ledger.values("amount", "reason", "at")),
    }


def with_value_names(stored: object, names: Mapping[str, str]) -> object:
    """Put names in place of the value ids that are a dictionary's keys or a list's items."""
    if isinstance(stored, dict):
        return {names[value]: number for value, number in stored.items() if value in names}
    if isinstance(stored, list):
        return [names.get(each, each) if isinstance(each, str) else each for each in stored]
    return stored
