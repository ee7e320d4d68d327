"""The default policy: ask each worker for the missing values that they are likeliest to know."""

from collections.abc import Sequence

import numpy as np

from collection.estimation import DEFAULT_ESTIMATOR, ESTIMATORS, CrowdCounts, WorkerProfile, pooled
from collection.estimation.counts import by_value, row, table
from collection.estimation.fitting import fit_prior
from collection.estimation.smoothing import normalised
from collection.policies import menus
from collection.policies.base import MOST_DEPARTED, OTHERS_FIRST, Plan, Policy, Progress, Question, Wait

USUAL_REPEAT_RISK = 0.02
WORKERS_PER_DELAY = 40  # A crowd's prior moves slowly: one of 400 is refitted every ten time points.
LONG_ODDS = 0.25
WEAK_POSTS = 0.8


class Steer(Policy):
    def plan(
        self,
        progress: Progress,
        workers: Sequence[WorkerProfile],
        rng: np.random.Generator,
        departed: Sequence[WorkerProfile] = (),
        previous: Plan | None = None,
    ) -> Plan:
        if not workers and not departed:
            return {}
        values = list(progress.quotas)
        if previous and previous.get("fresh_for", 0) > 1:
            plan = previous | {"fresh_for": previous["fresh_for"] - 1}
        else:
            plan = _fit_crowd([*workers, *departed[-MOST_DEPARTED:]], values)
        if not workers:
            return plan | {"likeliest": {}}

        evidence = CrowdCounts.of(workers, values)
        odds = pooled.posterior(evidence, pooled.Prior.from_json(plan["prior"], values)).odds
        if self.estimator is not ESTIMATORS[DEFAULT_ESTIMATOR]:
            # The paper's estimators know nothing of passes, so they give only each worker's mix.
            mixes = normalised(self.estimator(evidence)[:, :-1])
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
        self, progress: Progress, worker: WorkerProfile, plan: Plan, wanted: list[str]
    ) -> Question | Wait:
        values = list(progress.quotas)
        prior = pooled.Prior.from_json(plan.get("prior", {}), values)
        evidence = CrowdCounts.of([worker], values)
        odds = pooled.posterior(evidence, prior).odds[0]
        if mix := plan.get("mixes", {}).get(worker.id):
            odds = row(mix, values, missing=1 / len(values)) * odds.sum()

        room = row({value: progress.room(value) for value in wanted}, values)
        is_weak = pooled.lift(evidence, prior)[0] < WEAK_POSTS * row(plan.get("usual_lift", {}), values)
        # The likeliest active worker is always asked, so everyone's turn comes if nobody better arrives.
        likeliest = plan.get("likeliest", {})
        has_rival = np.array([likeliest.get(value, worker.id) != worker.id for value in values])
        left_to_others = is_weak & has_rival & (odds < LONG_ODDS)
        # First comes what is far from full, and what this worker knows better than the crowd does.
        priority = np.where(left_to_others, 0, room * odds / prior.mix)
        if not priority.any():
            return OTHERS_FIRST

        candidates = np.flatnonzero(room)
        order = candidates[np.argsort(-priority[candidates], kind="stable")][: self.max_values]
        ranked = [values[place] for place in order]
        known = menus.repeatable(progress, worker, ranked)
        width, unlisted = menus.best_width(odds[order], known, plan.get("repeat_risk", USUAL_REPEAT_RISK))
        return Question(
            values=tuple(values[place] for place in np.sort(order[:width])),
            avoid=menus.avoid_list(progress, worker, ranked[:width], odds[order[:width]]),
            reason=_reason(width, len(wanted), self.max_values),
            unlisted=unlisted,
        )


def _fit_crowd(crowd: Sequence[WorkerProfile], values: Sequence[str]) -> Plan:
    evidence = CrowdCounts.of(crowd, values)
    prior = fit_prior(evidence)
    repeats = sum(worker.tally.repeats.total() for worker in crowd)
    unlisted = sum(worker.tally.unlisted for worker in crowd)
    return {
        "prior": prior.to_json(values),
        "usual_lift": by_value(pooled.lift(evidence, prior).mean(axis=0), values),
        "repeat_risk": (repeats + 1) / (unlisted + 1 / USUAL_REPEAT_RISK),
        "fresh_for": sum(bool(worker.tally.menus) for worker in crowd) // WORKERS_PER_DELAY,
    }


def _reason(width: int, wanted: int, max_values: int | None) -> str:
    if width == wanted:
        return "Everything that still has room and that they have not passed on."
    if width == max_values:
        return "What is most needed of what they are likely to know."
    return "What is most needed of what they are likely to know, kept narrow to prevent repeats."
