"""Find the header among a table's first rows."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from muster.errors import MusterError
from muster.files.cells import unprotect
from muster.files.delimited import Cells

PREVIEW_ROWS = 5
TITLE_ROWS = 3

Columns = Mapping[str, Sequence[str]]


class ColumnsNotFoundError(MusterError):
    """Carries what a page needs to offer a mapping: the header, a few rows, and the fields found."""

    def __init__(
        self,
        name: str,
        header: list[str],
        preview: list[list[str]],
        missing: list[str],
        found: dict[str, str],
        chosen: Mapping[str, str],
    ) -> None:
        absent = (f"{field} named “{chosen[field]}”" if chosen.get(field) else field for field in missing)
        shown = ", ".join(f"“{cell[:40]}”" for cell in header[:30])
        super().__init__(
            f"{name} has no column for {' or '.join(absent)}. Its columns are {shown}. "
            "Rename them, or choose which to use."
        )
        self.name, self.header, self.preview, self.missing, self.found = name, header, preview, missing, found


@dataclass(frozen=True)
class Header:
    line: int
    cells: list[str]
    positions: dict[str, int]

    @cached_property
    def width(self) -> int:
        return len(self.cells)


def name_key(name: str) -> str:
    """Makes one name of “Author ID”, “author_id” and “authorId”."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\W_]+", "", folded) or folded.strip()


class Wanted:
    """The columns that a caller asks for. Only the fields in `sharing` may use another field's column."""

    def __init__(
        self,
        columns: Columns,
        required: Collection[str],
        chosen: Mapping[str, str] | None,
        sharing: Collection[str] = (),
    ) -> None:
        self.sharing = sharing
        self.chosen = dict(chosen or {})
        self.names = {
            field: [name_key(name) for name in (*names, field)]
            for field, names in columns.items()
            if field not in self.chosen
        }
        self.required = [field for field in columns if field in required or self.chosen.get(field)]

    def positions(self, cells: Sequence[str]) -> dict[str, int]:
        """Where each field is. A field's earlier names win."""
        keys = [name_key(cell[:200]) for cell in cells]
        found = {}
        for field, name in self.chosen.items():
            if name and name_key(name) in keys:
                found[field] = cells.index(name) if name in cells else keys.index(name_key(name))
        for field, names in self.names.items():
            places = (keys.index(key) for key in names if key in keys)
            taken = () if field in self.sharing else found.values()
            if (place := next((p for p in places if p not in taken), None)) is not None:
                found[field] = place
        return found

    def header(self, rows: Sequence[Cells]) -> Header | None:
        """The first of the rows that name the most fields, if it names all that are required."""
        if usual_width(rows) == 1:  # Far down a list, "Name" is an entry, and what precedes it no title.
            rows = [row for row in rows if _filled(row[1])][: TITLE_ROWS + 1] + [
                row for row in rows if _filled(row[1]) > 1
            ]
        headers = [Header(line, cells, self.positions(cells)) for line, cells in rows]
        complete = [h for h in headers if h.positions and all(f in h.positions for f in self.required)]
        return max(complete, key=lambda header: len(header.positions), default=None)

    def bare_list(self, rows: Sequence[Cells]) -> Header | None:
        """One column needs no header when only one field is required."""
        if len(self.required) == 1 and not any(self.chosen.values()) and usual_width(rows) == 1:
            first = next(cells for _, cells in rows if any(cells))
            return Header(0, [""] * len(first), {self.required[0]: next(i for i, c in enumerate(first) if c)})
        return None

    def not_found(self, name: str, rows: Sequence[Cells]) -> MusterError:
        width = usual_width(rows)
        filled = [[unprotect(cell.strip()) for cell in cells] for _, cells in rows if _filled(cells)]
        if not filled:
            return MusterError(f"{name} is empty.")
        start = next(i for i, cells in enumerate(filled) if _filled(cells) >= width)
        return self.missing(name, filled[start], filled[start + 1 :])

    def missing(self, name: str, header: list[str], rows: list[list[str]]) -> ColumnsNotFoundError:
        found = {field: header[place] for field, place in self.positions(header).items()}
        missing = [field for field in self.required if field not in found]
        return ColumnsNotFoundError(name, header, rows[:PREVIEW_ROWS], missing, found, self.chosen)


def usual_width(rows: Sequence[Cells]) -> int:
    """How many cells most rows fill, at least."""
    widths = sorted(filter(None, (_filled(cells) for _, cells in rows)))
    return widths[len(widths) // 3] if widths else 0


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
