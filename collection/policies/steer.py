"""The default policy: ask everyone for what is scarce, and leave the rest to those likeliest to know it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from collection.estimation import DEFAULT_ESTIMATOR, ESTIMATORS, WorkerProfile
from collection.estimation.combinations import CrowdModel, joint_odds
from collection.estimation.counts import Floats, row
from collection.estimation.estimators import mixes_from
from collection.policies import menus
from collection.policies.base import MOST_DEPARTED, KnownNames, Plan, Policy, Question, wanted_from
from collection.policies.needs import CLEARLY_MORE, Needs, assess_needs
from collection.statuses import TaskReason, Wait
from collection.target import Grid, Target

USUAL_REPEAT_RISK = 0.02
WORKERS_PER_DELAY = 40  # A crowd's prior moves slowly: one of 400 is refitted every ten time points.
SAFE_ODDS = 3  # Somebody this likely to answer is asked even for what is not urgent.


class Situation(NamedTuple):
    """What is the same for every worker at one moment."""

    target: Target
    plan: Plan
    model: CrowdModel
    newcomer_odds: Floats
    needs: Needs

    @classmethod
    def of(cls, target: Target, plan: Plan) -> "Situation":
        model = CrowdModel.from_json(plan.get("priors", []), target.mix.attributes)
        odds = model.newcomer_odds
        return cls(target, plan, model, odds, assess_needs(target, odds, plan.get("people", 1)))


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
        previous, crowd = previous or {}, [*workers, *departed[-MOST_DEPARTED:]]
        if previous.get("fresh_for", 0) > 1:
            plan = previous | {"fresh_for": previous["fresh_for"] - 1}
        else:
            plan = _fit_crowd(crowd, target, previous)
        plan |= _attendance(len(workers), len(crowd), previous)
        if self.estimator is not ESTIMATORS[DEFAULT_ESTIMATOR]:
            plan["mixes"] = mixes_from(self.estimator, target.mix.attributes, workers)
        return plan | {"goes_first": self._goes_first(Situation.of(target, plan), workers)}

    def odds_of(self, worker: WorkerProfile, situation: Situation) -> Floats:
        """The grid of the odds that the worker answers rather than passes."""
        odds = [each[0] for each in situation.model.odds_of([worker])]
        if mix := situation.plan.get("mixes", {}).get(worker.id):
            # The paper's estimators know nothing of passes, so they give only each worker's mix.
            shares = [row(mix, values, missing=1 / len(values)) for values in situation.model.attributes]
            odds = [share * each.sum() for share, each in zip(shares, odds, strict=True)]
        return joint_odds(odds)

    def _goes_first(self, situation: Situation, workers: Sequence[WorkerProfile]) -> str | None:
        """An active worker who will be given a task. To prevent a stall, others wait only if there is one."""
        chances = {}
        for worker in reversed(workers):
            wanted = wanted_from(situation.target, worker)
            if wanted.any():
                odds = self.odds_of(worker, situation)
                if _needed_from(wanted, odds, situation).any():
                    return worker.id
                chances[worker.id] = odds[wanted & situation.target.useful].sum()
        return max(chances, key=chances.__getitem__, default=None) if situation.plan["replenished"] else None

    def _choose(
        self, target: Target, worker: WorkerProfile, plan: Plan, names: KnownNames
    ) -> Question | Wait:
        situation, wanted = Situation.of(target, plan), wanted_from(target, worker)
        needs, odds = situation.needs, self.odds_of(worker, situation) * wanted
        needed = _needed_from(wanted, odds, situation)
        if not needed.any():
            if plan.get("goes_first") not in (None, worker.id):
                return Wait.OTHERS_FIRST
            choices = (wanted & needs.worthwhile, wanted & target.useful, wanted)
            needed = next(each for each in choices if each.any())

        worthwhile = needed | (wanted & needs.worthwhile)
        # What is needed from this worker leads. Then comes what is far from full and what they know best.
        promise = (needs.people + 1e-9) * odds * np.where(target.useful, 1, 0.5)
        prospects = menus.Prospects(
            odds=odds,
            known=menus.names_at_risk(target, names, worker) * wanted,
            priority=needed + worthwhile * promise / promise.max(),
            later_pass=np.where(needed, 1, worthwhile * np.minimum(needs.urgency, 0.99)),
            allowed=target.wanted,
            repeat_risk=plan.get("repeat_risk", USUAL_REPEAT_RISK),
        )
        places = zip(target.mix.attributes, menus.best_menu(prospects), strict=True)
        menu = tuple(values[place] for values, chosen in places for place in chosen)
        asked = target.mix.mask(menu)
        # A combination's odds are shared among its names, whose number grows as their root (Heaps' law).
        chances = asked * odds / np.sqrt(situation.newcomer_odds)
        return Question(
            reason=_reason(asked, wanted, needed),
            values=menu,
            avoid=menus.avoid_list(target, names, worker, chances),
            unlisted=menus.unlisted_names(odds[asked], prospects.known[asked]),
        )


def _needed_from(wanted: Grid, odds: Floats, situation: Situation) -> Grid:
    """The combinations that are worth a task of their own from a worker with these odds.

    A combination is left to others if the people expected would fill it clearly sooner than the bottleneck,
    allowing for how much more or less this worker knows than they do.
    """
    needs = situation.needs
    if not situation.plan.get("replenished"):
        return wanted & (needs.worthwhile | situation.target.useful)
    is_urgent = CLEARLY_MORE * needs.urgency * odds >= situation.newcomer_odds
    return wanted & needs.worthwhile & (is_urgent | (odds >= SAFE_ODDS))


def _reason(asked: Grid, wanted: Grid, needed: Grid) -> TaskReason:
    if asked[wanted].all():
        return TaskReason.ALL_WANTED
    return (
        TaskReason.AVOIDING_REPEATS if asked.ndim == 1 and not asked[needed].all() else TaskReason.MOST_NEEDED
    )


def _attendance(active: int, people: int, previous: Plan) -> Plan:
    """A crowd is replenished from when somebody new comes until somebody leaves and is not replaced."""
    has_grown = people > previous.get("people", 0)
    replenished = active >= previous.get("active", 0) and (has_grown or previous.get("replenished", False))
    return {"active": active, "people": people, "replenished": replenished}


def _fit_crowd(crowd: Sequence[WorkerProfile], target: Target, previous: Plan) -> Plan:
    attributes = target.mix.attributes
    model = CrowdModel.from_json(previous.get("priors", []), attributes).refitted(crowd)
    repeats = sum(row(worker.tally.repeats, attributes[0]).sum() for worker in crowd if worker.tally.repeats)
    unlisted = sum(worker.tally.unlisted for worker in crowd)
    return {
        "priors": model.to_json(),
        "repeat_risk": float(repeats + 1) / (unlisted + 1 / USUAL_REPEAT_RISK),
        "fresh_for": sum(bool(worker.tally.menus) for worker in crowd) // WORKERS_PER_DELAY,
    }
