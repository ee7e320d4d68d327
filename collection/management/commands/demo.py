from typing import Any

from django.core.management.base import CommandParser

from collection.demo.staging import Demo, stage
from muster.commands import MusterCommand, prepare_database
from muster.serving import server


class Command(MusterCommand):
    help = "Serve a made-up community, with one finished campaign and one to answer."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, **options: Any) -> None:
        listener = server.listen("127.0.0.1", options["port"])
        with self.progress() as watcher:
            prepare_database()
            demo = stage(watcher)
        server.serve(listener, lambda: self.announce(demo))

    def announce(self, demo: Demo) -> None:
        self.stdout.write(
            "The demo is ready. Its people are made up and its workers simulated. Ctrl-C stops it.\n\n"
            f"Sign in as the requester, with a link that works once:\n  {demo.sign_in_link}\n\n"
            f"Answer as a worker in the live campaign:\n  {demo.worker_link}\n"
        )
        self.stdout.flush()
