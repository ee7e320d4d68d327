"""The default estimator: one Dirichlet prior for the whole crowd, updated per worker.

A worker has a rate for each value and one for passing. A task is a race between the values asked for
and the pass, so a steered answer says nothing about the values left out, and a pass counts against
just those asked for. The rates have gamma priors, which for unsteered answers is exactly the
Dirichlet-multinomial model. The updates are those of Caron and Doucet (2012) for Luce's choice model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from collection.estimation.counts import CrowdCounts, Floats, by_value, row

PASS_SHAPE = 1.0  # People differ far more in how much they know than in what they know.
AFFINITY_FLOOR = 0.1
USUAL_STRENGTH = 8.0
USUAL_TRUST = 0.25
USUAL_PASS_RATE = 0.1


@dataclass(frozen=True)
class Prior:
    mix: Floats
    """The crowd's mean share of each value."""
    strength: float
    """How many answers the crowd's mix is worth: high when workers are alike."""
    pass_rate: float
    trust: float
    """The power to which affinities are raised: zero ignores posts."""
    typical_affinity: Floats

    def to_json(self, values: Sequence[str]) -> dict[str, Any]:
        return {
            "mix": by_value(self.mix, values),
            "strength": self.strength,
            "pass_rate": self.pass_rate,
            "trust": self.trust,
            "typical_affinity": by_value(self.typical_affinity, values),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], values: Sequence[str]) -> Self:
        """Whatever is missing, such as a value added since, gets its usual starting point."""
        return cls(
            mix=row(stored.get("mix", {}), values, missing=1 / len(values)),
            strength=stored.get("strength", USUAL_STRENGTH),
            pass_rate=stored.get("pass_rate", USUAL_PASS_RATE),
            trust=stored.get("trust", USUAL_TRUST),
            typical_affinity=row(stored.get("typical_affinity", {}), values),
        )


class Rates(NamedTuple):
    values: Floats
    passing: Floats
    exposure: Floats
    """Workers by values: how long each value has been in the race, in unsteered answers."""
    pass_exposure: Floats

    @property
    def odds(self) -> Floats:
        """The odds of an answer against a pass, if one value is asked for. They add up over a menu."""
        return self.values / self.passing[:, None]


def posterior(crowd: CrowdCounts, prior: Prior, steps: int = 4) -> Rates:
    """Each worker's expected rates."""
    shape = prior.strength * prior.mix * lift(crowd, prior)
    pass_scale = PASS_SHAPE / prior.pass_rate
    seen, passed = shape + crowd.counts, PASS_SHAPE + crowd.passes
    total_shape = shape.sum(axis=1) + PASS_SHAPE
    values, passing = seen / prior.strength, passed / pass_scale
    for _ in range(steps):
        # Races fix only the rates' ratios. Setting their scale directly saves most of the steps.
        scale = total_shape / (prior.strength * values.sum(axis=1) + pass_scale * passing)
        speed = np.einsum("mv,mv->m", crowd.menus, values[crowd.owners]) + passing[crowd.owners]
        duration = crowd.uses / (speed * scale[crowd.owners])
        exposure = np.add.reduceat(crowd.menus * duration[:, None], crowd.first_menus)
        pass_exposure = np.add.reduceat(duration, crowd.first_menus)
        values, passing = seen / (prior.strength + exposure), passed / (pass_scale + pass_exposure)
    return Rates(values, passing, exposure, pass_exposure)


def lift(crowd: CrowdCounts, prior: Prior) -> Floats:
    """How much each worker's posts multiply their rate for each value. One without posts is typical."""
    if not prior.typical_affinity.any():
        return np.ones(crowd.affinities.shape)
    known = ~np.isnan(crowd.affinities) & (prior.typical_affinity > 0)
    relative = np.divide(crowd.affinities, prior.typical_affinity, out=np.ones(known.shape), where=known)
    factors: Floats = ((relative + AFFINITY_FLOOR) / (1 + AFFINITY_FLOOR)) ** prior.trust
    return factors
