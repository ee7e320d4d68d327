"""Charts as plain data. `{% chart %}` puts one on a page, and static/muster/charts.js draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Series:
    label: str
    data: Sequence[float] | Sequence[tuple[float, float]]  # Heights of bars, or points of a line.
    tone: Literal["main", "quiet", "warn", "muted"] = "main"
    dashed: bool = False


@dataclass(frozen=True)
class Chart:
    kind: Literal["bar", "line"]
    description: str
    series: Sequence[Series]
    labels: Sequence[str] = ()
    horizontal: bool = False
    x_title: str = ""
    y_title: str = ""
