"""The default selector: solve the relaxed problem roughly, round it, and polish the result."""

import math

import numpy as np
from numpy.typing import ArrayLike

from collection.selection.objective import Divergence, Floats, Mask, Selection
from collection.selection.relaxation import descend

MOST_STEPS = 13
SHORTLIST = 10


def relaxed(dice: ArrayLike, target: ArrayLike, collected: ArrayLike) -> Selection:
    objective = Divergence(dice, target, collected)
    size = len(objective.rows)
    # A larger crowd can come nearer the target, and takes more steps to get there.
    effort = math.isqrt(size)
    logs = descend(
        objective, objective.base, objective.rows, np.zeros(size), min(2 + effort // 2, MOST_STEPS)
    )
    return objective.selection(round_and_polish(objective, logs, moves=max(effort // 6, 1)))


def round_and_polish(objective: Divergence, logs: Floats, moves: int) -> Mask:
    """The best set of the workers with the largest fractions, then up to `moves` changes of one or two."""
    order = (-logs).argsort()
    changes = objective.rows[order]
    tallies = objective.base + changes.cumsum(axis=0)
    divergences = objective.divergence(tallies)
    size = int(divergences.argmin()) + 1
    tally, least = tallies[size - 1], divergences[size - 1]

    changes[:size] *= -1  # From here on, a row is what changing that worker's part does to the tally.
    for _ in range(moves):
        singles = tally + changes
        divergences = objective.divergence(singles)
        shortlist = divergences.argsort()[:SHORTLIST]
        pairs = singles[shortlist, None] + changes[shortlist]
        # A worker paired with themselves stands for changing them alone.
        pairs.reshape(-1, len(tally))[:: len(shortlist) + 1] = singles[shortlist]
        divergences = objective.divergence(pairs)
        if size <= 2:  # Somebody must be left.
            growth = np.sign(changes[shortlist, -1])
            divergences[size + growth[:, None] + growth - np.diag(growth) == 0] = np.inf
        first, second = divmod(int(divergences.argmin()), len(shortlist))
        if divergences[first, second] >= least:
            break
        for worker in {shortlist[first], shortlist[second]}:
            size += 1 if changes[worker, -1] > 0 else -1
            changes[worker] *= -1
        tally, least = pairs[first, second], divergences[first, second]

    chosen = np.empty(len(order), dtype=bool)
    chosen[order] = changes[:, -1] < 0
    return chosen
