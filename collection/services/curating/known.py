"""Names that the requester already has. Workers who send one are told so, and some can be the warm-up."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from collection.checking import rules_out_luck
from collection.matching import name_key
from collection.models import Campaign, Entity
from collection.reference import noun_headings
from collection.services.curating import combinations, curation, names
from collection.services.curating.cleaning import TypedValues, clean_text, read_values
from collection.services.locked_campaign import LockedCampaign, editing, lock_campaign
from collection.target import AttributeValue, Scheme, joined
from muster.errors import MusterError
from muster.files.layouts import ColumnsNotFoundError
from muster.files.tables import read_table
from muster.jobs.execution import Run
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.workspaces.access import Actor
from muster.workspaces.models import Role

MOST_NAMES = 100_000
MOST_QUESTIONS = 200
# Workers wait while a batch holds the campaign's lock.
BATCH = 100

Known = tuple[str, TypedValues]


def read(campaign: Campaign, path: Path) -> list[Known]:
    """The names are under a usual heading or under what is collected, such as “Film” for “a film”."""
    nouns = noun_headings(campaign.noun)
    attributes = campaign.scheme.attributes
    usual = ["value"] if len(attributes) == 1 else []
    of_values = {
        f"value {each.name}": [*filter(None, [each.field, each.name]), *usual] for each in attributes
    }
    try:
        table = read_table(
            path, {"name": ["name", "entity", "title", *nouns], **of_values}, required=["name"]
        )
        rows = islice((row.fields for row in table if row.fields["name"]), MOST_NAMES + 1)
        return [(row["name"], {each.name: row[f"value {each.name}"] for each in attributes}) for row in rows]
    except ColumnsNotFoundError:
        raise MusterError(
            f"{path.name} has no column of names. Head that column “name”.", field="file"
        ) from None


def load(actor: Actor, campaign: Campaign, known: Iterable[Known], *, qualify: bool = False) -> Job:
    """Check every name and value, then add them in the background."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    rows = [clean_row(campaign.scheme, name, texts, qualify) for name, texts in known]
    limit = MOST_QUESTIONS if qualify else MOST_NAMES
    if not 0 < len(rows) <= limit:
        raise MusterError(f"Give from 1 to {limit:,} names.", field="file")
    if qualify:
        refuse_guessable(campaign, rows)
    actor.audit(f"loaded {len(rows):,} known names into", campaign)
    arguments = {"campaign": campaign.pk, "rows": rows, "qualify": qualify}
    return enqueue(
        actor, "known-names", f"Load names into {campaign}", arguments, subject=job_subject(campaign)
    )


def refuse_guessable(campaign: Campaign, rows: Iterable[tuple[str, dict[str, str]]]) -> None:
    earlier = campaign.entities.filter(state=Entity.State.KNOWN, in_qualification=True)
    values = {
        name_key(name): pairs[0][1]
        for name, pairs in earlier.values_list("name", "combination__named_values")
    }
    values |= {name_key(name): texts[campaign.attributes[0]["name"]] for name, texts in rows}
    if not rules_out_luck(list(values.values())):
        raise MusterError(
            "Guessing could pass so short a warm-up. Add names, spread over the values: "
            "two values need seven names, and three need five.",
            field="file",
        )


def job_subject(campaign: Campaign) -> str:
    return f"known:{campaign.pk}"


def clean_row(scheme: Scheme, name: str, typed: TypedValues, qualify: bool) -> tuple[str, dict[str, str]]:
    try:
        if not (cleaned := clean_text(name, "file")):
            raise MusterError("The name is empty.")
        if qualify and not scheme.balanced:
            raise MusterError("A warm-up needs an attribute that is not open.")
        values = values_of(scheme, typed, required=qualify)
    except MusterError as error:
        raise MusterError(f"“{name[:60]}”: {error}", field="file") from None
    return cleaned, {each.name: value.name for each, value in zip(scheme.attributes, values, strict=False)}


def values_of(scheme: Scheme, typed: TypedValues, *, required: bool = False) -> list[AttributeValue]:
    """A name whose values this campaign does not collect is still loaded, without any."""
    try:
        values, _ = read_values(scheme, typed, bins_by_name=True)
    except MusterError:
        if required:
            raise
        return []
    # A long file could otherwise write in more values than an answer can afford to read.
    return values if required or all(value.id for value in values) else []


def add_all(run: Run, campaign: int, rows: Sequence[Known], qualify: bool) -> None:
    """Safe to run twice: a name that is already known is not added again."""
    for start in range(0, len(rows), BATCH):
        run.report(start / len(rows), "Matching names")
        with lock_campaign(campaign) as locked:
            # Had one of these been collected, its place would have to be reopened at once.
            if [name for name, value in rows[start : start + BATCH] if add(locked, name, value, qualify)]:
                locked.update_list()
    with editing(run.actor, campaign) as locked:
        update_qualification(locked.campaign)


def add(locked: LockedCampaign, name: str, typed: TypedValues, qualify: bool) -> bool:
    """Say whether the name displaced an entity that a worker had given."""
    values = values_of(locked.scheme, typed, required=qualify)
    combination = combinations.id_of(locked.campaign, values) if values else None
    found = names.match(locked, name, joined(values) or None, {})
    twin = found.other.root if found.other and not found.doubts else None
    if twin and twin.state == Entity.State.KNOWN:
        twin.combination_id = combination or twin.combination_id
        twin.in_qualification = qualify or twin.in_qualification
        twin.save(update_fields=["combination", "in_qualification"])
        return False
    # The requester's own names are distinct by their word, so only a worker's entity is worth a review.
    doubts = {other: reason for other, reason in found.doubts.items() if other.state in Entity.ACCEPTED}
    entity = names.store(
        locked,
        replace(found, repeat=False, doubts=doubts),
        Entity.State.KNOWN,
        combination_id=combination,
        in_qualification=qualify,
    )
    if twin and twin.state in Entity.ACCEPTED:
        curation.merge_spellings(locked, twin, entity)
        return True
    return False


def clear(actor: Actor, campaign: Campaign) -> None:
    """Forget every loaded name. What workers had sent under those names stands on its own again."""
    with editing(actor, campaign.pk) as locked:
        loaded = locked.campaign.entities.filter(state=Entity.State.KNOWN)
        sent = list(
            locked.campaign.entities.filter(merged_into__in=loaded, worker__isnull=False).order_by("pk")
        )
        # Answers may point at them, so they stay, out of the way.
        loaded.update(state=Entity.State.WITHDRAWN, in_qualification=False)
        for spelling in sent:
            curation.detach_spelling(locked, spelling)
        update_qualification(locked.campaign)
        actor.audit("removed the known names of", campaign)


def end_qualification(actor: Actor, campaign: Campaign) -> None:
    with editing(actor, campaign.pk) as locked:
        locked.campaign.entities.filter(in_qualification=True).update(in_qualification=False)
        update_qualification(locked.campaign)
        actor.audit("removed the warm-up of", campaign)


def update_qualification(campaign: Campaign) -> None:
    campaign.has_qualification = campaign.entities.filter(
        state=Entity.State.KNOWN, in_qualification=True
    ).exists()
    campaign.save(update_fields=["has_qualification"])
