"""The jobs that load reference lists and delete discarded ones. Both write in short transactions."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from collection.models import Campaign, ReferenceList, ReferenceName, ReferenceRow
from collection.reference import Entry, GraphEntries, TableEntries, readings_of
from collection.services.campaigns import references
from collection.services.curating import reference_links
from collection.services.locked_campaign import lock_campaign
from collection.services.working import trust
from muster.errors import MusterError
from muster.files.headers import position_of
from muster.jobs.execution import Run
from muster.text import storable_json
from recruit.services import bulk
from recruit.services.graphs.senses import open_graph

BATCH = 2000
WORKERS_A_BATCH = 20


def load(run: Run) -> None:
    """Safe to run twice: rows that are already stored are passed over, and linking starts again."""
    reference = ReferenceList.objects.filter(pk=run.job.arguments["list"]).first()
    if reference is None or (campaign := reference.campaign) is None:
        return
    if not reference.row_count:
        with bulk.less_garbage_collection():
            store_entries(run, campaign, reference, entries_of(run, campaign, reference))
        with lock_campaign(campaign.pk) as locked:
            run.update()  # Discarding the list stops its job, under the same lock.
            reference.save(update_fields=["headings", "columns", "row_count", "notes"])
            references.put_in_use(locked.campaign, reference)
            references.discard(run.actor, campaign.reference_lists.exclude(pk=reference.pk))
    delete_upload(reference)
    reference_links.link_all(run, campaign.pk)
    assess_workers(run, campaign)


def entries_of(run: Run, campaign: Campaign, reference: ReferenceList) -> TableEntries | GraphEntries:
    source = reference.source
    if "upload" in source:
        path = references.folder(reference.workspace_id) / source["upload"] / source["file"]
        if not path.exists():
            raise MusterError("The uploaded file is no longer here. Attach it again.")
        return references.table_entries(
            campaign, path, source["chosen"], on_progress=lambda share: run.report(share, "Reading rows")
        )
    graph = reference.workspace.graphs.filter(pk=source["graph"]).first()
    if source["graph"] and graph is None:
        raise MusterError("That graph has been deleted.")
    return GraphEntries(open_graph(run.actor, graph), source["under"], campaign.scheme.attributes)


def store_entries(
    run: Run, campaign: Campaign, reference: ReferenceList, entries: TableEntries | GraphEntries
) -> None:
    """Store the rows, and describe them in `reference`, which the caller saves."""
    usable: set[str] = set()
    for batch in batches(entries):
        numbered = enumerate(batch, reference.row_count + 1)
        rows = [(reference.pk, each.identifier, n, each.name, "\t".join(each.cells)) for n, each in numbered]
        keys = sorted((reference.pk, key, each.identifier) for each in batch for key in each.keys)
        reference.columns = usual_columns(campaign, entries.headings)
        usable |= usable_attributes(campaign, reference, entries.headings, batch, usable)
        with run.transaction():
            bulk.insert(ReferenceRow, ["reference_list_id", "identifier", "number", "name", "cells"], rows)
            bulk.insert(ReferenceName, ["reference_list_id", "key", "identifier"], keys)
        reference.row_count += len(batch)
    if not reference.row_count:
        raise MusterError("There is nothing in that list.")
    reference.headings, reference.notes = entries.headings, storable_json(entries.notes)
    # A column in which nothing fits, such as one of codes, would have every name refused.
    for attribute in campaign.scheme.attributes:
        if attribute.name not in usable and (heading := reference.columns.pop(attribute.name, "")):
            reference.notes.append(f"No row gives any of this campaign's values under “{heading}”.")


def batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    remaining = iter(entries)
    while batch := list(islice(remaining, BATCH)):
        yield batch


def usual_columns(campaign: Campaign, headings: Sequence[str]) -> dict[str, str]:
    """For each attribute and field, the column that the last list used or else the one named after it."""
    names = {label: [label] for label in campaign.input_labels}
    names |= {each.name: [*filter(None, [each.field]), each.name] for each in campaign.scheme.attributes}
    earlier = campaign.reference_list.columns if campaign.reference_list else {}
    columns = {}
    for label, usual in names.items():
        spellings = (spelling for name in usual for spelling in (name, f"{name}s", f"{name[:-1]}ies"))
        places = (position_of(name, headings) for name in (*filter(None, [earlier.get(label)]), *spellings))
        if (place := next((each for each in places if each is not None), None)) is not None:
            columns[label] = headings[place]
    return columns


def usable_attributes(
    campaign: Campaign, reference: ReferenceList, headings: list[str], batch: list[Entry], known: set[str]
) -> set[str]:
    """The attributes, other than the `known` ones, of which some entry gives a value that is collected."""
    usable = set()
    for attribute in campaign.scheme.attributes:
        if attribute.name not in known and (heading := reference.columns.get(attribute.name)):
            at = headings.index(heading)
            cells = {cell for entry in batch for cell in entry.cells[at : at + 1]}
            if any(readings_of(attribute, cell) for cell in cells):
                usable.add(attribute.name)
    return usable


def assess_workers(run: Run, campaign: Campaign) -> None:
    """Let the names that are now confirmed count for their workers."""
    ids = list(campaign.workers.filter(contributed__gt=0).values_list("pk", flat=True))
    for batch in bulk.paced_slices(ids if campaign.check_share else [], WORKERS_A_BATCH):
        with lock_campaign(campaign.pk) as locked:
            run.update()
            for worker in locked.campaign.workers.filter(pk__in=batch):
                trust.assess(locked.campaign, worker)


def delete_upload(reference: ReferenceList) -> None:
    if upload := reference.source.get("upload"):
        shutil.rmtree(references.folder(reference.workspace_id) / upload, ignore_errors=True)


def purge(run: Run) -> None:
    for reference in run.job.workspace.reference_lists.filter(campaign=None):
        delete_upload(reference)
        for rows in (ReferenceName.objects, ReferenceRow.objects):
            ids = list(rows.filter(reference_list=reference).values_list("pk", flat=True))
            for batch in bulk.paced_slices(sorted(ids), BATCH):
                with run.transaction():
                    rows.filter(pk__in=batch).delete()
        ReferenceList.objects.filter(pk=reference.pk).delete()
