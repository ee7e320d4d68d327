"""Attaching, changing and removing a campaign's reference list. `reference_loading` has the jobs."""

import secrets
import shutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db.models import QuerySet

from collection.models import Campaign, Entity, Guess, ReferenceList
from collection.reference import GraphEntries, TableEntries
from collection.services.curating import reference_rows
from collection.services.locked_campaign import lock_campaign
from muster.errors import MusterError, require
from muster.jobs.services import enqueue, stop
from muster.text import storable, storable_json
from muster.workspaces.access import Actor
from muster.workspaces.models import Role, Workspace
from recruit.models import StoredGraph
from recruit.services.graphs.senses import open_graph
from recruit.services.pools import uploads

LOAD = "reference-list"
PURGE = "purge-reference-lists"
ROWS_CHECKED_AT_ONCE = 200
ROWS_SAMPLED = 200
EXAMPLES = 3


def folder(workspace_id: int) -> Path:
    """Where uploads wait until they are loaded."""
    return Path(settings.MUSTER_HOME, "references", str(workspace_id))


def table_entries(campaign: Campaign, path: Path, chosen: Mapping[str, str], **options: Any) -> TableEntries:
    return TableEntries(
        path, campaign.noun, [*campaign.input_labels, *campaign.detail_labels], chosen, **options
    )


def attach_table(
    actor: Actor, campaign: Campaign, file: "File[bytes]", other_names: str, chosen: Mapping[str, str]
) -> ReferenceList:
    """Check the start of the table, and load it in the background. `chosen` may name its main columns."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    stored, chosen = uploads.store([file], field="file", command=""), storable_json(dict(chosen))
    upload = folder(campaign.workspace_id) / secrets.token_hex(8)
    try:
        path = next(stored.iterdir())
        if not list(islice(table_entries(campaign, path, chosen), ROWS_CHECKED_AT_ONCE)):
            raise MusterError(f"{path.name} has no names.")
        upload.mkdir(parents=True)
        shutil.move(path, upload / path.name)
        source = {"upload": upload.name, "file": path.name, "chosen": chosen}
        return _attach(actor, campaign, path.name, source, other_names)
    except MusterError as error:
        shutil.rmtree(upload, ignore_errors=True)
        raise MusterError(str(error), field=error.field or "file") from None
    finally:
        uploads.remove(stored.name)


def attach_graph(
    actor: Actor, campaign: Campaign, graph: StoredGraph | None, other_names: str, under: str = ""
) -> ReferenceList:
    """Copy a graph, or with None WordNet, in the background. `under` is a concept's name or key."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    under = " ".join(storable(under).split())
    require(len(under) <= 150, "under", "A concept's name has 150 characters at most.")
    GraphEntries(open_graph(actor, graph), under, [])  # It refuses a concept with nothing under it.
    name = (graph.name if graph else "WordNet") + (f", under “{under}”" if under else "")
    return _attach(actor, campaign, name, {"graph": graph and graph.pk, "under": under}, other_names)


def _attach(
    actor: Actor, campaign: Campaign, name: str, source: dict[str, Any], other_names: str
) -> ReferenceList:
    """The list in use goes on serving until this one has been loaded whole."""
    _check_other_names(other_names)
    with lock_campaign(campaign.pk) as locked:
        discard(actor, locked.campaign.reference_lists.filter(row_count=0))
        reference = locked.campaign.reference_lists.create(
            workspace_id=campaign.workspace_id, name=name, source=source, other_names=other_names
        )
        _queue_load(actor, reference, f"Load the reference list of {campaign}")
        actor.audit("attached the reference list", f"{name}, to {campaign}")
    return reference


def _check_other_names(other_names: str) -> None:
    is_known = other_names in ReferenceList.OtherNames.values
    require(is_known, "other_names", "Other names are either reviewed or refused.")


def _queue_load(actor: Actor, reference: ReferenceList, title: str) -> None:
    subject = f"reference:{reference.campaign_id}"
    reference.job = enqueue(actor, LOAD, title, {"list": reference.pk}, subject=subject)
    reference.save(update_fields=["job"])


