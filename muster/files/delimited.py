"""Rows of CSV and its relatives, where one stray quotation mark spoils one row and no more."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from muster.errors import MusterError
from muster.files import limits

SEPARATORS = ",\t;|"
NO_SEPARATOR = "\x1f"

Cells = tuple[int, list[str]]


class Fault(NamedTuple):
    """Stands in for a row that cannot be split into its cells."""

    cause: str


def delimited_rows(
    name: str, lines: Iterable[str], separator: str
) -> Iterator[tuple[int, list[str] | Fault]]:
    """Each row's first line number and cells."""
    csv.field_size_limit(limits.MAX_RECORD_BYTES)
    lines = iter(lines)
    taken: list[str] = []
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(lines, ""):
            taken.append(line)
            if len(taken) > limits.MAX_ROW_LINES:
                raise csv.Error
            yield line

    number, lines_reread = 1, 0
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            never_closed = "end of data" in str(error)
        if never_closed and not taken[-1].endswith(("\n", "\r")):
            raise MusterError(
                f"{name} is cut off: it ends inside a quoted cell that starts on line {number}. "
                "Download or save it again."
            )
        lines_reread += len(taken)
        if lines_reread > 10 * (number + limits.MAX_ROW_LINES):  # Or the time would grow as the square.
            raise MusterError(f"{name} has too many unclosed quotation marks, as in line {number}.")
        yield number, _reread(taken[0], separator)
        returned.extendleft(reversed(taken[1:]))
        taken.clear()
        number += 1


def _reread(line: str, separator: str) -> list[str] | Fault:
    """The cells of a line that breaks the rules of quoting, if its meaning is plain all the same."""
    if separator in ("\t", NO_SEPARATOR):  # Such files are often written with no quoting at all.
        return line.rstrip("\r\n").split(separator)
    if line.count('"') % 2:
        return Fault("a quotation mark is not closed")
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
