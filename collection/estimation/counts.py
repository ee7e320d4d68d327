"""Workers' tallies as arrays, with one column per value of the campaign."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from collection.estimation.tally import Menu, Tally

Floats = NDArray[np.float64]

_NO_MENUS = {frozenset[str](): 0}


@dataclass(frozen=True)
class WorkerProfile:
    id: str
    tally: Tally = field(default_factory=Tally)
    affinities: Mapping[str, float] | None = None
    """How much their posts are about each value: zero or more, on one scale for the whole crowd."""
    given: Collection[str] = ()
    """Names that they gave themselves, which need no place on their avoid list."""


@dataclass(frozen=True)
class CrowdCounts:
    counts: Floats
    """Workers by values: answers and labels."""
    passes: Floats
    silences: Floats
    affinities: Floats
    """Workers by values; NaN where posts say nothing."""
    menus: Floats
    """One row of zeros and ones for each menu of each worker, in the workers' order."""
    uses: Floats
    owners: NDArray[np.intp]
    first_menus: NDArray[np.intp]

    @classmethod
    def of(cls, workers: Sequence[WorkerProfile], values: Sequence[str]) -> Self:
        tallies = [worker.tally for worker in workers]
        menus = [tally.menus or _NO_MENUS for tally in tallies]
        lengths = np.array([len(each) for each in menus], dtype=np.intp)
        distinct: dict[Menu, int] = {}
        kinds = [distinct.setdefault(menu, len(distinct)) for each in menus for menu in each]
        return cls(
            counts=table([tally.answers for tally in tallies], values)
            + table([tally.labels for tally in tallies], values),
            passes=np.array([tally.passes for tally in tallies], dtype=float),
            silences=np.array([tally.silences for tally in tallies], dtype=float),
            affinities=table([worker.affinities or {} for worker in workers], values, missing=np.nan),
            menus=table([dict.fromkeys(menu, 1) for menu in distinct], values)[kinds],
            uses=np.array([uses for each in menus for uses in each.values()], dtype=float),
            owners=np.repeat(np.arange(len(workers)), lengths),
            first_menus=np.cumsum(lengths) - lengths,
        )

    @property
    def faces(self) -> Floats:
        """The counts, with silence as one more column."""
        return np.column_stack([self.counts, self.silences])


def table(rows: Sequence[Mapping[str, float]], values: Sequence[str], missing: float = 0.0) -> Floats:
    """Numbers keyed by value, as an array. Values that the campaign no longer has are left out."""
    places = {value: place for place, value in enumerate(values)}
    result = np.full((len(rows), len(values)), missing)
    for line, numbers in enumerate(rows):
        for value, number in numbers.items():
            if value in places:
                result[line, places[value]] = number
    return result


def row(numbers: Mapping[str, float], values: Sequence[str], missing: float = 0.0) -> Floats:
    return np.array([numbers.get(value, missing) for value in values], dtype=float)


def by_value(numbers: Floats, values: Sequence[str]) -> dict[str, float]:
    return dict(zip(values, numbers.tolist(), strict=True))
