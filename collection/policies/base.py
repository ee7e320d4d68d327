"""What every policy is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from collection.estimation import Estimator, WorkerProfile
from collection.selection import Selector
from collection.statuses import TaskReason, Wait
from collection.target import Grid, Mix, Target, ValueId, ValueIds

LONGEST_AVOID_LIST = 20
NAMES_KEPT = 2 * LONGEST_AVOID_LIST  # Some will be the worker's own, which are not listed.
MOST_DEPARTED = 1000

Plan = dict[str, Any]


@dataclass(frozen=True)
class KnownNames:
    """The names that a campaign has, by combination."""

    counts: Mapping[ValueIds, int] = field(default_factory=dict)
    most_given: Callable[[Sequence[ValueIds]], Mapping[ValueIds, Sequence[tuple[str, int]]]] = lambda _: {}
    """Looks up these combinations' most given names, with their counts. Among equals the oldest is first."""


@dataclass(frozen=True)
class Question:
    reason: TaskReason
    values: tuple[ValueId, ...] | None = None
    """The menu: the values allowed, of all attributes together. None asks for anything."""
    avoid: tuple[str, ...] = ()
    unlisted: float = 0.0
    """About how many known names an answer could repeat. Keep it with the task, and hand it to the tally."""


@dataclass(frozen=True)
class Policy(ABC):
    estimator: Estimator
    selector: Selector

    keeps_surplus: ClassVar[bool] = False
    """Whether entities over a quota are collected, rather than spare."""
    counts_silence: ClassVar[bool] = False
    """Whether a task that goes unanswered for a time point is evidence about the worker."""

    def plan(
        self,
        target: Target,
        workers: Sequence[WorkerProfile],
        rng: np.random.Generator,
        departed: Sequence[WorkerProfile] = (),
        previous: Plan | None = None,
    ) -> Plan:
        """Work out whatever depends on the whole crowd, for one time point.

        `departed` are those no longer active, in the order they left. With the `previous` plan, a large
        crowd is not refitted at every time point.
        """
        return {}

    def ask(
        self, target: Target, worker: WorkerProfile, plan: Plan, names: KnownNames | None = None
    ) -> Question | Wait:
        """The plan may be empty or stale, and need not know this worker."""
        if target.is_complete:
            return Wait.COMPLETE
        if not wanted_from(target, worker).any():
            return Wait.NOTHING_LEFT
        return self._choose(target, worker, plan, names or KnownNames())

    @abstractmethod
    def _choose(
        self, target: Target, worker: WorkerProfile, plan: Plan, names: KnownNames
    ) -> Question | Wait: ...


def wanted_from(target: Target, worker: WorkerProfile) -> Grid:
    """The combinations that are wanted, less those that the worker has passed on."""
    return without_passed(target.wanted, target.mix, worker)


def without_passed(combinations: Grid, mix: Mix, worker: WorkerProfile) -> Grid:
    for menu in worker.tally.passed:
        combinations = combinations & ~mix.mask(menu)
    return combinations


def values_wanted_from(target: Target, worker: WorkerProfile) -> set[ValueId]:
    """The values that are part of some combination that is still wanted from the worker."""
    positions = zip(target.mix.attributes, np.nonzero(wanted_from(target, worker)), strict=True)
    return {values[place] for values, places in positions for place in set(places.tolist())}
