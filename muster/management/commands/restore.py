from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from muster.commands import MusterCommand
from muster.errors import MusterError
from muster.operations.backup import contents
from muster.operations.restore import restore, site_has_data


class Command(MusterCommand):
    help = "Replace the whole site with a backup, from either kind of database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `muster backup` wrote")
        parser.add_argument("--overwrite", action="store_true", help="go ahead even if the site has data")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        if site_has_data() and not overwrite:
            raise MusterError("This site has data, which restoring would replace. To do so, add --overwrite.")
        with self.progress() as report:
            manifest = restore(file, report)
        self.stdout.write(f"Restored {contents(manifest)}, as of {manifest['made_at']}.")
        self.stdout.write("Restart any Muster processes that are running, so that they read its secret key.")
