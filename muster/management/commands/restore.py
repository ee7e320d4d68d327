from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from muster.backups import databases
from muster.backups.backup import describe_contents
from muster.backups.restore import differs_from, restore, site_has_data
from muster.commands import MusterCommand
from muster.errors import MusterError


class Command(MusterCommand):
    help = "Replace the whole site with a backup, from either kind of database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `muster backup` wrote")
        parser.add_argument("--overwrite", action="store_true", help="go ahead even if the site has data")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        if site_has_data() and not overwrite:
            raise MusterError("This site has data, which restoring would replace. To do so, add --overwrite.")
        if former := databases.abandoned_in_home():
            with databases.using(former):
                if differs_from(file) and not overwrite:
                    raise MusterError(
                        f"{former['NAME']} has data that the backup lacks, and restoring deletes it. "
                        "Bring it across whole with `muster move`, or add --overwrite."
                    )
        with self.progress() as report:
            manifest = restore(file, report, former)
        self.stdout.write(f"Restored {describe_contents(manifest)}, as of {manifest['made_at']}.")
        if former:
            self.stdout.write(f"Deleted {former['NAME']}, which erasures would no longer reach.")
            self.stdout.write(f"They do not reach {file} either, so delete it once the site works.")
        self.stdout.write("The mail and payouts of any campaigns are held until an owner reviews them.")
        self.stdout.write("Restart any Muster processes that are running, so that they read its secret key.")
