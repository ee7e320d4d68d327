"""The estimators of CrowdDEC (Fan et al., TKDE 2019), sections 3 and 5.1.

Each maps a workers-by-faces array of counts to one die per worker.
"""

from collections.abc import Callable

import numpy as np

from collection.estimation.counts import Floats

UNIFORM_WEIGHT = 0.05
TUNING_GRID = np.linspace(0.05, 0.95, 19)


def laplace(counts: Floats, pseudocount: float = 0.1) -> Floats:
    """Equation 3."""
    return normalised(counts + pseudocount)


def good_turing(counts: Floats) -> Floats:
    """Equation 7."""
    return normalised(_turing_counts(counts, _faces_seen(counts, counts + 1)))


def hybrid(counts: Floats) -> Floats:
    """Equation 8: Good-Turing for rare faces and plain counts for common ones, with a little uniform."""
    seen_once_more = _faces_seen(counts, counts + 1)
    dice = normalised(np.where(counts > seen_once_more, counts, _turing_counts(counts, seen_once_more)))
    return jelinek_mercer(dice, UNIFORM_WEIGHT)


def jelinek_mercer(counts: Floats, weight: float) -> Floats:
    dice: Floats = (1 - weight) * normalised(counts) + weight / counts.shape[1]
    return dice


def absolute_discounting(counts: Floats, discount: float) -> Floats:
    freed = np.minimum(counts, discount)
    return normalised(counts - freed + freed.mean(axis=1, keepdims=True))


def tune(smooth: Callable[[Floats, float], Floats], counts: Floats) -> float:
    """The parameter that best predicts each answer from the same worker's other answers."""
    workers, faces = np.nonzero(counts * (counts.sum(axis=1, keepdims=True) > 1))
    if not len(workers):
        return 0.5
    cases = np.arange(len(workers))
    others = counts[workers]
    others[cases, faces] -= 1
    scores = [counts[workers, faces] @ np.log(smooth(others, each)[cases, faces]) for each in TUNING_GRID]
    return float(TUNING_GRID[np.argmax(scores)])


def normalised(weights: Floats) -> Floats:
    """Rows that add up to one. A row of zeros becomes uniform."""
    totals = weights.sum(axis=1, keepdims=True)
    uniform = np.full(weights.shape, 1 / weights.shape[1])
    shares: Floats = np.divide(weights, totals, out=uniform, where=totals > 0)
    return shares


def _turing_counts(counts: Floats, seen_once_more: Floats) -> Floats:
    adjusted: Floats = (counts + 1) * np.maximum(seen_once_more, 1) / _faces_seen(counts, counts)
    return adjusted


def _faces_seen(counts: Floats, times: Floats) -> Floats:
    """The paper's N_r: for each r in `times`, how many of that worker's faces were seen r times."""
    offsets = np.arange(len(counts))[:, None] * (counts.max(initial=0) + 2)
    ordered, wanted = np.sort(counts + offsets, axis=None), times + offsets
    return np.asarray(np.searchsorted(ordered, wanted, "right") - np.searchsorted(ordered, wanted), float)
