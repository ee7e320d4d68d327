"""The part of a replay that stands in for a live campaign's database."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from collection.estimation import WorkerProfile
from collection.forecasting.task_log import LoggedTask
from collection.policies import MOST_DEPARTED, NAMES_PER_VALUE, Plan, Policy, Question
from collection.replay.log import LogRow, Repertoire
from collection.target import Target

Affinities = Mapping[str, Mapping[str, float]]


class ReplayedCampaign:
    """Hands a policy's tasks to recorded workers, and shows the policy only what they have answered.

    A log's values are never renamed, so their names serve as their ids.
    """

    def __init__(self, policy: Policy, quotas: Mapping[str, int], seed: int, affinities: Affinities) -> None:
        self.policy = policy
        self.target = Target(quotas, keeps_surplus=policy.keeps_surplus)
        self.turns: list[tuple[int, LoggedTask]] = []
        self._rng = np.random.default_rng([seed, 1])
        self._affinities = affinities
        self._top_names: dict[str, list[tuple[str, int]]] = {}
        self._plan: Plan = {}
        self._round = 0
        self._workers: dict[str, WorkerProfile] = {}
        self._given: dict[str, set[str]] = defaultdict(set)
        self._entities: dict[str, tuple[str, str]] = {}
        self._mentions: dict[str, Counter[str]] = defaultdict(Counter)
        self._active: dict[str, WorkerProfile] = {}
        self._departed: dict[str, WorkerProfile] = {}

    def worker(self, key: str) -> WorkerProfile:
        if key not in self._workers:
            self._workers[key] = WorkerProfile(
                key, affinities=self._affinities.get(key), given=self._given[key]
            )
        return self._workers[key]

    def begin_round(self, present: Iterable[str]) -> None:
        self._round += 1
        active = {key: self.worker(key) for key in present}
        everyone = self._departed | self._active
        departed = [worker for key, worker in everyone.items() if key not in active and worker.tally.menus]
        departed = departed[-MOST_DEPARTED:]
        self._active, self._departed = active, {worker.id: worker for worker in departed}
        self._plan = self.policy.plan(self.target, list(active.values()), self._rng, departed, self._plan)

    def note_absence(self, key: str) -> None:
        """Count silence against a worker who would have had a task in the round that just ended."""
        if isinstance(self.policy.ask(self.target, self.worker(key), self._plan), Question):
            self.worker(key).tally.silences += 1

    def serve(self, key: str, unused: Repertoire) -> bool:
        """Let a worker request a task and answer it from `unused`. False if they were told to wait."""
        worker = self.worker(key)
        task = self.policy.ask(self.target, worker, self._plan, self._top_names)
        if not isinstance(task, Question):
            return False
        asked = task.values or self.target.quotas
        avoid = {name.casefold() for name in task.avoid}
        entity = next((e for e, row in unused.items() if row.value in asked and e not in avoid), None)
        if entity is None:
            worker.tally.record_pass(asked)
            self.turns.append(
                (self._round, LoggedTask(key, task.values, task.avoid, None, None, collected=False))
            )
        else:
            self._record_answer(worker, task, unused.pop(entity))
        return True

    def _record_answer(self, worker: WorkerProfile, task: Question, row: LogRow) -> None:
        is_new = row.entity.casefold() not in self._entities
        name, value = self._entities.setdefault(row.entity.casefold(), (row.entity, row.value))
        collected = is_new and self.target.accepts(value)
        if collected:
            self.target = self.target.with_entity(value)
        record = worker.tally.record_answer if is_new else worker.tally.record_repeat
        record(row.value, task.values or self.target.quotas, task.unlisted)
        self._given[worker.id].add(name)
        self._mentions[value][name] += 1
        if self.target.room(value):
            self._top_names[value] = self._mentions[value].most_common(NAMES_PER_VALUE)
        self.turns.append(
            (self._round, LoggedTask(worker.id, task.values, task.avoid, name, value, collected))
        )
