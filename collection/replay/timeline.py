"""Cutting a log into time points."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from collection.replay.log import LogRow
from muster.errors import MusterError
from muster.files.dates import DateColumn

PAPER_STEP = 5.0

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
# Days since 1900, from 1982 to 2064. The time of day, as a fraction, tells them from a count.
_SPREADSHEET_DATE = re.compile(r"[345]\d{4}(?:[.,]\d+)?")


def time_points(rows: Sequence[LogRow], step: float) -> list[list[LogRow]]:
    """The rows in time order, grouped by `step`: hours for dates, and the log's own unit for numbers."""
    if not (math.isfinite(step) and step > 0):
        raise MusterError("The time step must be more than zero.", field="step")
    timed = sorted(zip(row_times(rows), rows, strict=True), key=lambda each: each[0])
    points: dict[float, list[LogRow]] = defaultdict(list)
    for time, row in timed:
        points[(time - timed[0][0]) // step].append(row)
    return list(points.values())


def row_times(rows: Sequence[LogRow]) -> list[float]:
    """Each row's time: in hours if the log has dates, and as written if it has numbers."""
    if all(_SPREADSHEET_DATE.fullmatch(row.time) for row in rows) and not all(
        row.time.isdecimal() for row in rows
    ):
        return [float(row.time.replace(",", ".")) * 24 for row in rows]
    has_numbers = bool(_NUMBER.fullmatch(rows[0].time))
    dates = DateColumn(lambda: (row.time for row in rows))
    times = []
    for row in rows:
        is_number = bool(_NUMBER.fullmatch(row.time))
        if has_numbers and is_number:
            times.append(float(row.time))
        elif not has_numbers and not is_number and (moment := dates.parse(row.time, row.line)):
            times.append(moment.timestamp() / 3600)
        else:
            raise MusterError(
                f"Line {row.line}: time order needs a time in every row, all dates or all numbers."
            )
    return times
