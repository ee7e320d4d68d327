import os
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterable
from typing import Any

from rich.console import RenderableType
from rich.table import Table

from muster.commands import WorkspaceCommand
from muster.errors import MusterError
from muster.files.layouts import summary
from muster.jobs.models import Job
from muster.workspaces.access import Actor
from recruit.graph.providers.table_rows import COLUMNS
from recruit.management.reporting import counted
from recruit.management.tables import add_table_arguments, render_preview, table_choices, with_summary
from recruit.models import LiveGraph, StoredGraph
from recruit.services.graphs import graphs, look_ups, senses
from recruit.services.pools import pools
from recruit.services.pools.linkers import WORDNET
from recruit.services.pools.schedule import RELINK, UPKEEP, jobs_of, run_to_completion

KEY_VARIABLE = "MUSTER_GOOGLE_KEY"


class Command(WorkspaceCommand):
    help = "List, add, remove and try knowledge graphs, choose a pool's, or look its phrases up online."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        def action(name: str, about: str) -> ArgumentParser:
            sub = actions.add_parser(name, help=about, description=about)
            sub.add_argument("--workspace", default=SUPPRESS, help="its name in addresses")
            sub.add_argument("--json", action="store_true", help="print the result as JSON")
            return sub

        action("list", "show the workspace's graphs")
        add = action("add", "build a graph from a Wikidata dump, SKOS or a table")
        add.add_argument("file")
        add.add_argument("--name", default="", help="(default: the file's)")
        add.add_argument(
            "--language", type=str.lower, default="", help="of the names to read (default: the pool's, or en)"
        )
        add.add_argument("--pool", help="a pool that is to use it besides its other graphs")
        add_table_arguments(add, COLUMNS)
        action("remove", "delete a graph, and relink its pools").add_argument("name")
        use = action("use", "link a pool to these graphs and no other")
        use.add_argument("names", nargs="*", metavar="NAME", help=f"{WORDNET} is one")
        use.add_argument("--none", action="store_true", help="use no graph")
        use.add_argument("--pool", required=True)
        trial = action("try", "show what a graph makes of a phrase")
        trial.add_argument("name")
        trial.add_argument("phrase")
        live = action("look-up", f"send a pool's phrases to a service; Google's key goes in {KEY_VARIABLE}")
        live.add_argument("service", choices=LiveGraph.Service.values)
        live.add_argument("--pool", required=True)
        live.add_argument("--contact", default="", help="for Wikidata (default: MUSTER_CONTACT)")
        live.add_argument("--yes", action="store_true", help="let the phrases leave this machine")
        live.add_argument("--off", action="store_true", help="stop, and delete the cache and the key")

    def handle(self, **options: Any) -> None:
        act = getattr(self, "do_" + options["action"].replace("-", "_"))
        document, shown = act(self.actor(options), options)
        if options["json"]:
            self.write_json(document)
        else:
            self.console.print(shown, soft_wrap=isinstance(shown, str))

    def do_list(self, actor: Actor, options: dict[str, Any]) -> tuple[object, Table]:
        users = pools.pools_of(actor).filter(language="en", wordnet=True)
        built_in = {"name": WORDNET, "kind": WORDNET, "language": "en", "state": "ready", "concepts": None}
        rows = [{**built_in, "pools": [pool.name for pool in users], "notes": [], "tables": []}]
        rows += map(_graph_fields, graphs.graphs_of(actor).prefetch_related("pools"))
        return rows, _table(rows, ["name", "kind", "language", "state", "concepts", "pools"])

    def do_add(self, actor: Actor, options: dict[str, Any]) -> tuple[object, RenderableType]:
        choices = table_choices(options)
        if options["preview"]:
            return render_preview(graphs.preview_file(options["file"], choices))
        pool = pools.find(actor, options["pool"]) if options["pool"] else None
        language = options["language"] or (pool.language if pool else "")
        if pool and language != pool.language:
            raise MusterError(f"The language of {pool} is “{pool.language}”, so its graphs’ must be too.")
        graph = graphs.add_file(actor, options["file"], options["name"], language, choices)
        try:
            self.run_jobs([graph.job])
        except MusterError:
            graphs.delete(actor, graph)
            raise
        graph.refresh_from_db()
        if pool:
            self.run_jobs([graphs.use(actor, pool, graph)])
        added = f"Added {graph}, with {counted(graph.concept_count, 'concept,concepts')}."
        sentences = [added, *graph.notes, *([f"{pool} uses it."] if pool else [])]
        return _graph_fields(graph), "\n".join([*map(summary, graph.tables), " ".join(sentences)])

    def do_remove(self, actor: Actor, options: dict[str, Any]) -> tuple[object, str]:
        if (graph := _stored_graph(actor, options["name"])) is None:
            raise MusterError("WordNet is built in. To do without it, use `muster graph use`.")
        self.run_jobs(graphs.delete(actor, graph))
        return {"removed": graph.name}, f"{graph} is deleted."

    def do_use(self, actor: Actor, options: dict[str, Any]) -> tuple[object, str]:
        if bool(options["names"]) == options["none"]:
            raise MusterError("Either name the graphs, or give --none.")
        pool = pools.find(actor, options["pool"])
        chosen = [_stored_graph(actor, name) for name in options["names"]]
        if None in chosen and pool.language != "en":
            raise MusterError(f"WordNet knows English, and the language of {pool} is “{pool.language}”.")
        self.run_jobs([graphs.choose(actor, pool, list(filter(None, chosen)), wordnet=None in chosen)])
        names = list(dict.fromkeys(graph.name if graph else WORDNET for graph in chosen))
        return {"pool": pool.name, "graphs": names}, f"{pool} uses {', '.join(names) or 'no graph'}."

    def do_try(self, actor: Actor, options: dict[str, Any]) -> tuple[object, Table | str]:
        found = senses.try_phrase(actor, _stored_graph(actor, options["name"]), options["phrase"])
        table = _table(found, ["name", "prior", "gloss", "types"])
        return found, table if found else "No concept has that name."

    def do_look_up(self, actor: Actor, options: dict[str, Any]) -> tuple[object, str]:
        pool, service = pools.find(actor, options["pool"]), LiveGraph.Service(options["service"])
        allowed = pool.live_graphs.filter(service=service).first()
        if options["off"]:
            self.run_jobs([look_ups.turn_off(actor, allowed) if allowed else None])
            return {"on": False}, f"Look-ups in {service.label} are off for {pool}."
        if not (allowed or options["yes"]):
            raise MusterError(
                f"This sends {service.label} up to {look_ups.PHRASES_A_JOB} phrases from the posts of "
                f"{pool}, each used by at least {look_ups.FEWEST_PEOPLE} people. "
                "Add --yes to let them leave this machine."
            )
        key = os.environ.get(KEY_VARIABLE, "") if service == LiveGraph.Service.GOOGLE else ""
        if service == LiveGraph.Service.GOOGLE and not (key or allowed):
            raise MusterError(f"Put your Google API key in the environment variable {KEY_VARIABLE}.")
        job = look_ups.turn_on(actor, pool, service, contact=options["contact"], key=key)
        try:
            self.run_jobs([job])
        finally:
            self.run_jobs(jobs_of(pool).filter(kind__in=[RELINK, UPKEEP], state__in=Job.UNFINISHED))
        job.refresh_from_db()
        message = "Asked about {asked} phrases, and found {found}.".format(**job.result)
        return {"on": True, **job.result}, message

    def run_jobs(self, jobs: Iterable[Job | None]) -> None:
        with self.progress() as watcher:
            for job in filter(None, jobs):
                run_to_completion(job, watcher)


def _stored_graph(actor: Actor, name: str) -> StoredGraph | None:
    return None if name.casefold() == WORDNET else graphs.find(actor, name)


def _graph_fields(graph: StoredGraph) -> dict[str, Any]:
    about = {name: getattr(graph, name) for name in ("name", "kind", "language", "state", "notes")}
    about["tables"] = list(map(with_summary, graph.tables))
    return {**about, "concepts": graph.concept_count, "pools": [pool.name for pool in graph.pools.all()]}


def _table(rows: Iterable[Any], columns: list[str]) -> Table:
    table = Table(*map(str.capitalize, columns), box=None)
    for row in rows:
        cells = (row[column] for column in columns)
        table.add_row(*(", ".join(cell) if isinstance(cell, list) else str(cell or "") for cell in cells))
    return table
