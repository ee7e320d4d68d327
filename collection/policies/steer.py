"""The default policy: ask each worker for the missing values that they are likeliest to know."""

from collections.abc import Sequence

import numpy as np

from collection.estimation import DEFAULT_ESTIMATOR, ESTIMATORS, CrowdCounts, WorkerProfile, pooled
from collection.estimation.counts import Floats, by_value, row
from collection.estimation.fitting import fit_prior
from collection.estimation.smoothing import normalised
from collection.policies import combinations, menus
from collection.policies.base import (
    MOST_DEPARTED,
    KnownNames,
    Plan,
    Policy,
    Question,
    values_wanted_from,
    wanted_from,
)
from collection.statuses import TaskReason, Wait
from collection.target import Grid, Target, ValueId

USUAL_REPEAT_RISK = 0.02
WORKERS_PER_DELAY = 40  # A crowd's prior moves slowly: one of 400 is refitted every ten time points.
LONG_ODDS = 0.25
WEAK_POSTS = 0.8


class Steer(Policy):
    """Its plan has a part for each attribute, since workers are modelled on each attribute separately."""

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
        if previous and previous.get("fresh_for", 0) > 1:
            plan = previous | {"fresh_for": previous["fresh_for"] - 1}
        else:
            plan = _fit_crowd([*workers, *departed[-MOST_DEPARTED:]], target.mix.attributes)
        wanted = [values_wanted_from(target, worker) for worker in workers]
        parts = zip(target.mix.attributes, _parts_of(plan, target), strict=True)
        return plan | {
            "attributes": [part | self._rank(workers, wanted, values, part) for values, part in parts]
        }

    def _rank(
        self,
        workers: Sequence[WorkerProfile],
        wanted: Sequence[set[ValueId]],
        values: list[ValueId],
        part: Plan,
    ) -> Plan:
        """Find the active worker who is likeliest to know each of one attribute's values."""
        if not workers:
            return {"likeliest": {}}
        counts, mixes = CrowdCounts.of(workers, values), {}
        odds = pooled.posterior(counts, pooled.Prior.from_json(part.get("prior", {}), values)).odds
        if self.estimator is not ESTIMATORS[DEFAULT_ESTIMATOR]:
            # The paper's estimators know nothing of passes, so they give only each worker's mix.
            shares = normalised(self.estimator(counts)[:, :-1])
            odds = shares * odds.sum(axis=1, keepdims=True)
            mixes = {each.id: by_value(mix, values) for each, mix in zip(workers, shares, strict=True)}
        odds *= [[value in theirs for value in values] for theirs in wanted]
        columns = zip(values, odds.T, strict=True)
        likeliest = {value: workers[column.argmax()].id for value, column in columns if column.any()}
        return {"likeliest": likeliest, "mixes": mixes}

    def _choose(
        self, target: Target, worker: WorkerProfile, plan: Plan, names: KnownNames
    ) -> Question | Wait:
        wanted, risk = wanted_from(target, worker), plan.get("repeat_risk", USUAL_REPEAT_RISK)
        parts = zip(target.mix.attributes, _parts_of(plan, target), strict=True)
        odds, advantages = zip(
            *(_odds_and_advantages(worker, part, values) for values, part in parts), strict=True
        )
        if len(odds) > 1:
            return combinations.choose(target, worker, names, wanted, odds, risk)
        return self._choose_values(target, worker, names, wanted, odds[0], advantages[0], risk)

    def _choose_values(
        self,
        target: Target,
        worker: WorkerProfile,
        names: KnownNames,
        wanted: Grid,
        odds: Floats,
        advantages: Floats,
        repeat_risk: float,
    ) -> Question | Wait:
        """With one attribute, first comes what is far from full and what this worker knows best."""
        values = target.mix.values
        priority = wanted * row(target.rooms, values) * advantages
        if not priority.any():
            return Wait.OTHERS_FIRST
        candidates = np.flatnonzero(wanted)
        order = candidates[np.argsort(-priority[candidates], kind="stable")][: self.max_values]
        from_others = np.maximum(menus.names_at_risk(target, names) - row(worker.tally.answers, values), 0)
        width, unlisted = menus.best_width(odds[order], from_others[order], repeat_risk)
        menu = tuple(values[place] for place in np.sort(order[:width]))
        narrowed = TaskReason.MOST_NEEDED if width == self.max_values else TaskReason.AVOIDING_REPEATS
        return Question(
            reason=TaskReason.ALL_WANTED if width == len(candidates) else narrowed,
            values=menu,
            avoid=menus.avoid_list(target, names, worker, odds * target.mix.mask(menu)),
            unlisted=unlisted,
        )


def _parts_of(plan: Plan, target: Target) -> list[Plan]:
    parts: list[Plan] = plan.get("attributes", [])
    return parts if len(parts) == len(target.mix.attributes) else [{} for _ in target.mix.attributes]


def _odds_and_advantages(
    worker: WorkerProfile, part: Plan, values: Sequence[ValueId]
) -> tuple[Floats, Floats]:
    """For each value of an attribute, the odds that the worker answers, and their advantage over the crowd.

    The advantage is zero where the value is better left to somebody else.
    """
    prior = pooled.Prior.from_json(part.get("prior", {}), values)
    counts = CrowdCounts.of([worker], values)
    odds = pooled.posterior(counts, prior).odds[0]
    if mix := part.get("mixes", {}).get(worker.id):
        odds = row(mix, values, missing=1 / len(values)) * odds.sum()

    has_weak_posts = pooled.lift(counts, prior)[0] < WEAK_POSTS * row(part.get("usual_lift", {}), values)
    # The likeliest active worker is always asked, so everyone's turn comes if nobody better arrives.
    likeliest = part.get("likeliest", {})
    has_rival = np.array([likeliest.get(value, worker.id) != worker.id for value in values])
    left_to_others = has_weak_posts & has_rival & (odds < LONG_ODDS)
    return odds, np.where(left_to_others, 0, odds / prior.mix)


def _fit_crowd(crowd: Sequence[WorkerProfile], attributes: Sequence[Sequence[ValueId]]) -> Plan:
    parts = []
    for values in attributes:
        counts = CrowdCounts.of(crowd, values)
        prior = fit_prior(counts)
        usual_lift = pooled.lift(counts, prior).mean(axis=0)
        parts.append({"prior": prior.to_json(values), "usual_lift": by_value(usual_lift, values)})
    repeats = sum(
        worker.tally.repeats[value]
        for worker in crowd
        for value in worker.tally.repeats.keys() & attributes[0]
    )
    unlisted = sum(worker.tally.unlisted for worker in crowd)
    return {
        "attributes": parts,
        "repeat_risk": (repeats + 1) / (unlisted + 1 / USUAL_REPEAT_RISK),
        "fresh_for": sum(bool(worker.tally.menus) for worker in crowd) // WORKERS_PER_DELAY,
    }
