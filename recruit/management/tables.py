"""The flags by which commands are told how to read a table, and the preview that they give."""

from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table

from muster.errors import MusterError
from muster.files.layouts import Layout, TableChoices, by_header, summary


def add_table_arguments(parser: ArgumentParser, fields: Iterable[str]) -> None:
    parser.add_argument(
        "--preview", action="store_true", help="show how a table's first rows would be read, and stop"
    )
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=NAME",
        help=f"which column holds a field, or FIELD= for none; the fields are {', '.join(fields)}",
    )
    parser.add_argument(
        "--no-header", action="store_true", help='the first row is data; the columns are "Column 1" and so on'
    )
    parser.add_argument("--encoding", default="", help="such as cp1252 (default: detected)")


def table_choices(options: dict[str, Any]) -> TableChoices:
    if unclear := [choice for choice in options["column"] if "=" not in choice]:
        raise MusterError(f"Write --column as FIELD=NAME, such as text={unclear[0]}.")
    columns = dict(choice.split("=", 1) for choice in options["column"])
    return TableChoices(columns, options["encoding"], not options["no_header"])


def with_summary(layout: Layout) -> dict[str, Any]:
    return {"summary": summary(layout), **layout}


def render_preview(layouts: Sequence[Layout]) -> tuple[object, RenderableType]:
    """The tables as a JSON document, and for the terminal."""
    parts = [part for layout, *_ in by_header(layouts) for part in (summary(layout), _first_rows(layout))]
    shown = Group(*parts) if parts else "There is no table here, and so no columns to choose."
    return {"tables": list(map(with_summary, layouts))}, shown


def _first_rows(layout: Layout) -> Table:
    rows = layout["read_as"] or [dict(zip(layout["header"], row, strict=True)) for row in layout["rows"]]
    fields = list(dict.fromkeys(field for row in rows for field, text in row.items() if text))
    table = Table(*(field.replace("_", " ") for field in fields))
    for row in rows:
        table.add_row(*(row.get(field, "") for field in fields))
    return table
