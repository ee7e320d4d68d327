"""What a list should hold, whatever has been collected: quotas on each attribute, and limits on open ones."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce

import numpy as np
from numpy.typing import NDArray

MOST_ATTRIBUTES = 4
MOST_COMBINATIONS = 20_000

ValueId = str
"""Stays the same when a value is renamed, and is unique across attributes. It is text, for JSON's keys."""
ValueIds = tuple[ValueId, ...]
"""An entity's combination: its value of each attribute with quotas, and then of each open attribute."""


@dataclass(frozen=True)
class Mix:
    """A grid, here and in the policies, is an array with one axis for each attribute that has quotas."""

    quotas: Sequence[Mapping[ValueId, int]]
    """For each attribute, all of its values, zeros included. Each attribute's quotas add up to the size."""
    open_limits: Sequence[int] = ()
    """For each open attribute, the most entities that may share one of its values."""
    crossed: bool = False
    """Whether each combination has a quota of its own, and not only each value."""
    keeps_surplus: bool = False
    """Whether quotas are only an aim, so that any entity is collected until the list has its size."""

    @cached_property
    def size(self) -> int:
        return sum(self.quotas[0].values())

    @cached_property
    def attributes(self) -> list[list[ValueId]]:
        return [list(quotas) for quotas in self.quotas]

    @cached_property
    def values(self) -> list[ValueId]:
        return [value for values in self.attributes for value in values]

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.quotas))

    @cached_property
    def _positions(self) -> dict[ValueId, int]:
        return {value: position for values in self.attributes for position, value in enumerate(values)}

    def position(self, combination: ValueIds) -> tuple[int, ...]:
        """Where a combination is in a grid."""
        return tuple(self._positions[value] for value in combination[: len(self.shape)])

    def combination_at(self, position: Sequence[int]) -> ValueIds:
        return tuple(values[place] for values, place in zip(self.attributes, position, strict=True))

    def grid(self, counts: Mapping[ValueIds, int]) -> NDArray[np.int64]:
        cells = np.fromiter(map(self.cell_number, counts), np.intp, len(counts))
        totals = np.bincount(cells, np.fromiter(counts.values(), float, len(counts)), math.prod(self.shape))
        return totals.astype(np.int64).reshape(self.shape)

    @cached_property
    def cell_number(self) -> Callable[[ValueIds], int]:
        """A combination's place in a flattened grid. Every answer needs it for every combination."""
        return cache(lambda combination: int(np.ravel_multi_index(self.position(combination), self.shape)))

    def mask(self, menu: Collection[ValueId] | None) -> NDArray[np.bool_]:
        """The grid of the combinations that a menu allows: those whose values are all on it. None is any."""
        allowed = set(self.values if menu is None else menu)
        axes = [np.fromiter(map(allowed.__contains__, values), bool) for values in self.attributes]
        return reduce(np.logical_and.outer, axes)

    @cached_property
    def limits(self) -> list[NDArray[np.int64]]:
        """The limits on the grid. Each limits the grid's sums over the axes on which its length is 1."""
        if self.keeps_surplus:
            return [np.full([1] * len(self.shape), self.size)]
        by_attribute = list(np.ix_(*(list(quotas.values()) for quotas in self.quotas)))
        return [_crossed_quotas(by_attribute, self.size)] if self.crossed else by_attribute


def sums_for(limit: NDArray[np.generic], grid: NDArray[np.generic]) -> NDArray[np.int64]:
    """The sums of a grid that one of `Mix.limits` applies to."""
    summed_axes = tuple(axis for axis, length in enumerate(limit.shape) if length == 1)
    sums: NDArray[np.int64] = grid.sum(axis=summed_axes, keepdims=True)
    return sums


def _crossed_quotas(by_attribute: Sequence[NDArray[np.int64]], size: int) -> NDArray[np.int64]:
    """Each combination's share is the product of its values' shares. Rounding keeps every value's quota."""
    ideal = size * np.asarray(math.prod(quotas / size for quotas in by_attribute))
    rounded: NDArray[np.int64] = np.floor(ideal + 1e-9).astype(np.int64)
    for _ in range(size - int(rounded.sum())):
        has_room = reduce(np.logical_and, (sums_for(quotas, rounded) < quotas for quotas in by_attribute))
        rounded.flat[np.where(has_room, ideal - rounded, -np.inf).argmax()] += 1
    return rounded
