"""Every estimator by name, behind one interface."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from collection.estimation import pooled, smoothing
from collection.estimation.counts import CrowdCounts, Floats, WorkerProfile, by_value
from collection.estimation.fitting import fit_prior
from muster.errors import MusterError


class Estimator(Protocol):
    def __call__(self, crowd: CrowdCounts, /) -> Floats:
        """One die per worker: the chance of each value at a time point, and last the chance of silence."""


@dataclass(frozen=True)
class _Fixed:
    smooth: Callable[[Floats], Floats]

    def __call__(self, crowd: CrowdCounts) -> Floats:
        return self.smooth(crowd.faces)


@dataclass(frozen=True)
class _Tuned:
    smooth: Callable[[Floats, float], Floats]

    def __call__(self, crowd: CrowdCounts) -> Floats:
        return self.smooth(crowd.faces, smoothing.tune(self.smooth, crowd.faces))


def _pooled(crowd: CrowdCounts) -> Floats:
    prior = fit_prior(crowd)
    # People name the obvious first, so their later answers are more even than those seen so far.
    evened = smoothing.jelinek_mercer(prior.mix[None], smoothing.UNIFORM_WEIGHT)[0]
    mixes = smoothing.normalised(pooled.posterior(crowd, replace(prior, mix=evened)).values)
    time_points = crowd.faces.sum(axis=1)
    usual_silence = (crowd.silences.sum() + 0.5) / (time_points.sum() + 1)
    silence = (crowd.silences + usual_silence) / (time_points + 1)
    return np.column_stack([mixes * (1 - silence[:, None]), silence])


DEFAULT_ESTIMATOR = "pooled"
ESTIMATORS: dict[str, Estimator] = {
    "pooled": _pooled,
    "hybrid": _Fixed(smoothing.hybrid),
    "laplace": _Fixed(smoothing.laplace),
    "good-turing": _Fixed(smoothing.good_turing),
    "jelinek-mercer": _Tuned(smoothing.jelinek_mercer),
    "absolute-discounting": _Tuned(smoothing.absolute_discounting),
}


def get_estimator(name: str) -> Estimator:
    if name not in ESTIMATORS:
        raise MusterError(
            f"There is no estimator “{name}”. Choose from: {', '.join(ESTIMATORS)}.", field="estimator"
        )
    return ESTIMATORS[name]


def estimate_mixes(
    attributes: Sequence[Sequence[str]], workers: Sequence[WorkerProfile], estimator: str = DEFAULT_ESTIMATOR
) -> dict[str, dict[str, float]]:
    """For each worker's id, each value's share of its attribute in what they would name unprompted."""
    return mixes_from(get_estimator(estimator), attributes, workers)


def mixes_from(
    estimator: Estimator, attributes: Sequence[Sequence[str]], workers: Sequence[WorkerProfile]
) -> dict[str, dict[str, float]]:
    if not workers:
        return {}
    dice = (estimator(CrowdCounts.of(workers, values))[:, :-1] for values in attributes)
    mixes = np.hstack([smoothing.normalised(each) for each in dice])
    all_values = [value for values in attributes for value in values]
    return {worker.id: by_value(mix, all_values) for worker, mix in zip(workers, mixes, strict=True)}
