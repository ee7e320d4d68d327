from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from muster.commands import WorkspaceCommand
from muster.errors import MusterError
from muster.jobs.models import Job
from muster.workspaces.access import Actor
from recruit.management.reporting import report_import
from recruit.management.tables import add_table_arguments, render_preview, table_choices
from recruit.models import Import, Pool
from recruit.services.imports import imports, questions
from recruit.services.pools import pools
from recruit.services.pools.schedule import RELINK, jobs_of, run_to_completion
from recruit.sources import FIELDS, ReadOptions, preview_tables

ADVICE = {
    questions.COLUMNS: "Choose with flags such as --column author=NAME --column text=NAME.",
    questions.DATES: "Use --day-first or --month-first.",
    questions.PEOPLE: "Use --same-people or --other-people.",
    questions.AUDIENCE: "Only if anybody could read it, say so with --public.",
}


class Command(WorkspaceCommand):
    help = "Import posts from files into a pool, and index them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="a table, export, archive or folder")
        parser.add_argument("--pool", required=True, help="made if it does not exist")
        parser.add_argument(
            "--language", type=str.lower, default="", help="of a new pool, such as es (default: en)"
        )
        parser.add_argument(
            "--embedding-model", metavar="MODEL", help='one of MUSTER_EMBEDDING_MODELS, or "" for none'
        )
        parser.add_argument("--network", default="", help="where a table's authors are from")
        add_table_arguments(parser, FIELDS)
        parser.add_argument(
            "--keep",
            action="append",
            default=[],
            metavar="COLUMN",
            help="keep a table's column as an attribute of its people, such as their institution",
        )
        order = parser.add_mutually_exclusive_group()
        order.add_argument("--day-first", action="store_const", const=True, help="01/02 is 1 February")
        order.add_argument(
            "--month-first", action="store_const", const=False, dest="day_first", help="01/02 is January 2"
        )
        people = parser.add_mutually_exclusive_group()
        people.add_argument(
            "--same-people", action="store_const", const=True, help="numeric ids mean the pool's people"
        )
        people.add_argument(
            "--other-people", action="store_const", const=False, dest="same_people", help="they mean others"
        )
        parser.add_argument(
            "--public", action="store_true", help="anybody could read a conversation whose file does not say"
        )
        parser.add_argument("--json", action="store_true", help="print the counts as JSON")

    def handle(self, **options: Any) -> None:
        answers = {name: options[name] for name in ("day_first", "network", "public", "same_people")}
        reading = ReadOptions(**asdict(table_choices(options)) | {"keep": options["keep"]}, **answers)
        if options["preview"]:
            self._preview(options["files"], reading, options["json"])
            return
        actor, model = self.actor(options), options["embedding_model"]
        pools.check_embedding_model(model or "")
        origin = imports.import_files(actor, options["pool"], options["files"], reading, options["language"])
        try:
            with self.progress() as watcher:
                counts = imports.wait(origin, watcher)
        except MusterError:
            if origin.state != Import.State.WAITING:
                raise
            question = origin.question
            imports.abandon(actor, origin)
            raise MusterError(f"{question['message']} {ADVICE[question['about']]}") from None
        if model is not None and origin.pool:
            self._use_model(actor, origin.pool, model)
        report_import(self, origin, counts, options["json"])

    def _preview(self, files: list[str], reading: ReadOptions, as_json: bool) -> None:
        document, shown = render_preview(preview_tables(files, reading))
        if as_json:
            self.write_json(document)
        else:
            self.console.print(shown)

    def _use_model(self, actor: Actor, pool: Pool, model: str) -> None:
        """Set the model after the import, so that an interruption leaves the posts searchable."""
        pools.change(
            actor, pool, name=pool.name, language=pool.language, pipeline=pool.pipeline, embedding_model=model
        )
        for job in jobs_of(pool).filter(kind=RELINK, state__in=Job.UNFINISHED):
            with self.progress() as watcher:
                run_to_completion(job, watcher)
