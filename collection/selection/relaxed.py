"""The default selector: solve the relaxed problem roughly, round the solution, and polish it.

In the relaxed problem a worker may take part by any fraction between 0 and 1. Its local minima are global,
and none lies above the best set's divergence. `mirror_descent` and `lower_bound` work on one such problem, or
on a batch of them that differ in their `base` tallies.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from collection.selection.objective import Divergence, Floats, Mask, Selection

MOST_STEPS = 13
SHORTLIST = 10
FIRST_STEP = 8.0
LARGEST_DECREASE = 2.0  # The most that one step takes from a fraction's logarithm.


def relaxed(dice: ArrayLike, target: ArrayLike, collected: ArrayLike) -> Selection:
    objective = Divergence(dice, target, collected)
    size = len(objective.rows)
    # A larger crowd can come nearer the target, and takes more steps to get there.
    effort = math.isqrt(size)
    steps = min(2 + effort // 2, MOST_STEPS)
    log_fractions = mirror_descent(objective, objective.base, objective.rows, np.zeros(size), steps)
    return objective.selection(round_and_polish(objective, log_fractions, moves=max(effort // 6, 1)))


def round_and_polish(objective: Divergence, log_fractions: Floats, moves: int) -> Mask:
    """Choose the best prefix of the workers by fraction, then up to `moves` times flip one or two workers."""
    order = (-log_fractions).argsort()
    changes = objective.rows[order]
    tallies = objective.base + changes.cumsum(axis=0)
    divergences = objective.divergence(tallies)
    size = int(divergences.argmin()) + 1
    tally, least = tallies[size - 1], divergences[size - 1]

    changes[:size] *= -1  # Each row is now what flipping that worker adds to the tally: negative if chosen.
    for _ in range(moves):
        singles = tally + changes
        shortlist = objective.divergence(singles).argsort()[:SHORTLIST]
        pairs = singles[shortlist, None] + changes[shortlist]
        # The diagonal, which pairs a worker with themselves, stands for flipping them alone.
        pairs.reshape(-1, len(tally))[:: len(shortlist) + 1] = singles[shortlist]
        divergences = objective.divergence(pairs)
        if size <= 2:  # Rule out the flips that would leave nobody chosen.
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


def mirror_descent(objective: Divergence, base: Floats, rows: Floats, start: Floats, steps: int) -> Floats:
    """Improve the logarithms of the workers' fractions, with Barzilai and Borwein's step lengths.

    Multiplicative steps suit this problem, because with little collected only the fractions' ratios matter.
    """
    rates = rows[:, -1]
    mixes = rows.T / rates
    step_length: Floats | float = FIRST_STEP
    log_fractions, previous = start, None
    for _ in range(steps):
        fractions = np.exp(log_fractions)
        tally = base + fractions.dot(rows)
        gradient = (objective.weights * tally[..., -1:] / tally).dot(mixes)
        if previous is not None:
            old_fractions, old_logs, old_gradient = previous
            moved = (fractions - old_fractions) * rates
            curvature = abs(np.vecdot(moved, gradient - old_gradient)) + 1e-30
            step_length = (np.vecdot(moved, log_fractions - old_logs) / curvature)[..., None]
        previous = fractions, log_fractions, gradient
        log_fractions = np.minimum(log_fractions - np.minimum(step_length * gradient, LARGEST_DECREASE), 0.0)
    return log_fractions


def lower_bound(objective: Divergence, base: Floats, rows: Floats, tally: Floats) -> Floats:
    """Return a divergence that `base` plus any subset of `rows` cannot go below.

    Each value's ratio is its target share over its share of `tally`. By Jensen's inequality, no mix beats
    `tally` by more than the log of its mean ratio. The mix with the highest mean ratio is found by adding
    workers in the order of their own. This holds for any `tally`, and is tight at the relaxed optimum. The
    paper's equation 14 is the case of an even `tally`.
    """
    ratios = -objective.weights[:-1] * tally[..., -1:] / tally[..., :-1]
    rates = rows[:, -1]
    worker_means = ratios @ rows[:, :-1].T / rates
    sorted_rates = rates[np.argsort(-worker_means, axis=-1)]
    sorted_means = np.sort(worker_means, axis=-1)[..., ::-1]
    base_sum = np.vecdot(ratios, base[..., :-1])
    prefix_sums = base_sum[..., None] + (sorted_means * sorted_rates).cumsum(axis=-1)
    prefix_means = prefix_sums / (base[..., -1:] + sorted_rates.cumsum(axis=-1))
    highest_mean = np.maximum(prefix_means.max(axis=-1), base_sum / base[..., -1])
    bound: Floats = objective.divergence(tally) - np.log(highest_mean)
    return bound
