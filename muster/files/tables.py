"""Read a table as people save it: CSV, TSV or xlsx, plain or compressed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from muster.errors import MusterError
from muster.files import limits
from muster.files.cells import unprotect
from muster.files.delimited import NO_SEPARATOR, SEPARATORS, Cells, MalformedRow, delimited_rows
from muster.files.headers import Columns, Header, WantedColumns, usual_width
from muster.files.layouts import LONGEST_CELL, PREVIEW_ROWS, ColumnsNotFoundError, Layout, new_layout
from muster.files.streams import File, ProgressCallback, open_file
from muster.files.text import text_lines
from muster.files.workbooks import open_sheets

HEAD_ROWS = 50

Rows = Iterator[tuple[int, list[Any] | MalformedRow]]


class Row(NamedTuple):
    line: int
    fields: dict[str, str]


@dataclass
class Table:
    """A delimited file, or one sheet of a workbook. Each row has a cell for every heading."""

    file: File
    headings: list[str]
    positions: dict[str, int]  # Of the wanted fields that were found.
    rows: Rows
    text_of: Callable[[Any], str]  # Trims a cell, and undoes what an export did to protect it.
    sheet: str = ""
    unread_sheets: Sequence[str] = ()

    def sample(self, count: int) -> list[list[str]]:
        """Return the text of the first well-formed rows, without consuming them."""
        first = list(islice(self.rows, count))
        self.rows = chain(first, self.rows)
        return [list(map(self.text_of, cells)) for _, cells in first if not isinstance(cells, MalformedRow)]

    def layout(self, wanted: WantedColumns) -> Layout:
        """Return the table's layout. Raises ColumnsNotFoundError if a required field has no column."""
        columns = {field: self.headings[place] for field, place in self.positions.items()}
        rows = self.sample(PREVIEW_ROWS)
        layout = new_layout(self.file, self.headings, rows, columns)
        layout["sheet"], layout["unread_sheets"] = self.sheet, list(self.unread_sheets)
        if missing := wanted.missing(columns):
            raise ColumnsNotFoundError(layout, missing, wanted.chosen)
        layout["read_as"] = [
            {field: row[place][:LONGEST_CELL] for field, place in self.positions.items()} for row in rows
        ]
        return layout

    def fields(self) -> Iterator[Row]:
        """Yield the wanted fields of each row that has any. Raises MusterError at a malformed row."""
        for line, cells in self.rows:
            if isinstance(cells, MalformedRow):
                raise MusterError(f"{self.file.name}, line {line}: {cells.cause}.")
            fields = {field: self.text_of(cells[place]) for field, place in self.positions.items()}
            if any(fields.values()):
                yield Row(line, fields)


def read_table(path: Path | str, columns: Columns, required: Collection[str]) -> Iterator[Row]:
    """Yield every row that is not empty, with the trimmed text of each field in `columns`.

    `columns` maps a field to its usual header names, best first; letter case, spaces and punctuation
    do not count. A field with no column reads as "". Raises ColumnsNotFoundError if a required field
    has no column, and MusterError at a row that cannot be split into its cells.
    """
    wanted = WantedColumns(columns, required, chosen={})
    with open_file(path) as file:
        for table in tables_in(file, wanted):
            table.layout(wanted)
            for line, fields in table.fields():
                yield Row(line, dict.fromkeys(columns, "") | fields)


def tables_in(
    file: File, wanted: WantedColumns, on_progress: ProgressCallback | None = None, *, has_header: bool = True
) -> Iterator[Table]:
    """Yield the tables with the required columns, or else the widest. Read each before taking the next."""
    read = _workbook_tables if file.is_workbook else _delimited_table
    return read(file, wanted, on_progress, has_header)


