"""Find the header among a table's first rows."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from muster.files.cells import unprotect
from muster.files.delimited import Cells

TITLE_ROWS = 3
LONGEST_HEADING = 200

Columns = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Header:
    """A header row. A table without one gets empty cells, placed on the line before its first row."""

    line: int
    cells: list[str]
    positions: dict[str, int]

    @property
    def headings(self) -> list[str]:
        """A distinct name for each column, by which it can be chosen."""
        headings: dict[str, None] = {}
        for number, cell in enumerate(self.cells, 1):
            heading = " ".join(unprotect(cell.strip()).split())[:LONGEST_HEADING] or f"Column {number}"
            while heading in headings:
                heading += f" ({number})"
            headings[heading] = None
        return list(headings)


@lru_cache(maxsize=10_000)
def label_key(name: str) -> str:
    """Normalise a heading or label, so that “Author ID”, “author_id” and “authorId” are equal."""
    folded = unicodedata.normalize("NFKC", name[:LONGEST_HEADING]).casefold()
    return re.sub(r"[\W_]+", "", folded) or folded.strip()


def position_of(name: str, headings: Sequence[str]) -> int | None:
    """Return the position of the heading with exactly this name, or else of the first with the same key."""
    if name in headings:
        return headings.index(name)
    return next((place for place, each in enumerate(headings) if label_key(each) == label_key(name)), None)


class WantedColumns:
    """The fields that a caller asks for, with their usual headings and those that the user chose."""

    def __init__(self, columns: Columns, required: Collection[str], chosen: Mapping[str, str]) -> None:
        self.chosen = dict(chosen)
        self.names = {
            field: [label_key(name) for name in (*names, field)]
            for field, names in columns.items()
            if field not in self.chosen
        }
        self.required = [field for field in columns if field in required or self.chosen.get(field)]

    def positions(self, cells: Sequence[str]) -> dict[str, int]:
        """Map each field to its column in this row, preferring the user's choice, then its earlier names."""
        chosen = {field: position_of(name, cells) for field, name in self.chosen.items() if name}
        found = {field: place for field, place in chosen.items() if place is not None}
        first_places: dict[str, int] = {}
        for position, cell in enumerate(cells):
            first_places.setdefault(label_key(cell[:LONGEST_HEADING]), position)
        for field, names in self.names.items():
            matches = [first_places[name] for name in names if name in first_places]
            if unused := [place for place in matches if place not in found.values()]:
                found[field] = unused[0]
        return found

    def missing(self, found: Collection[str]) -> list[str]:
        return [field for field in self.required if field not in found]

    def header(self, rows: Sequence[Cells]) -> Header | None:
        """Return the first row that names the most fields, among those that name all the required ones."""
        if usual_width(rows) == 1:  # Far down a one-column list, "Name" is an entry and not a heading.
            top_rows = [row for row in rows if _filled(row[1])][: TITLE_ROWS + 1]
            rows = top_rows + [row for row in rows if _filled(row[1]) > 1]
        headers = [Header(line, cells, self.positions(cells)) for line, cells in rows]
        complete = [header for header in headers if header.positions and not self.missing(header.positions)]
        # A title above the table, such as "Birds", can also be one of a field's usual headings.
        is_wide = usual_width(rows) > 1
        return max(
            complete,
            key=lambda each: (len(each.positions), is_wide and _filled(each.cells) > 1),
            default=None,
        )

    def bare_list(self, rows: Sequence[Cells]) -> Header | None:
        """Return an empty header if the table has one column and only one field is required."""
        if len(self.required) == 1 and not any(self.chosen.values()) and usual_width(rows) == 1:
            first = next(cells for _, cells in rows if any(cells))
            return Header(0, [""] * len(first), {self.required[0]: next(i for i, c in enumerate(first) if c)})
        return None

    def first_full_row(self, rows: Sequence[Cells], is_header: bool) -> Header:
        """Return the first row of the usual width as the header, or an empty header if there is none."""
        width = usual_width(rows)
        line, cells = next(row for row in rows if _filled(row[1]) >= width)
        if not is_header:
            line = next(line for line, cells in rows if _filled(cells) >= min(width, 2)) - 1
            cells = [""] * max(len(cells) for _, cells in rows)
        return Header(line, cells, self.positions(Header(line, cells, {}).headings))


def usual_width(rows: Sequence[Cells]) -> int:
    """Return the number of cells that at least two thirds of the non-empty rows fill."""
    widths = sorted(filter(None, (_filled(cells) for _, cells in rows)))
    return widths[len(widths) // 3] if widths else 0


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
