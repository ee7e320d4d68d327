"""Fitting the pooled estimator's prior to a crowd."""

from dataclasses import replace

import numpy as np

from collection.estimation.counts import CrowdCounts, Floats
from collection.estimation.pooled import (
    PASS_SHAPE,
    USUAL_PASS_RATE,
    USUAL_STRENGTH,
    USUAL_TRUST,
    Prior,
    Rates,
    lift,
    posterior,
)

STRENGTHS = np.geomspace(0.5, 256, 10)
TRUSTS = np.linspace(0, 1.5, 11)
TASKS_PER_OPINION = 10  # One worker's tasks are not independent, so many of them count for about this many.


def fit_prior(crowd: CrowdCounts) -> Prior:
    """The prior under which the crowd's answers and passes are likeliest, held back while they are few."""
    width = crowd.counts.shape[1]
    has_posts = ~np.isnan(crowd.affinities)
    typical = np.nansum(crowd.affinities, axis=0) / np.maximum(has_posts.sum(axis=0), 1)
    prior = Prior(np.full(width, 1 / width), USUAL_STRENGTH, USUAL_PASS_RATE, USUAL_TRUST, typical)
    if not crowd.uses.any():
        return prior
    if typical.any():
        prior = _fit_trust(crowd, prior)
    prior, _ = _fit_as_one(crowd, prior, steps=30)
    for _ in range(4):
        rates = posterior(crowd, prior, steps=2)
        prior = replace(
            prior, pass_rate=_pass_rate(crowd, prior, rates), strength=_strength(crowd, prior, rates)
        )
    return prior


def _fit_as_one(crowd: CrowdCounts, prior: Prior, steps: int) -> tuple[Prior, float]:
    """The likeliest mix and pass rate if people differ only by their posts, and the log-likelihood."""
    tasks = np.add.reduceat(crowd.uses, crowd.first_menus)
    weight = 1 / (1 + tasks / TASKS_PER_OPINION)
    counts, uses = crowd.counts * weight[:, None], crowd.uses * weight[crowd.owners]
    totals, passes = counts.sum(axis=0), weight @ crowd.passes
    lifts = lift(crowd, prior)
    offered = crowd.menus * lifts[crowd.owners]
    mix, pass_rate = prior.mix, prior.pass_rate
    for _ in range(steps):
        duration = uses / (offered @ mix + pass_rate)
        mix = (totals + 0.5) / (duration @ offered + 0.5 * len(mix))
        pass_rate = (passes + 0.5) / (duration.sum() + 0.5 / USUAL_PASS_RATE)
        mix, pass_rate = mix / mix.sum(), pass_rate / mix.sum()
    of_winners = np.vdot(counts, np.log(lifts * mix)) + passes * np.log(pass_rate)
    log_likelihood = of_winners - uses @ np.log(offered @ mix + pass_rate)
    return replace(prior, mix=mix, pass_rate=float(pass_rate)), float(log_likelihood)


def _fit_trust(crowd: CrowdCounts, prior: Prior) -> Prior:
    prior, _ = _fit_as_one(crowd, replace(prior, trust=0), steps=20)
    scores = np.empty(len(TRUSTS))
    trial = prior
    for place, trust in enumerate(TRUSTS):
        trial, scores[place] = _fit_as_one(crowd, replace(trial, trust=trust), steps=6)
    return replace(prior, trust=_posterior_mean(TRUSTS, scores - TRUSTS / (1.5 * USUAL_TRUST)))


def _pass_rate(crowd: CrowdCounts, prior: Prior, rates: Rates) -> float:
    # Weighting by the inverse of the overdispersion keeps one prolific worker from speaking for all.
    weight = 1 / (1 + rates.pass_exposure * prior.pass_rate / PASS_SHAPE)
    return float((weight @ crowd.passes + 0.5) / (weight @ rates.pass_exposure + 0.5 / USUAL_PASS_RATE))


def _strength(crowd: CrowdCounts, prior: Prior, rates: Rates) -> float:
    means = prior.mix * lift(crowd, prior)
    scores = np.array([_log_likelihood(crowd, rates, means, strength) for strength in STRENGTHS])
    logs = np.log(STRENGTHS)
    return float(np.exp(_posterior_mean(logs, scores - (logs - np.log(USUAL_STRENGTH)) ** 2 / 2)))


def _log_likelihood(crowd: CrowdCounts, rates: Rates, means: Floats, strength: float) -> float:
    """Of the counts as negative binomials, given each worker's total, and up to a constant."""
    from scipy.special import gammaln  # Slow to import, and most commands never fit a prior.

    seen = crowd.counts > 0
    shape, counts = strength * means, crowd.counts[seen]
    stretch = np.log1p(rates.exposure / strength)
    of_seen = (
        gammaln(shape[seen] + counts) - gammaln(shape[seen]) - counts * (np.log(strength) + stretch[seen])
    )
    of_totals = np.log1p(np.einsum("wv,wv->w", means, rates.exposure) / means.sum(axis=1) / strength) / 2
    return float(of_seen.sum() - np.vdot(shape, stretch) + of_totals.sum())


def _posterior_mean(grid: Floats, log_weights: Floats) -> float:
    return float(np.average(grid, weights=np.exp(log_weights - log_weights.max())))
