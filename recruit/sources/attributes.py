"""The columns that the user chose to keep, as attributes of a row's authors."""

import re
from collections.abc import Iterable, Sequence

from muster.files.headers import position_of
from recruit.sources.cells import MISSING, quoted_list
from recruit.sources.markup import decode_entities


def kept_headings(keep: Iterable[str], headings: Sequence[str]) -> list[str]:
    """Return the headings that these names mean, in the table's order."""
    places = {position_of(name, headings) for name in keep}
    return [heading for place, heading in enumerate(headings) if place in places]


def values_by_author(cell: str, authors: int) -> list[list[str]] | None:
    """Return each author's values, or None if the cell does not show which co-author has which."""
    items = _items(cell)
    values = list(dict.fromkeys(filter(None, items)))
    if authors > 1 and len(items) == authors:
        return [[item] if item else [] for item in items]
    return [values] * authors if authors == 1 or len(values) < 2 else None


def _items(cell: str) -> list[str]:
    """Split a cell that lists several values. A missing one is returned as an empty string."""
    cell = decode_entities(cell)
    ends_as_list = cell.endswith(("]", ")", "}"))
    items = (ends_as_list and quoted_list(cell)) or re.split("[;|]", cell)
    tidied = (" ".join(item.split()) for item in items)
    return ["" if item.casefold() in MISSING else item for item in tidied]
