"""The exact answer by branch and bound, or at the deadline the best set found and a proven gap.

This is CrowdDEC's Algorithm 2 with a bound that prunes. It decides the workers in one fixed order, so each
set is met once, and bounds whole batches of branches with each array operation.
"""

import time
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from collection.selection.objective import Divergence, Floats, Mask, Selection
from collection.selection.relaxed import lower_bound, mirror_descent, round_and_polish

DEADLINE = 0.5
BATCH_CELLS = 16_384  # Branches times workers. A batch must fit the cache and not overrun the deadline.
ROOT_STEPS = 30
BRANCH_STEPS = 4
TOLERANCE = 1e-10


class Branches(NamedTuple):
    """A batch of branches at one depth, a row for each."""

    taken: Mask  # Whether each of the workers decided so far is chosen.
    log_fractions: Floats  # A relaxed solution for the undecided workers.
    bounds: Floats

    def only(self, which: Mask | NDArray[np.intp] | slice) -> "Branches":
        return Branches(self.taken[which], self.log_fractions[which], self.bounds[which])


def best_effort(
    dice: ArrayLike, target: ArrayLike, collected: ArrayLike, deadline: float = DEADLINE
) -> Selection:
    stop_at = time.monotonic() + deadline
    objective = Divergence(dice, target, collected)
    size = len(objective.rows)
    log_fractions = mirror_descent(objective, objective.base, objective.rows, np.zeros(size), ROOT_STEPS)
    best = round_and_polish(objective, log_fractions, ROOT_STEPS)
    tally = objective.base + np.exp(log_fractions) @ objective.rows
    bound = lower_bound(objective, objective.base, objective.rows, tally)
    least = objective.divergence(objective.tally(best))

    # Deciding the most active workers first moves the bounds soonest.
    order = np.argsort(-objective.rows[:, -1])
    rows = objective.rows[order]
    batch = max(BATCH_CELLS // size, 1)
    stack = [Branches(np.zeros((1, 0), dtype=bool), log_fractions[None, order], np.array([bound]))]
    while stack and time.monotonic() < stop_at:
        branches = stack.pop()
        if len(branches.bounds) > batch:
            stack.append(branches.only(slice(batch, None)))
        branches = _split(objective, rows, branches.only(slice(batch)))

        # Rounding each branch's relaxed solution gives a set that may beat the best so far.
        sets = np.concatenate((branches.taken, branches.log_fractions > np.log(0.5)), axis=1)
        divergences = np.where(sets.any(axis=1), objective.divergence(objective.base + sets @ rows), np.inf)
        if divergences.min() < least:
            least = divergences.min()
            best[order] = sets[divergences.argmin()]

        branches = branches.only(branches.bounds < least - TOLERANCE)
        if len(branches.bounds):
            stack.append(branches.only(np.argsort(branches.bounds)))
    return objective.selection(best, min((branches.bounds.min() for branches in stack), default=np.inf))


def _split(objective: Divergence, rows: Floats, parents: Branches) -> Branches:
    """Split each branch into one without and one with the next worker, and compute their bounds."""
    count, depth = len(parents.taken), parents.taken.shape[1] + 1
    taken = np.column_stack((parents.taken.repeat(2, axis=0), np.tile([False, True], count)))
    log_fractions = parents.log_fractions[:, 1:].repeat(2, axis=0)
    if depth == len(rows):
        return Branches(taken, log_fractions, np.full(2 * count, np.inf))  # Nothing is left to explore.
    base, free = objective.base + taken @ rows[:depth], rows[depth:]
    log_fractions = mirror_descent(objective, base, free, log_fractions, BRANCH_STEPS)
    bounds = lower_bound(objective, base, free, base + np.exp(log_fractions) @ free)
    return Branches(taken, log_fractions, np.maximum(bounds, parents.bounds.repeat(2)))
