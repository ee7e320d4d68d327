"""Adding and deleting a workspace's graphs, and choosing a pool's."""

import secrets
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db.models import QuerySet

from muster.errors import MusterError
from muster.files.layouts import Layout, TableChoices, without_rows
from muster.files.streams import open_file
from muster.files.text import check_encoding
from muster.jobs.execution import Run
from muster.jobs.models import Job
from muster.jobs.services import enqueue, stop
from muster.locking import locked
from muster.text import storable, storable_json
from muster.workspaces.access import Actor
from muster.workspaces.models import Role, Workspace
from recruit.graph import Graph
from recruit.graph.providers import GraphReading, preview_table, read_concepts, recognise
from recruit.graph.providers.table_rows import COLUMNS
from recruit.models import Pool, StoredGraph
from recruit.services.graphs import graph_files
from recruit.services.locks import lock_all_pools
from recruit.services.pools import pools, uploads
from recruit.services.pools.linkers import WORDNET, graph_folder
from recruit.services.pools.schedule import BUILD_GRAPH

LONGEST_NAME = pools.LONGEST_NAME
READING_SHARE = 0.7


def graphs_of(actor: Actor) -> QuerySet[StoredGraph]:
    return actor.workspace.graphs.select_related("job")


def usable_by(pool: Pool) -> QuerySet[StoredGraph]:
    return StoredGraph.objects.filter(workspace=pool.workspace_id, language=pool.language, ready=True)


def find(actor: Actor, name: str) -> StoredGraph:
    if graph := graphs_of(actor).filter(name=pools.clean_name(storable(name), "graph")).first():
        return graph
    known = ", ".join([WORDNET, *graphs_of(actor).values_list("name", flat=True)[:20]])
    raise MusterError(f"There is no graph “{name}”. There is: {known}.", field="graphs")


def add_file(
    actor: Actor, path: Path | str, name: str = "", language: str = "", choices: TableChoices | None = None
) -> StoredGraph:
    """Queue the building of a graph from a file on the server. Never pass a path from a request."""
    actor.require(Role.EDITOR)
    path = Path(path).absolute()
    return _add(actor, path, _unsaved_graph(path, name, language, choices, preview=False), uploaded=False)


def add_upload(
    actor: Actor,
    file: "File[bytes]",
    name: str = "",
    language: str = "",
    choices: TableChoices | None = None,
    *,
    preview: bool = False,
) -> StoredGraph:
    """With `preview`, a table is paused until `confirm` is called."""
    actor.require(Role.EDITOR)
    folder = uploads.store([file], field="file", command="graph add")
    try:
        path = next(folder.iterdir())
        graph = _unsaved_graph(path, name, language, choices, preview=preview)
        return _add(actor, path, graph, uploaded=True)
    finally:
        uploads.remove(folder.name)


def preview_file(path: Path | str, choices: TableChoices) -> list[Layout]:
    """How the file would be read, if it is a table."""
    check_encoding(choices.encoding)
    if unknown := sorted(choices.columns.keys() - COLUMNS.keys()):
        raise MusterError(f"There is no field “{unknown[0]}”. Choose from {', '.join(COLUMNS)}.")
    with open_file(path) as file:
        layout = preview_table(file, choices)
    return [storable_json(layout)] if layout else []


def confirm(actor: Actor, graph: StoredGraph, choices: TableChoices, *, preview: bool = False) -> None:
    """Build a paused graph with these choices or, with `preview`, only show its table again."""
    actor.require(Role.EDITOR, graph.workspace_id)
    tables = preview_file(graph_folder(graph.source), choices) if graph.state == "paused" else []
    with locked(Workspace, graph.workspace_id):
        graph.refresh_from_db()
        if graph.state != "paused":
            raise MusterError("That graph is no longer waiting to be confirmed.")
        graph.choices, graph.tables = asdict(choices), tables or graph.tables
        graph.save()
        if not preview:
            _queue_build(actor, graph)


def _unsaved_graph(
    path: Path, name: str, language: str, choices: TableChoices | None, preview: bool
) -> StoredGraph:
    choices = choices or TableChoices()
    try:
        with open_file(path) as file:
            kind = recognise(file)
        tables = preview_file(path, choices) if preview or choices != TableChoices() else []
    except MusterError as error:
        raise MusterError(str(error), field="file") from None
    name = pools.clean_name(storable(name or path.name.partition(".")[0][:LONGEST_NAME]), "graph")
    language = language or pools.DEFAULT_LANGUAGE
    pools.check_linking(language)
    shown = tables if preview else []
    return StoredGraph(name=name, language=language, kind=kind, choices=asdict(choices), tables=shown)


