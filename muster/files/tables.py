"""Read a table as people save it: CSV, TSV or xlsx, plain or compressed."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from muster.errors import MusterError
from muster.files import limits
from muster.files.cells import unprotect
from muster.files.delimited import NO_SEPARATOR, SEPARATORS, Cells, Fault, delimited_rows
from muster.files.headers import Columns, ColumnsNotFoundError, Header, Wanted, usual_width
from muster.files.streams import File, Meter, open_file
from muster.files.text import text_lines
from muster.files.workbooks import open_sheets

__all__ = ["ColumnsNotFoundError", "Row", "read_table", "table_rows"]

HEAD_ROWS = 50

Rows = Iterator[tuple[int, dict[str, str] | Fault]]


class Row(NamedTuple):
    line: int
    fields: dict[str, str]


def read_table(
    path: Path | str, columns: Columns, required: Collection[str], chosen: Mapping[str, str] | None = None
) -> Iterator[Row]:
    """Yield every row that is not empty, with the trimmed text of each field in `columns`.

    `columns` maps a field to its usual header names, best first; letter case, spaces and punctuation
    do not count. A field with no column reads as "". `chosen` maps a field to the header that the user
    picked, or to "" for none. Raises ColumnsNotFoundError if a required field has no column, and
    MusterError at a row that cannot be split into its cells.
    """
    with open_file(path) as file:
        for line, fields in table_rows(file, Wanted(columns, required, chosen)):
            if isinstance(fields, Fault):
                raise MusterError(f"{file.name}, line {line}: {fields.cause}.")
            yield Row(line, dict.fromkeys(columns, "") | fields)


def table_rows(file: File, wanted: Wanted, meter: Meter | None = None) -> Rows:
    """As `read_table`, but a bad row is yielded as a Fault, and empty fields are left out."""
    read = _workbook_rows if file.is_workbook else _delimited_rows
    return read(file, wanted, meter)


def _workbook_rows(file: File, wanted: Wanted, meter: Meter | None) -> Rows:
    """The rows of every sheet that has the columns, so that none is lost unnoticed."""
    with open_sheets(file, meter) as sheets:
        heads = [list(islice(sheet, HEAD_ROWS)) for sheet in sheets]
        headers = [wanted.header(head) for head in heads]
        widest = max(heads, key=usual_width, default=[])
        if not any(headers):
            headers = [wanted.bare_list(head) if head is widest else None for head in heads]
        if not any(headers):
            raise wanted.not_found(file.name, widest)
        for header, head, sheet in zip(headers, heads, sheets, strict=True):
            for line, cells in chain(head, sheet) if header else ():
                if header and line > header.line and (fields := _fields(cells, header, protected=False)):
                    yield line, fields


def _delimited_rows(file: File, wanted: Wanted, meter: Meter | None) -> Rows:
    lines = text_lines(file, meter)
    head = _head(lines)
    separator, header = _layout(file.name, head, wanted)
    for line, cells in delimited_rows(file.name, chain(head, lines), separator):
        if line <= header.line:
            continue
        if isinstance(cells, Fault):
            yield line, cells
        elif len(cells) > header.width and "".join(cells[header.width :]).strip():
            cause = f"there are {len(cells)} cells under {header.width} headings"
            yield line, Fault(f"{cause}; put quotation marks around text that contains {separator!r}")
        elif fields := _fields(cells, header, protected=True):
            yield line, fields


def _head(lines: Iterator[str]) -> list[str]:
    head: list[str] = []
    while len(head) < 2 * HEAD_ROWS and sum(map(len, head)) < limits.MB and (line := next(lines, "")):
        head.append(line)
    return head


def _layout(name: str, head: list[str], wanted: Wanted) -> tuple[str, Header]:
    """The separator under which the header names the most fields."""
    if sum(line.count("\0") for line in head) > len(head):
        raise MusterError(f"{name} is not a table or any other kind of text. Use CSV or .xlsx.")
    readings = {separator: _sample(head, separator) for separator in NO_SEPARATOR + SEPARATORS}
    found = [(separator, header) for separator, rows in readings.items() if (header := wanted.header(rows))]
    if found:
        return max(found, key=lambda pair: (len(pair[1].positions), pair[1].width))
    widest = max(readings.values(), key=usual_width)
    if usual_width(widest) == 1 and (header := wanted.bare_list(readings[NO_SEPARATOR])):
        return NO_SEPARATOR, header
    raise wanted.not_found(name, widest)


def _sample(head: list[str], separator: str) -> list[Cells]:
    rows: list[Cells] = []
    with suppress(MusterError):  # Faults are reported when the file is read in earnest.
        for line, cells in islice(delimited_rows("", head, separator), HEAD_ROWS):
            if not isinstance(cells, Fault):
                rows.append((line, cells[: limits.MAX_COLUMNS]))
    return rows


def _fields(cells: list[str], header: Header, protected: bool) -> dict[str, str]:
    if cells == header.cells and len(header.positions) > 1:  # Files joined end to end repeat it.
        return {}
    if len(cells) < header.width:
        cells += [""] * (header.width - len(cells))
    fields = {}
    for field, place in header.positions.items():
        if text := cells[place].strip():
            fields[field] = unprotect(text) if text[0] == "'" and protected else text
    return fields
