"""The default estimator: one Dirichlet prior for the whole crowd, updated per worker.

A worker has a rate for each value and one for passing. A task is a race between the values asked for
and the pass, so a steered answer says nothing about the values left out, and a pass counts against
just those asked for. The rates have gamma priors, which for unsteered answers is exactly the
Dirichlet-multinomial model. The updates are those of Caron and Doucet (2012) for Luce's choice model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import gammaln

from collection.estimation.evidence import Evidence, Floats, by_value, row

PASS_SHAPE = 1.0  # People differ far more in how much they know than in what they know.
AFFINITY_FLOOR = 0.1
STRENGTHS = np.geomspace(0.5, 256, 10)
TRUSTS = np.linspace(0, 1.5, 11)
TASKS_PER_OPINION = 10  # One worker's tasks are not independent, so many of them count for about this many.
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


def posterior(evidence: Evidence, prior: Prior, steps: int = 4) -> Rates:
    """Each worker's expected rates."""
    shape = prior.strength * prior.mix * lift(evidence, prior)
    pass_scale = PASS_SHAPE / prior.pass_rate
    seen, passed = shape + evidence.counts, PASS_SHAPE + evidence.passes
    total_shape = shape.sum(axis=1) + PASS_SHAPE
    values, passing = seen / prior.strength, passed / pass_scale
    for _ in range(steps):
        # Races fix only the rates' ratios. Setting their scale directly saves most of the steps.
        scale = total_shape / (prior.strength * values.sum(axis=1) + pass_scale * passing)
        speed = np.einsum("mv,mv->m", evidence.menus, values[evidence.owners]) + passing[evidence.owners]
        duration = evidence.uses / (speed * scale[evidence.owners])
        exposure = np.add.reduceat(evidence.menus * duration[:, None], evidence.first_menus)
        pass_exposure = np.add.reduceat(duration, evidence.first_menus)
        values, passing = seen / (prior.strength + exposure), passed / (pass_scale + pass_exposure)
    return Rates(values, passing, exposure, pass_exposure)


def fit(evidence: Evidence, steps: int = 5) -> Prior:
    """The prior under which the crowd's answers and passes are likeliest, held back while they are few."""
    width = evidence.counts.shape[1]
    has_posts = ~np.isnan(evidence.affinities)
    typical = np.nansum(evidence.affinities, axis=0) / np.maximum(has_posts.sum(axis=0), 1)
    prior = Prior(np.full(width, 1 / width), USUAL_STRENGTH, USUAL_PASS_RATE, USUAL_TRUST, typical)
    if not evidence.uses.any():
        return prior
    if typical.any():
        prior = replace(prior, trust=_refit_trust(evidence, prior))
    for _ in range(steps):
        rates = posterior(evidence, prior, steps=2)
        prior = _refit_means(evidence, prior, rates)
        prior = replace(prior, strength=_refit_strength(evidence, prior, rates))
    return prior


def lift(evidence: Evidence, prior: Prior) -> Floats:
    """How much each worker's posts multiply their rate for each value. One without posts is typical."""
    known = ~np.isnan(evidence.affinities) & (prior.typical_affinity > 0)
    relative = np.divide(evidence.affinities, prior.typical_affinity, out=np.ones(known.shape), where=known)
    factors: Floats = ((relative + AFFINITY_FLOOR) / (1 + AFFINITY_FLOOR)) ** prior.trust
    return factors


def _refit_means(evidence: Evidence, prior: Prior, rates: Rates) -> Prior:
    # Weighting by the inverse of the overdispersion keeps one prolific worker from speaking for all.
    weight = 1 / (1 + rates.exposure / prior.strength)
    expected = (weight * rates.exposure * lift(evidence, prior)).sum(axis=0)
    mix = ((weight * evidence.counts).sum(axis=0) + 0.5) / (expected + 0.5 * len(prior.mix))
    weight = 1 / (1 + rates.pass_exposure * prior.pass_rate / PASS_SHAPE)
    pass_rate = (weight @ evidence.passes + 0.5) / (weight @ rates.pass_exposure + 0.5 / USUAL_PASS_RATE)
    return replace(prior, mix=mix / mix.sum(), pass_rate=float(pass_rate / mix.sum()))


def _refit_strength(evidence: Evidence, prior: Prior, rates: Rates) -> float:
    means = prior.mix * lift(evidence, prior)
    scores = np.array([_log_likelihood(evidence, rates, means, strength) for strength in STRENGTHS])
    logs = np.log(STRENGTHS)
    return float(np.exp(_posterior_mean(logs, scores - (logs - np.log(USUAL_STRENGTH)) ** 2 / 2)))


def _refit_trust(evidence: Evidence, prior: Prior) -> float:
    """Judge each degree of trust by how well posts alone would have predicted every task's outcome."""
    tasks = np.add.reduceat(evidence.uses, evidence.first_menus)
    weight = 1 / (1 + tasks / TASKS_PER_OPINION)
    counts, uses = evidence.counts * weight[:, None], evidence.uses * weight[evidence.owners]
    totals, passes = counts.sum(axis=0) + 1e-9, weight @ evidence.passes + 1e-9
    mix, pass_rate = prior.mix, prior.pass_rate
    scores = np.empty(len(TRUSTS))
    for place, trust in enumerate(TRUSTS):
        lifts = lift(evidence, replace(prior, trust=trust))
        offered = evidence.menus * lifts[evidence.owners]
        for _ in range(6):
            duration = uses / (offered @ mix + pass_rate)
            mix, pass_rate = totals / (duration @ offered + 1e-9), passes / duration.sum()
        of_winners = np.vdot(counts, np.log(lifts * mix)) + passes * np.log(pass_rate)
        scores[place] = of_winners - uses @ np.log(offered @ mix + pass_rate)
    return _posterior_mean(TRUSTS, scores - TRUSTS / (1.5 * USUAL_TRUST))


def _log_likelihood(evidence: Evidence, rates: Rates, means: Floats, strength: float) -> float:
    """Of the counts as negative binomials, given each worker's total, and up to a constant."""
    seen = evidence.counts > 0
    shape, counts = strength * means, evidence.counts[seen]
    stretch = np.log1p(rates.exposure / strength)
    of_seen = (
        gammaln(shape[seen] + counts) - gammaln(shape[seen]) - counts * (np.log(strength) + stretch[seen])
    )
    of_totals = np.log1p(np.einsum("wv,wv->w", means, rates.exposure) / means.sum(axis=1) / strength) / 2
    return float(of_seen.sum() - np.vdot(shape, stretch) + of_totals.sum())


def _posterior_mean(grid: Floats, log_weights: Floats) -> float:
    return float(np.average(grid, weights=np.exp(log_weights - log_weights.max())))
