"""What every policy is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from collection.estimation import Estimator, WorkerProfile
from collection.selection import Selector

LONGEST_AVOID_LIST = 20
MOST_DEPARTED = 1000

Plan = dict[str, Any]


@dataclass(frozen=True)
class Progress:
    quotas: Mapping[str, int]
    """Every value of the campaign, zeros included."""
    collected: Mapping[str, int]
    names: Mapping[str, Sequence[tuple[str, int]]] = field(default_factory=dict)
    """Per value with room, its 40 or so most given names with their counts. Among equals, oldest first."""

    def room(self, value: str) -> int:
        return max(self.quotas.get(value, 0) - self.collected.get(value, 0), 0)


@dataclass(frozen=True)
class Question:
    values: tuple[str, ...] | None
    avoid: tuple[str, ...]
    reason: str
    unlisted: float = 0.0
    """About how many known names an answer could repeat. Keep it with the task, and hand it to the tally."""


@dataclass(frozen=True)
class Wait:
    reason: str
    final: bool = False


COMPLETE = Wait("We have everything we need. Thank you!", final=True)
NOTHING_LEFT = Wait("You have told us all you know of what we still need. Thank you!", final=True)
OTHERS_FIRST = Wait("We have no question for you just now. Please try again in a moment.")


@dataclass(frozen=True)
class Policy(ABC):
    estimator: Estimator
    selector: Selector
    max_values: int | None

    keeps_surplus: ClassVar[bool] = False
    """Whether a new entity is still collected when its value's quota is full."""
    counts_silence: ClassVar[bool] = False

    def plan(
        self,
        progress: Progress,
        workers: Sequence[WorkerProfile],
        rng: np.random.Generator,
        departed: Sequence[WorkerProfile] = (),
        previous: Plan | None = None,
    ) -> Plan:
        """Work out whatever depends on the whole crowd, for one time point."""
        return {}

    def ask(self, progress: Progress, worker: WorkerProfile, plan: Plan) -> Question | Wait:
        if self.is_complete(progress):
            return COMPLETE
        if wanted := self.wanted_from(progress, worker):
            return self._choose(progress, worker, plan, wanted)
        return NOTHING_LEFT

    def collects(self, progress: Progress, value: str) -> bool:
        return not self.is_complete(progress) if self.keeps_surplus else progress.room(value) > 0

    def is_complete(self, progress: Progress) -> bool:
        if self.keeps_surplus:
            return sum(progress.collected.values()) >= sum(progress.quotas.values())
        return not any(map(progress.room, progress.quotas))

    def wanted_from(self, progress: Progress, worker: WorkerProfile) -> list[str]:
        """The values that would be collected, less those that the worker has passed on."""
        return [
            value
            for value in progress.quotas
            if value not in worker.tally.passed and (self.keeps_surplus or progress.room(value))
        ]

    @abstractmethod
    def _choose(
        self, progress: Progress, worker: WorkerProfile, plan: Plan, wanted: list[str]
    ) -> Question | Wait: ...
