"""The default policy: ask each worker for the missing values that they are likeliest to know."""

from collections.abc import Sequence

import numpy as np

from collection.estimation import DEFAULT_ESTIMATOR, ESTIMATORS, CrowdCounts, WorkerProfile, pooled
from collection.estimation.counts import Floats, by_value, row, table
from collection.estimation.fitting import fit_prior
from collection.estimation.smoothing import normalised
from collection.policies import menus
from collection.policies.base import MOST_DEPARTED, CommonNames, Plan, Policy, Question, wanted_from
from collection.statuses import TaskReason, Wait
from collection.target import Target, ValueId

USUAL_REPEAT_RISK = 0.02
WORKERS_PER_DELAY = 40  # A crowd's prior moves slowly: one of 400 is refitted every ten time points.
LONG_ODDS = 0.25
WEAK_POSTS = 0.8


class Steer(Policy):
    def plan(
        self,
        target: Target,
        workers: Sequence[WorkerProfile],
        rng: np.random.Generator,
        departed: Sequence[WorkerProfile] = (),
        previous: Plan | None = None,
    ) -> Plan:
        if not workers and not departed:
            return {}
        values = list(target.quotas)
        if previous and previous.get("fresh_for", 0) > 1:
            plan = previous | {"fresh_for": previous["fresh_for"] - 1}
        else:
            plan = _fit_crowd([*workers, *departed[-MOST_DEPARTED:]], values)
        if not workers:
            return plan | {"likeliest": {}}

        counts = CrowdCounts.of(workers, values)
        odds = pooled.posterior(counts, pooled.Prior.from_json(plan["prior"], values)).odds
        if self.estimator is not ESTIMATORS[DEFAULT_ESTIMATOR]:
            # The paper's estimators know nothing of passes, so they give only each worker's mix.
            mixes = normalised(self.estimator(counts)[:, :-1])
            odds = mixes * odds.sum(axis=1, keepdims=True)
            plan["mixes"] = {each.id: by_value(mix, values) for each, mix in zip(workers, mixes, strict=True)}
        odds *= table([dict.fromkeys(worker.tally.passed, 0) for worker in workers], values, missing=1)
        plan["likeliest"] = {
            value: workers[column.argmax()].id
            for value, column in zip(values, odds.T, strict=True)
            if column.any()
        }
        return plan

    def _choose(
        self, target: Target, worker: WorkerProfile, plan: Plan, names: CommonNames
    ) -> Question | Wait:
        values, wanted = list(target.quotas), wanted_from(target, worker)
        room = row({value: target.room(value) for value in wanted}, values)
        odds, priority = _odds_and_priorities(worker, plan, values, room)
        if not priority.any():
            return Wait.OTHERS_FIRST

        candidates = np.flatnonzero(room)
        order = candidates[np.argsort(-priority[candidates], kind="stable")][: self.max_values]
        ranked = [values[place] for place in order]
        known = menus.repeatable(target, names, worker, ranked)
        width, unlisted = menus.best_width(odds[order], known, plan.get("repeat_risk", USUAL_REPEAT_RISK))
        narrowed = TaskReason.MOST_NEEDED if width == self.max_values else TaskReason.AVOIDING_REPEATS
        return Question(
            reason=TaskReason.ALL_WANTED if width == len(wanted) else narrowed,
            values=tuple(values[place] for place in np.sort(order[:width])),
            avoid=menus.avoid_list(names, worker, ranked[:width], odds[order[:width]]),
            unlisted=unlisted,
        )


def _odds_and_priorities(
    worker: WorkerProfile, plan: Plan, values: Sequence[ValueId], room: Floats
) -> tuple[Floats, Floats]:
    """For each value, the odds that the worker answers, and how much they are wanted for it.

    Priority grows with the value's room, and with how much better than the crowd the worker knows it.
    """
    prior = pooled.Prior.from_json(plan.get("prior", {}), values)
    counts = CrowdCounts.of([worker], values)
    odds = pooled.posterior(counts, prior).odds[0]
    if mix := plan.get("mixes", {}).get(worker.id):
        odds = row(mix, values, missing=1 / len(values)) * odds.sum()

    has_weak_posts = pooled.lift(counts, prior)[0] < WEAK_POSTS * row(plan.get("usual_lift", {}), values)
    # The likeliest active worker is always asked, so everyone's turn comes if nobody better arrives.
    likeliest = plan.get("likeliest", {})
    has_rival = np.array([likeliest.get(value, worker.id) != worker.id for value in values])
    left_to_others = has_weak_posts & has_rival & (odds < LONG_ODDS)
    return odds, np.where(left_to_others, 0, room * odds / prior.mix)


def _fit_crowd(crowd: Sequence[WorkerProfile], values: Sequence[str]) -> Plan:
    counts = CrowdCounts.of(crowd, values)
    prior = fit_prior(counts)
    repeats = sum(worker.tally.repeats.total() for worker in crowd)
    unlisted = sum(worker.tally.unlisted for worker in crowd)
    return {
        "prior": prior.to_json(values),
        "usual_lift": by_value(pooled.lift(counts, prior).mean(axis=0), values),
        "repeat_risk": (repeats + 1) / (unlisted + 1 / USUAL_REPEAT_RISK),
        "fresh_for": sum(bool(worker.tally.menus) for worker in crowd) // WORKERS_PER_DELAY,
    }
