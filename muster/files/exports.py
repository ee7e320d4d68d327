"""Write (header, rows) as CSV, xlsx or JSON, a block of bytes at a time.

Text stays text in a spreadsheet, and `read_table` reads it back as it was. Numbers stay numbers.
"""

import csv
import io
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import orjson

from muster.errors import MusterError
from muster.files.cells import protect
from muster.files.limits import MAX_SHEET_ROWS
from muster.files.streams import BLOCK

MAX_CELL_CHARACTERS = 32_767
# What XML cannot hold, and text that looks like the escape for it.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

Rows = Iterable[Sequence[object]]


def write_csv(header: Sequence[str], rows: Rows) -> Iterator[bytes]:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # Without the mark, Excel does not read UTF-8.
    # Quoting all text keeps it in one cell where the spreadsheet expects semicolons.
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    csv.writer(buffer).writerow(map(protect, header))
    text = lru_cache(4096)(protect)  # Most columns repeat a few texts.
    for row in rows:
        writer.writerow(
            [text(c) if isinstance(c, str) else c.isoformat() if isinstance(c, date) else c for c in row]
        )
        if buffer.tell() > BLOCK:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def write_json(header: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """Write an array with one object for each row."""
    yield b"["
    for number, row in enumerate(rows):
        yield (b",\n" if number else b"\n") + orjson.dumps(dict(zip(header, row, strict=True)), default=str)
    yield b"\n]\n"


def write_xlsx(header: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """The workbook is built on disk when this is called, so a refusal comes before any byte is sent."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> object:
        if isinstance(value, datetime) and value.tzinfo:
            return value.astimezone(UTC).replace(tzinfo=None)
        if not isinstance(value, str):
            return value
        escaped = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(escaped) > MAX_CELL_CHARACTERS:
            raise MusterError("One text is too long for a spreadsheet's cell. Export as CSV or JSON.")
        text = WriteOnlyCell(sheet, escaped)
        text.data_type, text.number_format = "s", "@"
        return text

    saved = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        for number, row in enumerate(chain([header], rows), 1):
            if number > MAX_SHEET_ROWS:
                raise MusterError("There are too many rows for a spreadsheet. Export as CSV or JSON.")
            sheet.append([cell(value) for value in row])
    finally:
        book.save(saved)  # Saving is also what removes openpyxl's own temporary file.

    def blocks() -> Iterator[bytes]:
        with saved:
            saved.seek(0)
            yield from iter(lambda: saved.read(BLOCK), b"")

    return blocks()


class Format(NamedTuple):
    write: Callable[[Sequence[str], Rows], Iterator[bytes]]
    content_type: str


FORMATS = {
    "csv": Format(write_csv, "text/csv; charset=utf-8"),
    "xlsx": Format(write_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "json": Format(write_json, "application/json"),
}
CONTENT_TYPES = {extension: each.content_type for extension, each in FORMATS.items()} | {
    "zip": "application/zip"
}
