from typing import Any

from django.core.management.base import CommandParser

from muster.backups.backup import describe_contents
from muster.backups.moving import move
from muster.commands import MusterCommand


class Command(MusterCommand):
    help = "Move a stopped site into the database that DATABASE_URL names, and empty the old one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--from", dest="source", default="", metavar="URL", help="the old database, if it is not SQLite"
        )

    def handle(self, *args: Any, source: str, **options: Any) -> None:
        with self.progress() as report:
            manifest = move(source, report)
        self.stdout.write(f"Moved {describe_contents(manifest)}. The old database no longer holds any of it.")
