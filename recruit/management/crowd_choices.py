"""The flags by which the `crowd` command is told a requester's choices."""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from muster.errors import MusterError
from muster.files.headers import label_key
from muster.files.streams import open_file
from muster.files.text import text_lines
from muster.text import storable
from recruit.models import Pool
from recruit.services.crowds.checks import check_choices
from recruit.services.crowds.choices import REACHABLE, CrowdChoices
from recruit.services.crowds.steering import ListReport
from recruit.services.people import lists

REPEATABLE = (
    ("--example", "WHO", "find people like this one, named by author id, handle, address or name"),
    ("--right", "WHO", "keep this person, and find more like them"),
    ("--wrong", "WHO", "leave out this person, and others like them"),
    ("--exclude", "WHO", "leave out this person"),
    ("--remove", "PHRASE", "do not add this phrase to the topic"),
    ("--only", "ATTRIBUTE=VALUE", "choose only people with one of these values"),
    ("--without", "ATTRIBUTE=VALUE", "leave out people with this value"),
    ("--at-most", "ATTRIBUTE=N", "choose at most N people for each value"),
)


def add_choice_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--since", default="", metavar="DATE", help="read posts from this day on")
    parser.add_argument("--until", default="", metavar="DATE", help="read posts up to this day")
    parser.add_argument("--min-posts", type=int, default=1, metavar="N", help="matching posts a person needs")
    parser.add_argument("--reach", default="", choices=list(map(str, REACHABLE)), help="how to reach them")
    for flag, metavar, meaning in REPEATABLE:
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{meaning}; repeatable")
    parser.add_argument("--exclude-file", type=Path, metavar="FILE", help="people to leave out, one a line")
    parser.add_argument(
        "--exclude-coauthors", action="store_true", help="also leave out the co-authors of the excluded"
    )


def read_choices(pool: Pool, options: dict[str, Any]) -> tuple[CrowdChoices, ListReport]:
    """Return the choices, and how the list of people to leave out was read."""
    examples, right, wrong = (
        lists.exactly(pool, "\n".join(options[flag]), flag) for flag in ("example", "right", "wrong")
    )
    lines = list(options["exclude"])
    if options["exclude_file"]:
        with open_file(options["exclude_file"]) as file:
            listed = [line for line in text_lines(file, None) if line.strip()]
        if not listed:
            raise MusterError(f"{options['exclude_file'].name} lists nobody.")
        lines += listed
    if options["exclude_coauthors"] and not (options["exclude"] or options["exclude_file"]):
        raise MusterError("Say whose co-authors to leave out, with --exclude or --exclude-file.")
    report = ListReport(lists.read_list(pool, "\n".join(lines)))
    choices = CrowdChoices(
        examples=examples,
        right=right,
        wrong=wrong,
        excluded=report.ids,
        coauthors_of=report.ids if options["exclude_coauthors"] else [],
        removed=list(map(storable, options["remove"])),
        only=_by_attribute(options["only"], "--only ATTRIBUTE=VALUE"),
        without=_by_attribute(options["without"], "--without ATTRIBUTE=VALUE"),
        at_most=_limits(options["at_most"]),
        **{name: options[name] for name in ("since", "until", "min_posts", "reach")},
    )
    check_choices(pool, choices, CrowdChoices())
    return choices, report


def report_lines(report: ListReport) -> Iterator[str]:
    for text in report.unmatched:
        yield f"“{text}” matches nobody."
    for entry in report.ambiguous:
        yield f"“{entry.text}” matches several people, who are all left out: {entry.candidates}."


def report_json(report: ListReport) -> dict[str, Any]:
    ambiguous = {entry.text: [person.author_id for person in entry.people] for entry in report.ambiguous}
    return {"unmatched": report.unmatched, "ambiguous": ambiguous} if report.entries else {}


def _by_attribute(pairs: list[str], usage: str) -> dict[str, list[str]]:
    """Group the values by attribute, however its name is spelt."""
    values: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for pair in map(storable, pairs):
        name, equals, value = pair.partition("=")
        if not equals:
            raise MusterError(f"Write {usage}, not “{pair}”.")
        values.setdefault(spellings.setdefault(label_key(name), name), []).append(value)
    return values


def _limits(pairs: list[str]) -> dict[str, int]:
    try:
        return {
            name: int(numbers[-1]) for name, numbers in _by_attribute(pairs, "--at-most ATTRIBUTE=N").items()
        }
    except ValueError:
        raise MusterError("Write --at-most ATTRIBUTE=N with a whole number, such as party=2.") from None