def change(actor: Actor, campaign: Campaign, other_names: str | None, columns: Mapping[str, str]) -> None:
    """Set what becomes of other names, and which column fills in what. With "", workers are asked."""
    with lock_campaign(campaign.pk) as locked:
        actor.require(Role.EDITOR, locked.campaign.workspace_id)
        if not (reference := locked.campaign.reference_list):
            raise MusterError("This campaign has no reference list.")
        reference.other_names = other_names or reference.other_names
        _check_other_names(reference.other_names)
        for label, heading in columns.items():
            require(
                label in locked.campaign.input_labels, "columns", f"No attribute or field is “{label[:100]}”."
            )
            require(heading in ("", *reference.headings), "columns", f"No column is “{heading[:100]}”.")
        before = reference.columns
        reference.columns = {label: heading for label, heading in {**before, **columns}.items() if heading}
        reference.save(update_fields=["other_names", "columns"])
        if reference.columns != before:
            _queue_load(actor, reference, f"Apply the reference list of {campaign}")
        actor.audit("changed the reference list of", campaign)


def remove(actor: Actor, campaign: Campaign) -> None:
    """Entities keep their names, values and places, and lose their ids."""
    with lock_campaign(campaign.pk) as locked:
        actor.require(Role.EDITOR, locked.campaign.workspace_id)
        put_in_use(locked.campaign, None)
        discard(actor, locked.campaign.reference_lists.all())
        actor.audit("removed the reference list of", campaign)


def put_in_use(campaign: Campaign, reference: ReferenceList | None) -> None:
    """No id outlasts its list. Each entity's `listing` does, so that it can find its row in the next one."""
    campaign.reference_list = reference
    campaign.save(update_fields=["reference_list"])
    Campaign.objects.filter(trial_of=campaign).update(reference_list=reference)
    with_trial = [campaign.pk, *Campaign.objects.filter(trial_of=campaign).values_list("pk", flat=True)]
    linked = Entity.objects.filter(campaign__in=with_trial, reference_id__isnull=False)
    linked.update(reference_id=None, values_from_reference=False)
    Guess.objects.filter(worker__campaign__in=with_trial).delete()


def discard(actor: Actor, lists: QuerySet[ReferenceList]) -> None:
    """Hand the lists to a job, since deleting a million rows at once would hold up every answer."""
    for reference in lists.select_related("job"):
        if reference.job:
            stop(reference.job)
    if lists.update(campaign=None):
        enqueue(actor, PURGE, "Delete discarded reference lists", {}, visible=False)


def follow_renaming(campaign: Campaign, attributes: Sequence[Mapping[str, Any]]) -> None:
    """Keep the column of an attribute that is about to get a new name."""
    old, new = ([each["name"] for each in names] for names in (campaign.attributes, attributes))
    if (reference := campaign.reference_list) and len(old) == len(new):
        renamed = {was: now for was, now in zip(old, new, strict=True) if was not in new and now not in old}
        reference.columns = {renamed.get(label, label): text for label, text in reference.columns.items()}
        reference.save(update_fields=["columns"])


def on_workspace_purge(workspace: Workspace, **signal: object) -> None:
    shutil.rmtree(folder(workspace.pk), ignore_errors=True)


@dataclass(frozen=True)
class ColumnFit:
    """How a sample of the rows reads for one attribute or field. The shares run from 0 to 1."""

    label: str
    heading: str
    filled: float = 0
    refused: float = 0
    refused_examples: Iterable[str] = ()


def column_fits(campaign: Campaign, reference: ReferenceList) -> list[ColumnFit]:
    numbers = range(1, reference.row_count + 1, -(-reference.row_count // ROWS_SAMPLED))
    things = reference_rows.things_of(reference, reference.rows.filter(number__in=numbers))
    sample = [reference_rows.facts_of(campaign, reference, thing) for thing in things]
    fits = []
    for label in campaign.input_labels:
        heading = reference.columns.get(label, "")
        filled = sum(bool(facts.readings.get(label)) or label in facts.fields for facts in sample)
        refused = Counter(facts.thing.cells[heading] for facts in sample if facts.readings.get(label) == [])
        examples = [cell for cell, _ in refused.most_common(EXAMPLES)]
        fits.append(ColumnFit(label, heading, filled / len(sample), refused.total() / len(sample), examples))
    return fits
