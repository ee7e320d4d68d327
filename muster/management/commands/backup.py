from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from muster.backups.backup import back_up, describe_contents
from muster.commands import MusterCommand
from muster.errors import MusterError


class Command(MusterCommand):
    help = "Save the whole site in one file, even while it runs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the zip file to write")
        parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        if file.exists() and not (overwrite and file.is_file()):
            raise MusterError(f"{file} exists. Name a new file, or replace a file with --overwrite.")
        with self.progress() as report:
            manifest = back_up(file, report)
        self.stdout.write(
            f"Saved {describe_contents(manifest)} in {file}. It holds the secret key: keep it private."
        )
