import sys
from argparse import ArgumentParser
from typing import Any

from muster.commands import WorkspaceCommand
from muster.errors import MusterError
from recruit.management.reporting import printable
from recruit.services.people import people
from recruit.services.people.erasure_preview import AffectedPerson, ErasurePreview, preview_erasure
from recruit.services.pools import pools
from recruit.services.pools.schedule import finish_upkeep


class Command(WorkspaceCommand):
    help = "Export everything about one person as JSON, opt them out, or erase them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["export", "opt-out", "erase"])
        parser.add_argument("who", help="their author id, handle or e-mail address")
        parser.add_argument("--pool", required=True, help="a pool that they are in; the others are searched")
        parser.add_argument("--source", default="", help="their network, if several have that id")
        parser.add_argument("--yes", action="store_true", help="do not ask first")
        others = parser.add_mutually_exclusive_group()
        others.add_argument(
            "--also", type=int, action="append", metavar="N", help="a possible match who is the same person"
        )
        others.add_argument(
            "--no-others", dest="also", action="store_const", const=[], help="no possible match is them"
        )

    def handle(self, *, action: str, also: list[int] | None, yes: bool, **options: Any) -> None:
        actor = self.actor(options)
        person = people.find(pools.find(actor, options["pool"]), options["who"], options["source"])
        if action == "export":
            for block in people.export(actor, person, also):
                self.stdout.write(block.decode(), ending="")
            return
        found = preview_erasure(actor, person, erasing=action == "erase")
        self.show(found)
        can_ask = not yes and sys.stdin.isatty()
        if also is None and found.uncertain:
            if not can_ask:
                raise MusterError(
                    "Nothing was changed. Add --also N for each possible match who is the same person, "
                    "or --no-others, and --yes to go ahead."
                )
            also = [each.person.pk for each in found.uncertain if agrees(f"Is match {each.person.pk} them?")]
        if not yes and not can_ask:
            raise MusterError(f"This removes the posts of {person} for good. Add --yes to go ahead.")
        if can_ask and not agrees(f"Really {action} {person}? This cannot be undone."):
            raise MusterError("Nothing was changed.")
        gone = (people.erase if action == "erase" else people.opt_out)(actor, person, also)
        their_pools = dict.fromkeys(each.pool for each in gone)
        with self.progress() as watcher:
            for pool in their_pools:
                finish_upkeep(pool, watcher)
        self.stdout.write(f"{person} has left {', '.join(map(str, their_pools))}, and will stay out.")

    def show(self, found: ErasurePreview) -> None:
        sections = {
            "This covers:": [line for each in found.certain for line in describe(each)],
            "These may be somebody else:": [line for each in found.uncertain for line in describe(each)],
            "Also discarded, since it could hold their posts:": found.discarded,
        }
        for heading, lines in sections.items():
            if lines:
                self.stdout.write("\n  ".join([heading, *map(printable, lines)]))


def describe(affected: AffectedPerson) -> list[str]:
    person = affected.person
    details = filter(None, (f"{person.author_id} on {person.source}", person.email, affected.evidence))
    number = "" if affected.certain else f"Match {person.pk}: "
    heading = f"{number}{person} in {person.pool}, posts: {person.post_count:,} ({'; '.join(details)})"
    sample = [f"“{affected.sample}”"] if affected.sample else []
    return [heading, *(f"  {line}" for line in (*sample, *affected.losses))]


def agrees(question: str) -> bool:
    return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
