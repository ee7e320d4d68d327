"""Reading a log from a file."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from collection.replay.log import Log, LogRow, fold, value_id
from collection.target import MOST_ATTRIBUTES
from muster.errors import MusterError
from muster.files.streams import open_file
from muster.files.tables import read_table
from muster.files.text import text_lines

COLUMNS: dict[str, tuple[str, ...]] = {
    "worker": ("worker", "worker id", "participant", "user", "author"),
    "entity": ("entity", "name", "answer"),
    "time": ("time", "timestamp", "date", "created at"),
}
VALUE_HEADINGS = ("value", "category")


def read_log(path: Path | str, attributes: Sequence[str] = ()) -> Log:
    """Read a table of `worker,entity,value,time`. Only a replay in time order needs the times.

    With `attributes`, the columns of those names are read in place of `value`.
    """
    name = Path(path).name
    if len(attributes) > MOST_ATTRIBUTES or len({fold(each) for each in attributes}) < len(attributes):
        raise MusterError(f"Give up to {MOST_ATTRIBUTES} attributes, each once.", field="attribute")
    if taken := [each for each in attributes if fold(each) in COLUMNS]:
        raise MusterError(f"The {taken[0]} column cannot be an attribute.", field="attribute")
    value_columns: dict[str, tuple[str, ...]] = {each: (each,) for each in attributes} or {
        "value": VALUE_HEADINGS
    }
    required = ["worker", "entity", *value_columns]
    records = list(read_table(path, value_columns | COLUMNS, required))
    padded = _padded_names(path)
    spellings: dict[tuple[str, str], str] = {}
    rows = []
    for line, fields in records:
        if blank := [column for column in required if not fields[column]]:
            raise MusterError(f"{name}, line {line}: the {blank[0]} is missing.")
        values = tuple(
            spellings.setdefault((column, fold(fields[column])), value_id(column, fields[column], attributes))
            for column in value_columns
        )
        worker, entity = fields["worker"], fields["entity"]
        rows.append(LogRow(worker, padded.get((worker, entity), entity), values, fields["time"], line))
    if not rows:
        raise MusterError(f"{name} has no answers in it.")
    return Log(rows, list(value_columns))


def _padded_names(path: Path | str) -> dict[tuple[str, str], str]:
    """Names with spaces around them in a log of the standard form, by worker and trimmed name.

    Tables are read trimmed, but a trace must spell each name as its log does, or it cannot be audited.
    """
    with open_file(path) as file, suppress(csv.Error):
        rows = csv.reader(() if file.is_workbook else text_lines(file, None))
        if next(rows, [])[:2] == ["worker", "entity"]:
            return {(row[0], row[1].strip()): row[1] for row in rows if row[1:] and row[1] != row[1].strip()}
    return {}
