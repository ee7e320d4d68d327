"""What every selector minimises: the divergence of the expected mix from the target."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# Without a pseudocount, a wanted value that nobody supplies would give every set an infinite divergence.
# The total's is larger, so that an empty collection does not look like an even one.
VALUE_PSEUDOCOUNT = 1e-12
TOTAL_PSEUDOCOUNT = 1e-10


@dataclass(frozen=True)
class Selection:
    workers: NDArray[np.intp]
    """Rows of the dice, ascending; never empty."""
    divergence: float
    """KL divergence, in nats, from the target to the mix expected once these workers have answered."""
    gap: float | None
    """No set has a divergence below ``divergence - gap``. None when the selector proves nothing."""


Selector = Callable[[ArrayLike, ArrayLike, ArrayLike], Selection]


class Divergence:
    """Scores *tallies*: the expected count of each wanted value, followed by the total over all values.

    The tally of a set of workers is `base` plus the sum of their `rows`.
    """

    def __init__(self, dice: ArrayLike, target: ArrayLike, collected: ArrayLike) -> None:
        dice, target, collected = (np.asarray(given, dtype=float) for given in (dice, target, collected))
        if dice.ndim != 2 or not dice.size or not dice.shape[1:] == target.shape == collected.shape:
            raise ValueError("Selection needs a worker, and the same values in dice, target and collected.")
        numbers = np.concatenate((dice.ravel(), target, collected))
        if not (numbers.min() >= 0 and numbers.max() < np.inf and target.any()):
            raise ValueError("Selection needs finite, non-negative numbers and a value with a share.")

        wanted = target > 0
        rates = dice.sum(axis=1)
        # Workers who never answer are left out, because choosing only them would stall the campaign.
        self.workers = rates.nonzero()[0]
        if not len(self.workers):
            self.workers, rates = np.zeros(1, dtype=np.intp), rates + VALUE_PSEUDOCOUNT
        self.rows: Floats = np.concatenate((dice[:, wanted], rates[:, None]), axis=1)[self.workers]
        self.base = np.append(collected[wanted] + VALUE_PSEUDOCOUNT, collected.sum() + TOTAL_PSEUDOCOUNT)
        shares = target[wanted] / target.sum()
        self.weights: Floats = np.concatenate((-shares, [1.0]))
        self.entropy = -float(shares.dot(np.log(shares)))

    def tally(self, chosen: Mask) -> Floats:
        tally: Floats = self.base + chosen.dot(self.rows)
        return tally

    def divergence(self, tallies: Floats) -> Floats:
        """Return the KL divergence from the target of each tally along the last axis."""
        return np.log(tallies) @ self.weights - self.entropy

    def selection(self, chosen: Mask, lower_bound: float | None = None) -> Selection:
        """Describe the chosen rows, given a divergence that no set left unexplored can go below."""
        divergence = max(float(self.divergence(self.tally(chosen))), 0.0)
        gap = None if lower_bound is None else max(divergence - max(lower_bound, 0.0), 0.0)
        return Selection(self.workers[chosen], divergence, gap)
