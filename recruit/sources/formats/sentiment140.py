"""The Sentiment140 layout: polarity, id, date, query, user and text, with no header."""

import re
from collections.abc import Iterator

from muster.files.delimited import MalformedRow, delimited_rows
from muster.files.streams import File, ProgressCallback
from muster.files.text import text_lines
from recruit.sources.columns import Columns
from recruit.sources.context import ReadContext
from recruit.sources.formats import plain
from recruit.sources.items import Skip, convert_items
from recruit.sources.records import Record
from recruit.sources.rows import RowReader, WholeColumns

# It names people by handle, where Twitter's own files use numbers, which a handle can equal.
SOURCE = "sentiment140"
HEADINGS = ("polarity", "id", "date", "query", "handle", "text")

_ROW = re.compile(r'\s*"?[024]"?([,;\t])"?[\d.E+]+"?\1"?\w{3} \w{3} \d\d \d\d:\d\d:\d\d \w+ \d{4}')


def separator(start: str) -> str:
    """The separator if a file starts in this layout, or else ""."""
    return match[1] if (match := _ROW.match(start)) else ""


def read(file: File, context: ReadContext, separator: str) -> Iterator[Record]:
    def rows(progress: ProgressCallback | None = None) -> Iterator[tuple[int, list[str] | Skip]]:
        for line, cells in delimited_rows(file.name, text_lines(file, progress), separator):
            if any(cells):
                yield line, _row(cells)

    def values(field: str) -> Iterator[str]:
        return (cells[columns.positions[field]] for _, cells in rows() if isinstance(cells, list))

    columns = Columns(HEADINGS, [], {})
    reader = RowReader(columns, [], WholeColumns(file.name, context, values), SOURCE, str.strip)
    return convert_items(file.name, rows(context.progress_for(file)), reader.convert)


def _row(cells: list[str] | MalformedRow) -> list[str] | Skip:
    if isinstance(cells, MalformedRow):
        return plain.bad_row(cells)
    if len(cells) < len(HEADINGS) or any(cells[len(HEADINGS) :]):
        return plain.bad_row(MalformedRow(f"there are {len(cells)} cells, not {len(HEADINGS)}"))
    return cells
