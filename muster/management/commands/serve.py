from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from muster.commands import MusterCommand, prepare_database
from muster.serving import server
from muster.workspaces.links import set_up_link


class Command(MusterCommand):
    help = "Serve the site and run its jobs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, **options: Any) -> None:
        listener = server.listen(options["host"], options["port"])
        prepare_database()
        server.serve(listener, self.announce)

    def announce(self) -> None:
        self.stdout.write(f"Muster is at {settings.MUSTER_URL} and keeps its files in {settings.MUSTER_HOME}")
        if link := set_up_link():
            self.stdout.write(f"Create the owner's account with this link, which works once:\n\n  {link}\n")
        self.stdout.flush()
