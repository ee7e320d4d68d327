"""The exact answer by branch and bound, or at the deadline the best set found and a proven gap.

This is CrowdDEC's Algorithm 2 with a bound that prunes. It decides the workers in one fixed order, so each
set is met once, and bounds whole batches of branches with each array operation.
"""

import time
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from collection.selection.objective import Divergence, Floats, Mask, Selection
from collection.selection.relaxation import descend, lower_bound
from collection.selection.relaxed import round_and_polish

DEADLINE = 0.5
BATCH_CELLS = 16_384  # Branches times workers: small enough to stay in cache and to keep the deadline.
ROOT_STEPS = 30
BRANCH_STEPS = 4
TOLERANCE = 1e-10


class Branches(NamedTuple):
    """A batch of branches at one depth, a row for each."""

    taken: Mask  # The workers decided so far.
    logs: Floats  # Of the fractions in a relaxed solution for the others.
    bounds: Floats

    def only(self, which: Mask | NDArray[np.intp] | slice) -> "Branches":
        return Branches(self.taken[which], self.logs[which], self.bounds[which])


def best_effort(
    dice: ArrayLike, target: ArrayLike, collected: ArrayLike, deadline: float = DEADLINE
) -> Selection:
    stop_at = time.monotonic() + deadline
    objective = Divergence(dice, target, collected)
    size = len(objective.rows)
    logs = descend(objective, objective.base, objective.rows, np.zeros(size), ROOT_STEPS)
    best = round_and_polish(objective, logs, ROOT_STEPS)
    tally = objective.base + np.exp(logs) @ objective.rows
    bound = lower_bound(objective, objective.base, objective.rows, tally)
    least = objective.divergence(objective.tally(best))

    # Deciding the most active workers first moves the bounds soonest.
    order = np.argsort(-objective.rows[:, -1])
    rows = objective.rows[order]
    batch = max(BATCH_CELLS // size, 1)
    stack = [Branches(np.zeros((1, 0), dtype=bool), logs[None, order], np.array([bound]))]
    while stack and time.monotonic() < stop_at:
        branches = stack.pop()
        if len(branches.bounds) > batch:
            stack.append(branches.only(slice(batch, None)))
        branches = _split(objective, rows, branches.only(slice(batch)))

        sets = np.concatenate((branches.taken, branches.logs > np.log(0.5)), axis=1)
        divergences = np.where(sets.any(axis=1), objective.divergence(objective.base + sets @ rows), np.inf)
        if divergences.min() < least:
            least = divergences.min()
            best[order] = sets[divergences.argmin()]

        branches = branches.only(branches.bounds < least - TOLERANCE)
        if len(branches.bounds):
            stack.append(branches.only(np.argsort(branches.bounds)))
    return objective.selection(best, min((branches.bounds.min() for branches in stack), default=np.inf))


def _split(objective: Divergence, rows: Floats, parents: Branches) -> Branches:
    """Each branch without and with the next worker, bounded anew."""
    count, depth = len(parents.taken), parents.taken.shape[1] + 1
    taken = np.column_stack((parents.taken.repeat(2, axis=0), np.tile([False, True], count)))
    logs = parents.logs[:, 1:].repeat(2, axis=0)
    if depth == len(rows):
        return Branches(taken, logs, np.full(2 * count, np.inf))  # Nothing is left to explore.
    base, free = objective.base + taken @ rows[:depth], rows[depth:]
    logs = descend(objective, base, free, logs, BRANCH_STEPS)
    bounds = lower_bound(objective, base, free, base + np.exp(logs) @ free)
    return Branches(taken, logs, np.maximum(bounds, parents.bounds.repeat(2)))
