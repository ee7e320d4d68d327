"""What every policy is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from collection.estimation import Estimator, WorkerProfile
from collection.selection import Selector
from collection.statuses import TaskReason, Wait
from collection.target import Target, ValueId

LONGEST_AVOID_LIST = 20
NAMES_PER_VALUE = 2 * LONGEST_AVOID_LIST  # Some will be the worker's own, which are not listed.
MOST_DEPARTED = 1000

Plan = dict[str, Any]
CommonNames = Mapping[ValueId, Sequence[tuple[str, int]]]
"""Each value's most given names, with their counts. Among equals, the oldest comes first."""


@dataclass(frozen=True)
class Question:
    reason: TaskReason
    values: tuple[ValueId, ...] | None = None
    """None asks for any value."""
    avoid: tuple[str, ...] = ()
    unlisted: float = 0.0
    """About how many known names an answer could repeat. Keep it with the task, and hand it to the tally."""


@dataclass(frozen=True)
class Policy(ABC):
    estimator: Estimator
    selector: Selector
    max_values: int | None

    keeps_surplus: ClassVar[bool] = False
    """What to set as `Target.keeps_surplus`."""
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
        self, target: Target, worker: WorkerProfile, plan: Plan, names: CommonNames | None = None
    ) -> Question | Wait:
        """The plan may be empty or stale, and need not know this worker."""
        if target.is_complete:
            return Wait.COMPLETE
        if not wanted_from(target, worker):
            return Wait.NOTHING_LEFT
        return self._choose(target, worker, plan, names or {})

    @abstractmethod
    def _choose(
        self, target: Target, worker: WorkerProfile, plan: Plan, names: CommonNames
    ) -> Question | Wait: ...


def wanted_from(target: Target, worker: WorkerProfile) -> list[ValueId]:
    """The values that would be collected, less those that the worker has passed on."""
    return [value for value in target.quotas if value not in worker.tally.passed and target.accepts(value)]
