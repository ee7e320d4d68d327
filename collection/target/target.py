"""A list's quotas, against what it has collected."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

ValueId = str
"""Stays the same when a value is renamed. It is text, so that it can be a key in JSON."""


@dataclass(frozen=True)
class Target:
    quotas: Mapping[ValueId, int]
    """Every value of the campaign, zeros included."""
    collected: Mapping[ValueId, int] = field(default_factory=dict)
    keeps_surplus: bool = False
    """Whether quotas are only an aim, so that any entity is collected until the list has its size."""

    @property
    def places_left(self) -> int:
        return max(sum(self.quotas.values()) - sum(self.collected.values()), 0)

    @property
    def is_complete(self) -> bool:
        return not (self.places_left if self.keeps_surplus else self.unfilled)

    @property
    def unfilled(self) -> list[ValueId]:
        return [value for value in self.quotas if self.room(value)]

    @property
    def balance(self) -> float | None:
        """The part of the list in the target's proportions: one minus the total variation distance."""
        collected, size = sum(self.collected.values()), sum(self.quotas.values())
        if not collected:
            return None
        return sum(
            min(count / collected, self.quotas[value] / size) for value, count in self.collected.items()
        )

    def room(self, value: ValueId) -> int:
        return max(self.quotas.get(value, 0) - self.collected.get(value, 0), 0)

    def accepts(self, value: ValueId) -> bool:
        """Whether a new entity of this value would be collected, and not set aside as spare."""
        return bool(self.places_left if self.keeps_surplus else self.room(value))

    def with_entity(self, value: ValueId) -> Self:
        return replace(self, collected={**self.collected, value: self.collected.get(value, 0) + 1})

    def limits(self) -> list[tuple[Collection[ValueId], int]]:
        """Each set of values whose entities compete for places, with the number of those places."""
        if self.keeps_surplus:
            return [(list(self.quotas), sum(self.quotas.values()))]
        return [([value], quota) for value, quota in self.quotas.items()]

    def has_room_for(self, tasks: int) -> bool:
        """Whether this many tasks leave every unfilled value open, whatever they ask for."""
        rooms = [self.places_left] if self.keeps_surplus else map(self.room, self.unfilled)
        return tasks <= min(rooms, default=0)

    def after_claims(self, menus: Sequence[Collection[ValueId] | None]) -> Self:
        """Count a value as full if tasks with these menus claim more than its room.

        A task claims an equal part of one place in each unfilled value that it asks for.
        """
        if len(menus) > self.places_left:
            return replace(self, collected=self.quotas)
        if self.keeps_surplus:
            return self
        claimed: defaultdict[ValueId, float] = defaultdict(float)
        for menu in menus:
            asked = [value for value in menu or self.quotas if self.room(value)]
            for value in asked:
                claimed[value] += 1 / len(asked)
        full = {value: self.quotas[value] for value, places in claimed.items() if places > self.room(value)}
        return replace(self, collected={**self.collected, **full})
