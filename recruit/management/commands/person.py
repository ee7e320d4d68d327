import sys
from argparse import ArgumentParser
from typing import Any

from muster.commands import WorkspaceCommand
from muster.errors import MusterError
from recruit.index import SEGMENT_POSTS
from recruit.models import Person
from recruit.services import people, pools
from recruit.services.schedule import finish_upkeep


class Command(WorkspaceCommand):
    help = "Export everything about one person as JSON, opt them out, or erase them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["export", "opt-out", "erase"])
        parser.add_argument("who", help="their author id, handle or e-mail address")
        parser.add_argument(
            "--pool", required=True, help="a pool that they are in; others with the same author are covered"
        )
        parser.add_argument("--source", default="", help="their network, if several have that id")
        parser.add_argument("--yes", action="store_true", help="do not ask first")

    def handle(self, **options: Any) -> None:
        actor = self.actor(options)
        person = people.find(pools.find(actor, options["pool"]), options["who"], options["source"])
        if options["action"] == "export":
            for block in people.export(actor, person):
                self.stdout.write(block.decode(), ending="")
            return
        if not options["yes"]:
            confirm(options["action"], person)
        their_pools = [each.pool for each in people.same_author(person)]
        (people.erase if options["action"] == "erase" else people.opt_out)(actor, person)
        with self.progress() as watcher:
            for pool in their_pools:
                finish_upkeep(pool, watcher, large=pool.post_count > SEGMENT_POSTS)
        self.stdout.write(f"{person} has left {', '.join(map(str, their_pools))}, and will stay out.")


def confirm(action: str, person: Person) -> None:
    if not sys.stdin.isatty():
        raise MusterError(f"This removes the posts of {person} for good. Add --yes to go ahead.")
    if input(f"Really {action} {person}? This cannot be undone. [y/N] ").strip().lower() not in ("y", "yes"):
        raise MusterError("Nothing was changed.")
