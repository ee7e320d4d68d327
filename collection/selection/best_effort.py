"""The exact answer by branch and bound, or at the deadline the best set found and a proven gap.

This is CrowdDEC's Algorithm 2 with a bound that prunes. It decides the workers in one fixed order, so each
set is met once, and bounds whole batches of branches with each array operation.
"""

import time
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from collection.selection.objective import Floats, Mask, Objective, Selection
from collection.selection.relaxation import descend, lower_bound
from collection.selection.relaxed import rounded

DEADLINE = 0.5
BATCH_CELLS = 16_384  # Branches times workers: small enough to stay in cache and to keep the deadline.
ROOT_STEPS = 30
BRANCH_STEPS = 4
TOLERANCE = 1e-10


class Branches(NamedTuple):
    """A batch of branches at one depth, a row for each."""

    taken: Mask  # The workers decided so far.
    fractions: Floats  # A relaxed solution for the others.
    bounds: Floats

    def only(self, which: Mask | slice) -> "Branches":
        return Branches(self.taken[which], self.fractions[which], self.bounds[which])


def best_effort(
    dice: ArrayLike, target: ArrayLike, collected: ArrayLike, deadline: float = DEADLINE
) -> Selection:
    stop_at = time.monotonic() + deadline
    objective = Objective(dice, target, collected)
    size = len(objective.rows)
    if size == 1:
        return objective.selection(np.ones(1, dtype=bool), np.inf)
    fractions = descend(objective, objective.base, objective.rows, np.full(size, 0.5), ROOT_STEPS)
    best = rounded(objective, fractions)
    least = objective.divergence(objective.tally(best))

    # Deciding the most active workers first moves the bounds soonest.
    order = np.argsort(-objective.rows[:, -1])
    rows = objective.rows[order]
    batch = max(BATCH_CELLS // size, 1)
    stack = [Branches(np.zeros((1, 0), dtype=bool), fractions[None, order], np.zeros(1))]
    while stack and time.monotonic() < stop_at:
        branches = stack.pop()
        if len(branches.bounds) > batch:
            stack.append(branches.only(slice(batch, None)))
        branches = _split(objective, rows, branches.only(slice(batch)))

        sets = np.concatenate((branches.taken, branches.fractions > 0.5), axis=1)
        divergences = np.where(sets.any(axis=1), objective.divergence(objective.base + sets @ rows), np.inf)
        if divergences.min() < least:
            least = divergences.min()
            best[order] = sets[divergences.argmin()]

        branches = branches.only(branches.bounds < least - TOLERANCE)
        if len(branches.bounds):
            stack.append(branches.only(np.argsort(branches.bounds)))
    return objective.selection(best, min((branches.bounds.min() for branches in stack), default=np.inf))


def _split(objective: Objective, rows: Floats, parents: Branches) -> Branches:
    """Each branch without and with the next worker, bounded anew."""
    count, depth = len(parents.taken), parents.taken.shape[1] + 1
    taken = np.column_stack((parents.taken.repeat(2, axis=0), np.tile([False, True], count)))
    fractions = parents.fractions[:, 1:].repeat(2, axis=0)
    if depth == len(rows):
        return Branches(taken, fractions, np.full(2 * count, np.inf))  # Nothing is left to explore.
    base, free = objective.base + taken @ rows[:depth], rows[depth:]
    fractions = descend(objective, base, free, fractions, BRANCH_STEPS)
    bounds = lower_bound(objective, base, free, base + fractions @ free)
    return Branches(taken, fractions, np.maximum(bounds, parents.bounds.repeat(2)))
