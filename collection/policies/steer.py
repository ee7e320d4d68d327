"""The default policy: ask each worker for the missing values that they are likeliest to know.

A wide menu is seldom passed on, but the avoid list cannot cover all of its names. A narrow one stops
repeats, and draws more passes. Each task gets the menu with the least expected waste per new entity.
"""

import heapq
from collections.abc import Sequence
from itertools import islice

import numpy as np

from collection.estimation import Evidence, Worker, pooled
from collection.estimation.evidence import table
from collection.policies.base import (
    LONGEST_AVOID_LIST,
    MOST_DEPARTED,
    OTHERS_FIRST,
    Plan,
    Policy,
    Progress,
    Task,
    Wait,
)

PASS_COST = 0.1
USUAL_REPEAT_RISK = 0.02
LONG_ODDS = 0.1
BAR = 0.25
G = 1.0
H = 0.5


class Steer(Policy):
    def plan(
        self,
        progress: Progress,
        workers: Sequence[Worker],
        rng: np.random.Generator,
        departed: Sequence[Worker] = (),
    ) -> Plan:
        if not workers:
            return {}
        values = list(progress.quotas)
        crowd = [*workers, *departed[-MOST_DEPARTED:]]
        evidence = Evidence.of(crowd, values)
        prior = pooled.fit(evidence)
        odds = pooled.posterior(evidence, prior).odds[: len(workers)]
        willing = np.array([[value not in worker.tally.passed for value in values] for worker in workers])
        repeats = sum(worker.tally.repeats.total() for worker in crowd)
        unlisted = sum(worker.tally.unlisted for worker in crowd)
        return {
            "prior": prior.to_json(values),
            "best_odds": dict(zip(values, (odds * willing).max(axis=0).tolist(), strict=True)),
            "repeat_risk": (repeats + 1) / (unlisted + 1 / USUAL_REPEAT_RISK),
        }

    def _choose(self, progress: Progress, worker: Worker, plan: Plan, wanted: list[str]) -> Task | Wait:
        values = list(progress.quotas)
        prior = pooled.Prior.from_json(plan.get("prior", {}), values)
        odds = pooled.posterior(Evidence.of([worker], values), prior).odds[0]
        room, best, open_ = table(
            [{v: progress.room(v) for v in wanted}, plan.get("best_odds", {}), dict.fromkeys(wanted, 1)],
            values,
        )
        worth = (room > 0) & (odds >= np.minimum(BAR * best, LONG_ODDS))
        if self.max_values is None and worth.any():
            worth = room > 0
        if not worth.any():
            return OTHERS_FIRST
        order = np.argsort(-(odds * (room / prior.mix) ** G * worth), kind="stable")[: worth.sum()][
            : self.max_values
        ]
        ranked = [values[place] for place in order]
        known = np.array(
            [
                max(
                    max(len(progress.names.get(v, ())), progress.collected.get(v, 0))
                    - worker.tally.answers[v],
                    0,
                )
                for v in ranked
            ]
        )
        odds = odds[order]
        unlisted = (
            np.cumsum(odds * known)
            / np.cumsum(odds)
            * (1 - LONGEST_AVOID_LIST / np.maximum(np.cumsum(known), LONGEST_AVOID_LIST))
        )
        repeats = plan.get("repeat_risk", USUAL_REPEAT_RISK) * unlisted
        width = int(np.argmin(repeats + PASS_COST * (1 + repeats) / np.cumsum(odds))) + 1
        menu = ranked[:width]

        def risky(value, weight):
            return (
                (-(weight**H) * count, rank, name)
                for rank, (name, count) in enumerate(progress.names.get(value, ()))
                if name not in worker.given
            )

        avoid = tuple(
            name for *_, name in islice(heapq.merge(*map(risky, menu, odds.tolist())), LONGEST_AVOID_LIST)
        )
        return Task(tuple(menu), avoid, "These values still have room.", float(unlisted[width - 1]))
