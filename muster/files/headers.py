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
    """A table without a header has one of empty cells, on the line before its first row."""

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
def name_key(name: str) -> str:
    """Makes one name of “Author ID”, “author_id” and “authorId”."""
    folded = unicodedata.normalize("NFKC", name[:LONGEST_HEADING]).casefold()
    return re.sub(r"[\W_]+", "", folded) or folded.strip()


def position_of(name: str, headings: Sequence[str]) -> int | None:
    """The column that the user means: the one named exactly so, or else the first named alike."""
    if name in headings:
        return headings.index(name)
    return next((place for place, each in enumerate(headings) if name_key(each) == name_key(name)), None)


class WantedColumns:
    """The fields that a caller asks for, with their usual headings and those that the user chose."""

    def __init__(self, columns: Columns, required: Collection[str], chosen: Mapping[str, str] | None) -> None:
        self.chosen = dict(chosen or {})
        self.names = {
            field: [name_key(name) for name in (*names, field)]
            for field, names in columns.items()
            if field not in self.chosen
        }
        self.required = [field for field in columns if field in required or self.chosen.get(field)]

    def positions(self, cells: Sequence[str]) -> dict[str, int]:
        """Where each field is. A field's earlier names win."""
        chosen = {field: position_of(name, cells) for field, name in self.chosen.items() if name}
        found = {field: place for field, place in chosen.items() if place is not None}
        first_places = {name_key(cell[:LONGEST_HEADING]): n for n, cell in reversed(list(enumerate(cells)))}
        for field, names in self.names.items():
            places = (first_places[key] for key in names if key in first_places)
            if (place := next((p for p in places if p not in found.values()), None)) is not None:
                found[field] = place
        return found

    def missing(self, found: Collection[str]) -> list[str]:
        return [field for field in self.required if field not in found]

    def header(self, rows: Sequence[Cells]) -> Header | None:
        """The first of the rows that name the most fields, if it names all that are required."""
        if usual_width(rows) == 1:  # Far down a list, "Name" is an entry, and what precedes it no title.
            rows = [row for row in rows if _filled(row[1])][: TITLE_ROWS + 1] + [
                row for row in rows if _filled(row[1]) > 1
            ]
        headers = [Header(line, cells, self.positions(cells)) for line, cells in rows]
        complete = [header for header in headers if header.positions and not self.missing(header.positions)]
        return max(complete, key=lambda header: len(header.positions), default=None)

    def bare_list(self, rows: Sequence[Cells]) -> Header | None:
        """One column needs no header when only one field is required."""
        if len(self.required) == 1 and not any(self.chosen.values()) and usual_width(rows) == 1:
            first = next(cells for _, cells in rows if any(cells))
            return Header(0, [""] * len(first), {self.required[0]: next(i for i, c in enumerate(first) if c)})
        return None

    def first_full_row(self, rows: Sequence[Cells], is_header: bool) -> Header:
        """The header of a table whose names are unknown, or that has none. Titles above it are narrower."""
        width = usual_width(rows)
        line, cells = next(row for row in rows if _filled(row[1]) >= width)
        if not is_header:
            line = next(line for line, cells in rows if _filled(cells) >= min(width, 2)) - 1
            cells = [""] * max(len(cells) for _, cells in rows)
        return Header(line, cells, self.positions(Header(line, cells, {}).headings))


def usual_width(rows: Sequence[Cells]) -> int:
    """How many cells most rows fill, at least."""
    widths = sorted(filter(None, (_filled(cells) for _, cells in rows)))
    return widths[len(widths) // 3] if widths else 0


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
