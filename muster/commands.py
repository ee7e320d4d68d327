"""What Muster's commands share: clear errors, JSON output, progress bars and first-use set-up."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from muster.errors import MusterError
from muster.monitoring import outages
from muster.monitoring.logs import hide_secrets
from muster.workspaces.access import Actor
from muster.workspaces.services import DEFAULT_SLUG, operator_of


def prepare_database() -> None:
    """Create or upgrade the tables."""
    with FileLock(settings.MUSTER_HOME / "migrate.lock"):
        executor = migration_executor()
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


def migration_executor() -> MigrationExecutor:
    """Raises MusterError if the database cannot be opened, or no table can be made in it."""
    try:
        executor = MigrationExecutor(connection)
        executor.recorder.ensure_schema()
    except MigrationSchemaMissing as error:
        reason = str(error.__context__).splitlines()[0]
        advice = "The database should belong to the user that DATABASE_URL names."
        raise MusterError(f"The tables cannot be created: {reason}. {advice}") from error
    except DatabaseError as error:
        raise MusterError(f"The database cannot be opened: {error}") from error
    return executor


def prepare_to_fork() -> None:
    """Migrate, then close the connection, which the children of gunicorn and Celery must not share."""
    try:
        prepare_database()
    except MusterError as error:
        raise SystemExit(hide_secrets(str(error))) from None
    connection.close()


class MusterCommand(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except MusterError as error:
            raise CommandError(str(error)) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        except Exception as error:
            if cause := outages.cause_of(error):
                raise CommandError(f"{cause} ({hide_secrets(str(error))})") from error
            raise

    @property
    def console(self) -> Console:
        """A console for printing tables. Markup is off, so that users' text is never interpreted."""
        return Console(file=self.stdout._out, markup=False, emoji=False, highlight=False)

    def write_json(self, document: object) -> None:
        self.stdout.write(json.dumps(document))

    @contextmanager
    def progress(self) -> Iterator[Callable[[float, str], None]]:
        """Show a progress bar on standard error, and yield a function that sets its fraction and label."""
        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("Starting", total=1)
            yield lambda fraction, label: bar.update(task, completed=fraction, description=label)


class WorkspaceCommand(MusterCommand):
    """A command that acts on a workspace's data."""

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--workspace", default=DEFAULT_SLUG, help="its name in addresses")
        return parser

    def actor(self, options: dict[str, Any]) -> Actor:
        prepare_database()
        return operator_of(options["workspace"])
