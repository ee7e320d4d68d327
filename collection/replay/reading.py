"""Reading a log from a file."""

import csv
from contextlib import suppress
from pathlib import Path

from collection.replay.log import Log, LogRow, fold
from muster.errors import MusterError
from muster.files.streams import open_file
from muster.files.tables import read_table
from muster.files.text import text_lines

COLUMNS = {
    "worker": ("worker", "worker id", "participant", "user", "author"),
    "entity": ("entity", "name", "answer"),
    "value": ("value", "category"),
    "time": ("time", "timestamp", "date", "created at"),
}
REQUIRED = ["worker", "entity", "value"]


def read_log(path: Path | str) -> Log:
    """Read a table of `worker,entity,value,time`. Only a replay in time order needs the times."""
    name = Path(path).name
    records = list(read_table(path, COLUMNS, REQUIRED))
    padded = _padded_names(path)
    spellings: dict[str, str] = {}
    rows = []
    for line, fields in records:
        worker, entity, value = (fields[column] for column in REQUIRED)
        if not (worker and entity and value):
            blank = next(column for column in REQUIRED if not fields[column])
            raise MusterError(f"{name}, line {line}: the {blank} is missing.")
        value = spellings.setdefault(fold(value), value)
        rows.append(LogRow(worker, padded.get((worker, entity), entity), value, fields["time"], line))
    if not rows:
        raise MusterError(f"{name} has no answers in it.")
    return Log(rows)


def _padded_names(path: Path | str) -> dict[tuple[str, str], str]:
    """Names with spaces around them in a log of the standard form, by worker and trimmed name.

    Tables are read trimmed, but a trace must spell each name as its log does, or it cannot be audited.
    """
    with open_file(path) as file, suppress(csv.Error):
        rows = csv.reader(() if file.is_workbook else text_lines(file, None))
        if next(rows, [])[:3] == REQUIRED:
            return {(row[0], row[1].strip()): row[1] for row in rows if row[1:] and row[1] != row[1].strip()}
    return {}
