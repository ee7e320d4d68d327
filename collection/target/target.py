"""A mix, against the entities that have been found and those of them that are in the list."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import chain, combinations
from typing import Self

import numpy as np
from numpy.typing import NDArray

from collection.target.choosing import Counts, largest_list
from collection.target.mix import Mix, ValueId, ValueIds, sums_for

Grid = NDArray[np.bool_]


@dataclass(frozen=True)
class Target:
    mix: Mix
    found: Counts = field(default_factory=dict)
    """The entities that could be in the list: collected and spare."""
    listed: Counts = field(default_factory=dict)
    claimed: Grid | None = field(default=None, compare=False)
    """The combinations whose last places other workers are about to fill."""

    @cached_property
    def places_left(self) -> int:
        return max(self.mix.size - sum(self.listed.values()), 0)

    @property
    def is_complete(self) -> bool:
        return not self.places_left

    @cached_property
    def collected(self) -> Counter[ValueId]:
        """The entities in the list, by value."""
        counts: Counter[ValueId] = Counter()
        for combination, count in self.listed.items():
            for value in combination:
                counts[value] += count
        return counts

    @cached_property
    def rooms(self) -> dict[ValueId, int]:
        """The places that each value's quota still has."""
        collected = self.collected
        return {
            value: max(quota - collected.get(value, 0), 0)
            for quotas in self.mix.quotas
            for value, quota in quotas.items()
        }

    @property
    def full_open_values(self) -> list[ValueId]:
        """The values of open attributes that have reached their limit."""
        limits = list(enumerate(self.mix.open_limits, start=len(self.mix.shape)))
        full = (each[at] for each in self.listed for at, most in limits if self.collected[each[at]] >= most)
        return list(dict.fromkeys(full))

    @property
    def balance(self) -> float | None:
        """The part of the list in the quotas' proportions, on the attribute where that is least.

        This is one minus the total variation distance.
        """
        total, size = sum(self.listed.values()), self.mix.size
        if not total:
            return None
        return min(
            sum(min(self.collected[value] / total, quota / size) for value, quota in quotas.items())
            for quotas in self.mix.quotas
        )

    def with_entity(self, combination: ValueIds) -> Self:
        """Add an entity. It takes a free place if it fits one, and otherwise the list is chosen again."""
        grown = replace(self, found=_one_more(self.found, combination))
        if self._fits(combination):
            return replace(grown, listed=_one_more(self.listed, combination))
        is_known_useless = self._knows_what_is_useful and not self.useful[self.mix.position(combination)]
        return grown if is_known_useless or self.is_complete else grown.rechosen()

    def without_entity(self, combination: ValueIds) -> Self:
        """Take out one of the entities in the list, and leave its place empty."""
        found, listed = ({**each, combination: each[combination] - 1} for each in (self.found, self.listed))
        return replace(self, found=found, listed=listed)

    def accepts(self, combination: ValueIds) -> bool:
        """Whether one more entity with these values would make the list longer."""
        return self.with_entity(combination).places_left < self.places_left

    def rechosen(self) -> Self:
        """The largest list that the entities found allow, changed as little as possible."""
        [first_limit, *others] = self.mix.limits
        if not others and not self.mix.open_limits and first_limit.shape == self.mix.shape:
            # Each combination has its own quota, so none competes with another.
            quota = {each: int(first_limit[self.mix.position(each)]) for each in self.found}
            return replace(self, listed={each: min(count, quota[each]) for each, count in self.found.items()})
        return replace(self, listed=largest_list(self.mix, self.found, self.listed) if self.found else {})

    @cached_property
    def useful(self) -> Grid:
        """The combinations of which one more entity would make the list longer.

        With more than two attributes, or an open one, those that need several swaps may be left out.
        """
        if self._is_transportation:
            (rows, _), (columns, _) = self._reachable
            return np.logical_and.outer(rows, columns)
        return self.free | self._useful_after_one_swap() if len(self.mix.limits) > 1 else self.free

    @cached_property
    def free(self) -> Grid:
        """The combinations that fit a free place."""
        return np.broadcast_to(reduce(np.logical_and, (room > 0 for room in self.room_grids)), self.mix.shape)

    def _useful_after_one_swap(self) -> Grid:
        """The combinations that would enter the list together with a spare, in place of one listed entity.

        The spare takes over some of that entity's values, and the new entity takes over the others.
        """
        spare, axes = self._has_usable_spare, range(len(self.mix.shape))
        useful, has_room = np.zeros(self.mix.shape, dtype=bool), [room > 0 for room in self.room_grids]
        for shared in chain.from_iterable(combinations(axes, count) for count in axes[1:] if spare.any()):
            others = tuple(axis for axis in axes if axis not in shared)
            fitting = reduce(np.logical_and, (has_room[axis] for axis in others), spare)
            replaceable = (self._listed_grid > 0) & fitting.any(axis=others, keepdims=True)
            freed = replaceable.any(axis=shared, keepdims=True)
            useful |= reduce(np.logical_and, (has_room[axis] for axis in shared), freed)
        return useful

    @cached_property
    def wanted(self) -> Grid:
        """The useful combinations, and those that could become so together with another new entity."""
        wanted = self.useful
        if self._is_transportation:
            (rows, columns_reached), (columns, rows_reached) = self._reachable
            wanted = np.logical_and.outer(rows, ~columns_reached) | np.logical_and.outer(
                ~rows_reached, columns
            )
        elif len(self.mix.limits) > 1:
            fills_a_value = reduce(np.logical_or, (room > 0 for room in self.room_grids))
            wanted = wanted | (fills_a_value & ~self._has_usable_spare)
        if full := set(self.full_open_values):
            # An entity with another open value could replace a listed one, and so let a spare in.
            spares = (each for each, count in self.found.items() if count > self.listed.get(each, 0))
            contested = full.intersection(chain.from_iterable(spares))
            holders = {each: count for each, count in self.listed.items() if contested.intersection(each)}
            wanted = wanted | ((self.mix.grid(holders) > 0) & ~self._has_usable_spare)
        wanted = wanted & reduce(np.logical_and, (limit > 0 for limit in self.mix.limits))
        return wanted if self.claimed is None else wanted & ~self.claimed

    @property
    def obstacles(self) -> list[ValueIds]:
        """The useful combinations, the least found first. A stalled list is waiting for these."""
        found = self.found_grid
        positions = sorted(np.argwhere(self.useful).tolist(), key=lambda position: found[tuple(position)])
        return [self.mix.combination_at(position) for position in positions]

    def has_room_for(self, tasks: int) -> bool:
        """Whether this many tasks leave every unfilled quota open, whatever they ask for."""
        return all(tasks <= room[room > 0].min(initial=self.places_left) for room in self.room_grids)

    def after_claims(self, menus: Sequence[Collection[ValueId] | None]) -> Self:
        """Mark as claimed the quotas of which tasks with these menus claim more than the room.

        A task claims an equal part of one place in each useful combination that it asks for.
        """
        claims = np.zeros(self.mix.shape)
        for menu, tasks in Counter(frozenset(menu) if menu else None for menu in menus).items():
            asked = self.mix.mask(menu) & self.useful
            claims += tasks * asked / max(asked.sum(), 1)
        claimed = np.full(self.mix.shape, len(menus) > self.places_left)
        for room in self.room_grids:
            claimed |= (room > 0) & (sums_for(room, claims) > room + 1e-9)
        return replace(self, claimed=claimed)

    def _fits(self, combination: ValueIds) -> bool:
        position, open_values = self.mix.position(combination), combination[len(self.mix.shape) :]
        within_quotas = all(np.broadcast_to(room, self.mix.shape)[position] > 0 for room in self.room_grids)
        limits = zip(open_values, self.mix.open_limits, strict=True)
        return within_quotas and all(self.collected[value] < most for value, most in limits)

    @cached_property
    def _has_usable_spare(self) -> Grid:
        """The combinations that have a spare which no full value of an open attribute keeps out."""
        full = set(self.full_open_values)
        if not full:
            return self.found_grid > self._listed_grid
        unblocked = (each for each in self.found if full.isdisjoint(each))
        return self.mix.grid({each: self.found[each] - self.listed.get(each, 0) for each in unblocked}) > 0

    @cached_property
    def found_grid(self) -> NDArray[np.int64]:
        return self.mix.grid(self.found)

    @cached_property
    def _listed_grid(self) -> NDArray[np.int64]:
        return self.mix.grid(self.listed)

    @cached_property
    def room_grids(self) -> list[NDArray[np.int64]]:
        """The places left under each of `Mix.limits`."""
        return [limit - sums_for(limit, self._listed_grid) for limit in self.mix.limits]

    @property
    def _is_transportation(self) -> bool:
        """Two attributes balanced separately are a transportation problem, whose list is a maximum flow."""
        return len(self.mix.limits) == 2 and not self.mix.open_limits

    @property
    def _knows_what_is_useful(self) -> bool:
        return len(self.mix.limits) <= 2 and not self.mix.open_limits

    @cached_property
    def _reachable(self) -> list[tuple[Grid, Grid]]:
        """What the flow's residual graph connects to the rows with room, and to the columns with room."""
        listed, spare = self._listed_grid > 0, self.found_grid > self._listed_grid
        rows, columns = (room.ravel() > 0 for room in self.room_grids)
        return [_can_take_one_more(rows, spare, listed), _can_take_one_more(columns, spare.T, listed.T)]


def _can_take_one_more(rows: Grid, spare: Grid, listed: Grid) -> tuple[Grid, Grid]:
    """The rows that have room or could get it by swaps, and the columns in which those rows have spares.

    A row gets room when a spare from a row with room replaces one of its entities, in the same column.
    """
    while True:
        columns = np.asarray(spare[rows].any(axis=0))
        grown = rows | listed[:, columns].any(axis=1)
        if (grown == rows).all():
            return rows, columns
        rows = grown


def _one_more(counts: Counts, combination: ValueIds) -> Counts:
    return {**counts, combination: counts.get(combination, 0) + 1}
