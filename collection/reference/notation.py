"""How a column writes numbers and dates. One cell, such as "1.600" or "04/05/2001", often cannot tell."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from muster.errors import MusterError
from muster.files.dates import DateColumn

# For each thousands separator, a number that is written with it, and one that can be read in no other way.
_GROUPED = {
    ",": (re.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?"), re.compile(r"-?\d{1,3}(,\d{3})+(,\d{3}|\.\d+)")),
    ".": (re.compile(r"-?\d{1,3}(\.\d{3})+(,\d+)?"), re.compile(r"-?\d{1,3}(\.\d{3})+(\.\d{3}|,\d+)")),
}
_NUMBER = re.compile(r"-?[\d.,]+")
_DAY_AND_MONTH = re.compile(r"\d\d?([/.-])\d\d?\1\d{4}")


def plain_notation(sample: Sequence[str]) -> Callable[[str], str]:
    """Return a function that rewrites the column's cells, where the sample shows what they mean."""
    filled = [cell for cell in sample if any(map(str.isdecimal, cell))]
    if filled and all(map(_DAY_AND_MONTH.fullmatch, filled)):
        return partial(_iso_date, DateColumn(lambda: filled))
    if all(map(_NUMBER.fullmatch, filled)):
        for mark, (_, evident) in _GROUPED.items():
            if any(map(evident.fullmatch, filled)):
                return partial(_ungrouped, mark)
    return str


def _ungrouped(mark: str, cell: str) -> str:
    grouped, _ = _GROUPED[mark]
    return cell.replace(mark, "").replace(",", ".") if grouped.fullmatch(cell) else cell


def _iso_date(dates: DateColumn, cell: str) -> str:
    with suppress(MusterError):
        if _DAY_AND_MONTH.fullmatch(cell) and (moment := dates.read(cell)):
            return moment.date().isoformat()
    return cell
