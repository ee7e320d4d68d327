"""The uncertain whole numbers in a forecast."""

from typing import NamedTuple, Self

import numpy as np

from collection.estimation.evidence import Floats

DRAWS = 500
TAIL = 0.1


class Interval(NamedTuple):
    """An 80% interval around a median."""

    low: int
    middle: int
    high: int

    @classmethod
    def of(cls, draws: Floats) -> Self:
        # Plain quantiles of a few whole numbers would hold far more than 80%, so take the nearest tails.
        numbers, counts = np.unique(draws.round(), return_counts=True)
        up_to = np.cumsum(counts) / len(draws)
        below = up_to - counts / len(draws)
        middle = int(numbers[np.searchsorted(up_to, 0.5)])
        low, high = numbers[np.abs(below - TAIL).argmin()], numbers[np.abs(1 - up_to - TAIL).argmin()]
        return cls(min(int(low), middle), middle, max(int(high), middle))
