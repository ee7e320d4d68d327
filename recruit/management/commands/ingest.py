from argparse import ArgumentParser
from typing import Any

from muster.commands import WorkspaceCommand
from muster.errors import MusterError
from muster.jobs.models import Job
from muster.workspaces.access import Actor
from recruit.management.reporting import report_import
from recruit.models import Import, Pool
from recruit.services import imports, pools
from recruit.services.schedule import RELINK, jobs_of, see_through
from recruit.sources import COLUMNS, Options

ADVICE = {
    "columns": "Choose with flags such as --column author=NAME --column text=NAME.",
    "dates": "Use --day-first or --month-first.",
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
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="FIELD=NAME",
            help=f"which column holds a field, or FIELD= for none; the fields are {', '.join(COLUMNS)}",
        )
        order = parser.add_mutually_exclusive_group()
        order.add_argument("--day-first", action="store_const", const=True, help="01/02 is 1 February")
        order.add_argument(
            "--month-first", action="store_const", const=False, dest="day_first", help="01/02 is January 2"
        )
        parser.add_argument("--json", action="store_true", help="print the counts as JSON")

    def handle(self, **options: Any) -> None:
        if unclear := [choice for choice in options["column"] if "=" not in choice]:
            raise MusterError(f"Write --column as FIELD=NAME, such as text={unclear[0]}.")
        columns = dict(choice.split("=", 1) for choice in options["column"])
        reading = Options(columns, options["day_first"], options["network"])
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

    def _use_model(self, actor: Actor, pool: Pool, model: str) -> None:
        """This follows the import, so that the posts are kept and searchable if it is interrupted."""
        pools.change(
            actor, pool, name=pool.name, language=pool.language, pipeline=pool.pipeline, embedding_model=model
        )
        for job in jobs_of(pool).filter(kind=RELINK, state__in=Job.UNFINISHED):
            with self.progress() as watcher:
                see_through(job, watcher)
