"""The columns that the user chose to keep, as attributes of a row's authors."""

import html
import re
from collections.abc import Iterable, Sequence

from muster.files.headers import position_of

# What tools write in an empty cell. “NA” and “None” are not here, since they can be a region or a party.
MISSING = {"", "-", "nan", "null", "n/a", "#n/a", "<na>", "\\n"}

_ENTITY = re.compile(r"&#?\w+;")
_PYTHON_LIST = re.compile(r"""\[(?:['"].*['"])?\]""", re.DOTALL)
_QUOTED_ITEM = re.compile(r"""'([^']*)'|"([^"]*)\"""")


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
    cell = _ENTITY.sub(lambda entity: html.unescape(entity[0]), cell)
    if _PYTHON_LIST.fullmatch(cell):
        items = ["".join(groups) for groups in _QUOTED_ITEM.findall(cell)]
    else:
        items = re.split("[;|]", cell)
    tidied = (" ".join(item.split()) for item in items)
    return ["" if item.casefold() in MISSING else item for item in tidied]
