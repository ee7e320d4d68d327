"""The part of a replay that stands in for a live campaign's database."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from collection.estimation import WorkerProfile
from collection.forecasting.task_log import LoggedTask
from collection.policies import MOST_DEPARTED, NAMES_KEPT, KnownNames, Plan, Policy, Question
from collection.replay.log import LogRow, Repertoire
from collection.target import Mix, Target, ValueIds

Affinities = Mapping[str, Mapping[str, float]]


class ReplayedCampaign:
    """Hands a policy's tasks to recorded workers, and shows the policy only what they have answered."""

    def __init__(self, policy: Policy, mix: Mix, seed: int, affinities: Affinities) -> None:
        self.policy = policy
        self.target = Target(mix)
        self.turns: list[LoggedTask] = []
        self.rounds: list[int] = []
        self._rng = np.random.default_rng([seed, 1])
        self._affinities = affinities
        self._plan: Plan = {}
        self._round = 0
        self._workers: dict[str, WorkerProfile] = {}
        self._given: dict[str, set[str]] = defaultdict(set)
        self._first_rows: dict[str, LogRow] = {}
        self._mentions: dict[ValueIds, Counter[str]] = defaultdict(Counter)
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
        task = self.policy.ask(
            self.target, worker, self._plan, KnownNames(self.target.found, self._most_given)
        )
        if not isinstance(task, Question):
            return False
        asked = set(task.values or self.target.mix.values)
        avoid = {name.casefold() for name in task.avoid}
        fitting = (name for name, row in unused.items() if asked.issuperset(row.values) and name not in avoid)
        entity = next(fitting, None)
        if entity is None:
            worker.tally.record_pass(asked)
            self.turns.append(LoggedTask(key, task.values, task.avoid, None))
        else:
            self.turns.append(self._record_answer(worker, task, unused.pop(entity)))
        self.rounds.append(self._round)
        return True

    def _record_answer(self, worker: WorkerProfile, task: Question, row: LogRow) -> LoggedTask:
        is_new = row.entity.casefold() not in self._first_rows
        first = self._first_rows.setdefault(row.entity.casefold(), row)
        places_before = self.target.places_left
        if is_new:
            self.target = self.target.with_entity(row.values)
        record = worker.tally.record_answer if is_new else worker.tally.record_repeat
        record(row.values, task.values or self.target.mix.values, task.unlisted)
        self._given[worker.id].add(first.entity)
        self._mentions[first.values][first.entity] += 1
        collected = self.target.places_left < places_before
        return LoggedTask(worker.id, task.values, task.avoid, first.entity, first.values, collected)

    def _most_given(self, combinations: Sequence[ValueIds]) -> dict[ValueIds, list[tuple[str, int]]]:
        return {each: self._mentions[each].most_common(NAMES_KEPT) for each in combinations}