def _workbook_tables(
    file: File, wanted: WantedColumns, on_progress: ProgressCallback | None, has_header: bool
) -> Iterator[Table]:
    with open_sheets(file, on_progress) as sheets:
        heads = {name: list(islice(rows, HEAD_ROWS)) for name, rows in sheets.items()}
        headers = _named_headers(heads, wanted) if has_header else {}
        if not headers:
            widest = max(heads, key=lambda name: usual_width(heads[name]), default="")
            headers[widest] = _unnamed_header(file, heads.get(widest, []), wanted, has_header)
        unread = [name for name, head in heads.items() if name not in headers and usual_width(head)]
        for name, header in headers.items():
            rows = _rows_under(header, chain(heads[name], sheets[name]))
            yield Table(file, header.headings, header.positions, rows, str.strip, name, unread)


def _delimited_table(
    file: File, wanted: WantedColumns, on_progress: ProgressCallback | None, has_header: bool
) -> Iterator[Table]:
    lines = text_lines(file, on_progress)
    head = _head(lines)
    if sum(line.count("\0") for line in head) > len(head):
        raise MusterError(f"{file.name} is not a table or any other kind of text. Use CSV or .xlsx.")
    samples = {separator: _sample(head, separator) for separator in NO_SEPARATOR + SEPARATORS}
    headers = _named_headers(samples, wanted) if has_header else {}
    if headers:
        separator = max(headers, key=lambda key: (len(headers[key].positions), len(headers[key].cells)))
        header = headers[separator]
    else:
        separator = max(samples, key=lambda key: usual_width(samples[key]))
        header = _unnamed_header(file, samples[separator], wanted, has_header)
    rows = delimited_rows(file.name, chain(head, lines), separator, expect_cut=bool(file.on_cut_off))
    yield Table(file, header.headings, header.positions, _rows_under(header, rows, separator), _cell_text)


def _named_headers(samples: dict[str, list[Cells]], wanted: WantedColumns) -> dict[str, Header]:
    """Return the header of each sample in which one names all the required fields."""
    return {key: header for key, rows in samples.items() if (header := wanted.header(rows))}


def _unnamed_header(file: File, rows: list[Cells], wanted: WantedColumns, has_header: bool) -> Header:
    if not usual_width(rows):
        raise MusterError(f"{file.name} is empty.")
    return wanted.bare_list(rows) or wanted.first_full_row(rows, has_header)


def _rows_under(
    header: Header, rows: Iterable[tuple[int, list[str] | MalformedRow]], separator: str = ""
) -> Rows:
    width = len(header.cells)
    for line, cells in rows:
        if line <= header.line:
            continue
        if isinstance(cells, MalformedRow):
            yield line, cells
        elif separator and len(cells) > width and "".join(cells[width:]).strip():
            cause = f"there are {len(cells)} cells under {width} headings"
            yield line, MalformedRow(f"{cause}; put quotation marks around text that contains {separator!r}")
        # Files that were joined end to end repeat their header, and one copied from Markdown is fenced.
        elif any(cells) and (cells != header.cells or width == 1) and not _is_fence(cells):
            yield line, cells if len(cells) == width else [*cells, *[""] * width][:width]


def _is_fence(cells: list[str]) -> bool:
    return len(cells) == 1 and cells[0].startswith("```")


def _cell_text(cell: str) -> str:
    text = cell.strip()
    return unprotect(text) if text[:1] == "'" else text


def _head(lines: Iterator[str]) -> list[str]:
    """Take the first lines, from which the separator and the header are worked out."""
    head: list[str] = []
    for line in islice(lines, 2 * HEAD_ROWS):
        head.append(line)
        if sum(map(len, head)) >= limits.MB:
            break
    return head


def _sample(head: list[str], separator: str) -> list[Cells]:
    rows: list[Cells] = []
    with suppress(MusterError):  # Errors are reported when the whole file is read.
        for line, cells in islice(delimited_rows("", head, separator), HEAD_ROWS):
            if not isinstance(cells, MalformedRow):
                rows.append((line, cells[: limits.MAX_COLUMNS]))
    return rows
