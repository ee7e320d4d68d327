"""Policies that ask for any entity, and differ in who is asked and what is kept."""

from collections.abc import Sequence

import numpy as np

from collection.estimation import CrowdCounts, WorkerProfile
from collection.estimation.counts import row
from collection.policies.base import MOST_DEPARTED, KnownNames, Plan, Policy, Question, wanted_from
from collection.selection import ENUMERATION_LIMIT, enumeration
from collection.statuses import TaskReason, Wait
from collection.target import Target

WARM_UP = 3


class Quota(Policy):
    """What survey tools do: ask anyone for anything, and set aside whatever is over quota."""

    def _choose(
        self, target: Target, worker: WorkerProfile, plan: Plan, names: KnownNames
    ) -> Question | Wait:
        return Question(TaskReason.ANYTHING)


class NoSelection(Quota):
    """The paper's NoSelect: ask anyone for anything, and keep it all."""

    keeps_surplus = True


class RandomSelection(Policy):
    """The paper's RandomSelect: a random, non-empty set of workers answers at each time point."""

    keeps_surplus = True

    def plan(
        self,
        target: Target,
        workers: Sequence[WorkerProfile],
        rng: np.random.Generator,
        departed: Sequence[WorkerProfile] = (),
        previous: Plan | None = None,
    ) -> Plan:
        useful = [worker for worker in workers if wanted_from(target, worker).any()]
        if not useful:
            return {}
        chosen = rng.random(len(useful)) < 0.5
        chosen[rng.integers(len(useful))] = True
        return {"selected": {worker.id: bool(each) for worker, each in zip(useful, chosen, strict=True)}}

    def _choose(
        self, target: Target, worker: WorkerProfile, plan: Plan, names: KnownNames
    ) -> Question | Wait:
        return Question(TaskReason.DRAWN) if _is_selected(worker, plan) else Wait.OTHERS_FIRST


class CrowdDec(Policy):
    """Algorithm 1 of the paper: only the set of workers whose dice best correct the mix may answer."""

    keeps_surplus = True
    counts_silence = True

    def plan(
        self,
        target: Target,
        workers: Sequence[WorkerProfile],
        rng: np.random.Generator,
        departed: Sequence[WorkerProfile] = (),
        previous: Plan | None = None,
    ) -> Plan:
        ready = [
            each for each in workers if wanted_from(target, each).any() and not _is_warming_up(each, target)
        ]
        if not ready:
            return {}
        candidates = len(ready)
        if self.selector is enumeration and candidates > ENUMERATION_LIMIT:
            # Too many to enumerate: a random few compete, and the rest wait for another time point.
            ready, candidates = [ready[place] for place in rng.permutation(candidates)], ENUMERATION_LIMIT
        crowd, mix = [*ready, *departed[-MOST_DEPARTED:]], target.mix
        # With the attributes side by side, the selector minimises the mean of their divergences.
        dice = np.hstack([self.estimator(CrowdCounts.of(crowd, values))[:, :-1] for values in mix.attributes])
        quotas = np.array([quota for each in mix.quotas for quota in each.values()])
        chosen = self.selector(
            dice[:candidates], quotas / quotas.sum(), row(target.collected, mix.values)
        ).workers
        selected = {ready[place].id for place in chosen}
        return {"selected": {worker.id: worker.id in selected for worker in workers}}

    def _choose(
        self, target: Target, worker: WorkerProfile, plan: Plan, names: KnownNames
    ) -> Question | Wait:
        if _is_warming_up(worker, target):
            return Question(TaskReason.FIRST_ANSWERS)
        if _is_selected(worker, plan):
            return Question(TaskReason.SELECTED)
        return Wait.OTHERS_FIRST


def _is_warming_up(worker: WorkerProfile, target: Target) -> bool:
    seen = worker.tally.answers + worker.tally.labels
    return sum(seen[value] for value in target.mix.attributes[0]) < WARM_UP


def _is_selected(worker: WorkerProfile, plan: Plan) -> bool:
    # Someone who arrived after the plan was made may be the only one here, so they are not held back.
    return bool(plan.get("selected", {}).get(worker.id, True))