def _add(actor: Actor, path: Path, graph: StoredGraph, uploaded: bool) -> StoredGraph:
    with locked(Workspace, actor.workspace.pk):
        namesake = graphs_of(actor).filter(name=graph.name).first()
        if graph.name.casefold() == WORDNET or (namesake and namesake.state in ("ready", "building")):
            raise MusterError(f"There is already a graph named “{graph.name}”.", field="name")
        if namesake:
            namesake.delete()
        graph.workspace, graph.folder = actor.workspace, f"{actor.workspace.pk}/{secrets.token_hex(8)}"
        graph.source = f"{graph.folder}-upload/{path.name}" if uploaded else str(path)
        graph.save()
        if graph.state != "paused":
            _queue_build(actor, graph)
        if uploaded:
            graph_folder(graph.source).parent.mkdir(parents=True)
            shutil.move(path, graph_folder(graph.source))
        actor.audit("added the graph", graph)
    return graph


def _queue_build(actor: Actor, graph: StoredGraph) -> None:
    graph.job = enqueue(actor, BUILD_GRAPH, f"Build the graph {graph}", {"graph": graph.pk})
    graph.tables = []
    graph.save(update_fields=["job", "tables"])


def run_build(run: Run) -> dict[str, Any]:
    graph_row = StoredGraph.objects.filter(pk=run.job.arguments["graph"])
    if (graph := graph_row.first()) is None:
        raise MusterError("This graph has been deleted. Add its file again.")
    try:
        if graph.source:
            reading = GraphReading(lambda fraction: run.report(READING_SHARE * fraction, "Reading concepts"))
            reading.choices = TableChoices(**graph.choices)
            with open_file(graph_folder(graph.source)) as file:
                concepts = read_concepts(file, graph.language, reading)
            run.update(progress=READING_SHARE, activity=f"Compiling {len(concepts):,} concepts")
            compiled = Graph.build(concepts, graph.language)
            run.update()
            compiled.save(graph_folder(graph.folder))
            tables = storable_json(list(map(without_rows, reading.layouts)))
            with run.transaction():
                graph_row.update(
                    ready=True, source="", concept_count=len(compiled), notes=reading.notes, tables=tables
                )
    finally:
        graph_files.delete_unused(graph.workspace_id)
    return {"graph": graph.pk}


def delete(actor: Actor, graph: StoredGraph) -> list[Job]:
    """Delete the graph, and return the jobs that relink its pools. Its files stay until those end."""
    actor.require(Role.EDITOR, graph.workspace_id)
    with lock_all_pools(graph.workspace_id):
        if graph.job:
            stop(graph.job)
        users = list(graph.pools.all())
        StoredGraph.objects.filter(pk=graph.pk).delete()
        jobs = [job for pool in users if (job := pools.relink_if_needed(pool))]
        actor.audit("deleted the graph", graph)
    graph_files.delete_unused(graph.workspace_id)
    return jobs


def choose(actor: Actor, pool: Pool, graphs: Sequence[StoredGraph], wordnet: bool) -> Job | None:
    """Use these graphs and no other. Returns the job that relinks the pool, if one is needed."""
    actor.require(Role.EDITOR, pool.workspace_id)
    with locked(Pool, pool.pk) as current:
        pools.require_posts(current)
        for graph in graphs:
            actor.require(Role.EDITOR, graph.workspace_id)
            if not usable_by(current).filter(pk=graph.pk).exists():
                raise MusterError(_why_unusable(graph, current), field="graphs")
        current.graphs.set(graphs)
        if current.language == "en":
            current.wordnet = pool.wordnet = wordnet
            current.save(update_fields=["wordnet"])
        actor.audit("chose the graphs of the pool", current)
        return pools.relink_if_needed(current)


def use(actor: Actor, pool: Pool, graph: StoredGraph) -> Job | None:
    """Use this graph besides those that the pool has."""
    with locked(Pool, pool.pk) as current:
        return choose(actor, current, [*usable_by(current).filter(pools=current), graph], current.wordnet)


def _why_unusable(graph: StoredGraph, pool: Pool) -> str:
    if graph.language != pool.language:
        return f"The language of {graph} is “{graph.language}”, and that of {pool} is “{pool.language}”."
    return f"The graph {graph} is not ready."
