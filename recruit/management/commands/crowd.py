import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from rich.table import Column, Table

from muster.commands import WorkspaceCommand
from muster.errors import MusterError
from muster.files.streams import open_file
from muster.files.text import text_lines
from muster.text import storable
from recruit import formation
from recruit.formation.targets import Wanted
from recruit.management.crowd_choices import add_choice_arguments, read_choices, report_json, report_lines
from recruit.management.opening import open_pool
from recruit.management.reporting import printable
from recruit.models import Person, Pool
from recruit.services.crowds import crowds, targets
from recruit.services.pools import pools
from recruit.services.pools.indexes import open_index

SUBTOPICS_SHOWN = 4
PHRASES_SHOWN = 12


class Command(WorkspaceCommand):
    help = "Find the people in a pool who know a topic."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "query", nargs="?", help='the topic: a paragraph, or words with "quotes", -minus and OR'
        )
        parser.add_argument("--queries", type=Path, metavar="FILE", help="a topic a line; prints JSON lines")
        parser.add_argument("--pool", required=True)
        parser.add_argument("-k", type=int, default=crowds.DEFAULT_SIZE, metavar="N", help="how many people")
        parser.add_argument("--method", default=crowds.DEFAULT_METHOD, choices=list(formation.METHODS))
        parser.add_argument("--value", action="append", default=[], help="repeat for a campaign's values")
        add_choice_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print the crowd as JSON")

    def handle(self, **options: Any) -> None:
        if options["queries"] and options["query"] is not None:
            raise MusterError("Give either a topic or --queries FILE.")
        if options["query"] is None and not (options["queries"] or options["example"]):
            raise MusterError("Give either a topic, --example WHO or --queries FILE.")
        queries = read_queries(options["queries"]) if options["queries"] else {1: options["query"] or ""}
        target = equal_shares(options["value"])
        for flag in ("value", "example", "right", "wrong", "remove"):
            if options[flag] and options["method"] != crowds.DEFAULT_METHOD:
                raise MusterError(f"--{flag} works only with the method {crowds.DEFAULT_METHOD}.")
        if target and (options["example"] or options["right"] or options["wrong"]):
            raise MusterError("--value cannot be combined with --example, --right or --wrong.")
        actor = self.actor(options)
        pool = open_pool(self, actor, options["pool"])
        choices, report = read_choices(pool, options)
        for line in report_lines(report):
            self.stderr.write(printable(line))
        if options["queries"]:
            check_queries(pool, options["queries"], queries)
        for query in queries.values():
            started = time.perf_counter()
            if target:
                crowd = targets.search(actor, pool, query, target, options["k"], choices)
            else:
                crowd = crowds.search(actor, pool, query, options["k"], options["method"], choices)
            ms = round(1000 * (time.perf_counter() - started), 2)
            if options["json"] or options["queries"]:
                authors = [member["author"] for member in crowd["members"]]
                self.write_json({"query": query, "crowd": authors, "ms": ms, **crowd, **report_json(report)})
            else:
                self.show(crowd)

    def show(self, crowd: formation.FormedCrowd) -> None:
        people = Person.objects.in_bulk([member["person_id"] for member in crowd["members"]])
        # An id that is cut short is of no use.
        table = Table("", Column("Person", overflow="fold"), "Score", "Posts", "Subtopics", box=None)
        for rank, member in enumerate(crowd["members"], 1):
            name, author = str(people.get(member["person_id"], member["author"])), member["author"]
            subtopics = "; ".join(each["name"] for each in member["subtopics"][:SUBTOPICS_SHOWN])
            person = name if name == author else f"{name} ({author})"
            cells = str(rank), person, f"{member['score']:.2f}", str(member["matching_posts"]), subtopics
            table.add_row(*map(printable, cells))
        if crowd["members"]:
            self.console.print(table)
        if added := [each["phrase"] for each in crowd["expansions"][:PHRASES_SHOWN]]:
            self.stdout.write(printable(f"Also looked for: {', '.join(added)}."))
        if crowd["weak"]:
            self.stdout.write("This crowd is weak: most of its people only touch on the topic.")
        if crowd["ignored"]:
            self.stdout.write(f"Too common to search for: {', '.join(crowd['ignored'])}.")
        if crowd["shortfall"]:
            self.stdout.write(crowd["shortfall"])


def equal_shares(values: list[str]) -> list[Wanted]:
    names = [" ".join(storable(value).split()) for value in values]
    if not all(names):
        raise MusterError("A --value cannot be empty.")
    return list({name.casefold(): Wanted(name) for name in names}.values())


def read_queries(path: Path) -> dict[int, str]:
    """Return the file's topics, by line number."""
    with open_file(path) as file:
        lines = [line.strip() for line in text_lines(file, None)]
    queries = {number: line for number, line in enumerate(lines, 1) if line}
    if not queries:
        raise MusterError(f"{path.name} holds no topic.")
    return queries


def check_queries(pool: Pool, path: Path, queries: dict[int, str]) -> None:
    """Check every topic before any is answered, so that a bad line does not leave half an output."""
    pools.require_posts(pool)
    index = open_index(pool)
    for number, query in queries.items():
        try:
            formation.check_query(index, storable(query))
        except MusterError as error:
            raise MusterError(f"{path.name}, line {number}: {error}") from None
