"""Rows of CSV and its relatives, where one stray quotation mark spoils one row and no more."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from muster.errors import MusterError
from muster.files import limits

SEPARATORS = ",\t;|"
NO_SEPARATOR = "\x1f"
LINE_ENDINGS = ("\n", "\r")

Cells = tuple[int, list[str]]


class MalformedRow(NamedTuple):
    """Stands in for a row that cannot be split into its cells."""

    cause: str


CUT_OFF = MalformedRow("the file is cut off in this row")


def delimited_rows(
    name: str, lines: Iterable[str], separator: str, *, expect_cut: bool = False
) -> Iterator[tuple[int, list[str] | MalformedRow]]:
    """Yield each row's first line number and its cells.

    A row that breaks the rules of quoting is cut back to its first line, and its other lines are read again.

    With `expect_cut`, a last row that lacks its line ending and is shorter than all others counts as cut off.
    """
    csv.field_size_limit(limits.MAX_RECORD_BYTES)
    lines = iter(lines)
    row_lines: list[str] = []
    to_reread: deque[str] = deque()
    ran_out = False

    def feed() -> Iterator[str]:
        nonlocal ran_out
        ran_out = False
        while line := to_reread.popleft() if to_reread else next(lines, ""):
            row_lines.append(line)
            if len(row_lines) > limits.MAX_ROW_LINES:
                raise csv.Error
            yield line
        ran_out = True

    number, lines_reread, narrowest = 1, 0, limits.MAX_COLUMNS
    while True:
        with suppress(csv.Error):
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if 0 < len(cells) < narrowest:
                    if expect_cut and number > 2 and not row_lines[-1].endswith(LINE_ENDINGS):
                        yield number, CUT_OFF
                        return
                    narrowest = len(cells)
                yield number, cells
                number += len(row_lines)
                row_lines.clear()
            return
        ends_mid_line = ran_out and not row_lines[-1].endswith(LINE_ENDINGS)
        if ends_mid_line and not _is_stray_quote(row_lines, separator, narrowest):
            yield number, CUT_OFF
            return
        lines_reread += len(row_lines)
        if lines_reread > 10 * (number + limits.MAX_ROW_LINES):  # This bound keeps the time linear.
            raise MusterError(f"{name} has too many unclosed quotation marks, as in line {number}.")
        yield number, _split_leniently(row_lines[0], separator)
        to_reread.extendleft(reversed(row_lines[1:]))
        row_lines.clear()
        number += 1


def _is_stray_quote(lines: list[str], separator: str, width: int) -> bool:
    """Whether the lines after an unclosed quotation mark are rows of their own, and no cell's text."""
    return len(lines) > 1 and width > 1 and all(line.count(separator) >= width - 1 for line in lines[1:])


def _split_leniently(line: str, separator: str) -> list[str] | MalformedRow:
    """Split a line that breaks the rules of quoting, if its meaning is clear all the same."""
    if separator in ("\t", NO_SEPARATOR):  # Such files are often written with no quoting at all.
        return line.rstrip("\r\n").split(separator)
    if line.count('"') % 2:
        return MalformedRow("a quotation mark is not closed")
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
