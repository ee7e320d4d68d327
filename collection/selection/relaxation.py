"""The relaxed problem, in which a worker may take part by any fraction between 0 and 1.

Every local minimum of it is global, and none lies above the best set's divergence. Both functions work on
one problem, or on a batch of them that differ in their `base` tallies.
"""

import numpy as np

from collection.selection.objective import Divergence, Floats

FIRST_STEP = 8.0
STEEPEST_FALL = 2.0  # In one step, of a fraction's logarithm.


def descend(objective: Divergence, base: Floats, rows: Floats, logs: Floats, steps: int) -> Floats:
    """Improve the logarithms of the fractions, by mirror descent with Barzilai and Borwein's step lengths.

    Steps that multiply suit this problem: with little collected, only the fractions' ratios matter.
    """
    rates = rows[:, -1]
    mixes = rows.T / rates
    length: Floats | float = FIRST_STEP
    last = None
    for _ in range(steps):
        fractions = np.exp(logs)
        tally = base + fractions.dot(rows)
        slope = (objective.weights * tally[..., -1:] / tally).dot(mixes)
        if last is not None:
            moved = (fractions - last[0]) * rates
            curvature = abs(np.vecdot(moved, slope - last[2])) + 1e-30
            length = (np.vecdot(moved, logs - last[1]) / curvature)[..., None]
        last = fractions, logs, slope
        logs = np.minimum(logs - np.minimum(length * slope, STEEPEST_FALL), 0.0)
    return logs


def lower_bound(objective: Divergence, base: Floats, rows: Floats, tally: Floats) -> Floats:
    """A divergence that `base` plus any subset of `rows` cannot go below.

    Price each value at its target share over its share of `tally`. By Jensen's inequality, no mix beats
    `tally` by more than the log of its mean price, and the dearest mix takes the workers in order of their
    own mean price. This holds for any `tally`, and is tight at the relaxed optimum. The paper's equation 14
    is the case of an even `tally`.
    """
    prices = -objective.weights[:-1] * tally[..., -1:] / tally[..., :-1]
    rates = rows[:, -1]
    worth = prices @ rows[:, :-1].T / rates
    order = np.argsort(-worth, axis=-1)
    rates = rates[order]
    base_worth = np.vecdot(prices, base[..., :-1])
    total_worth = base_worth[..., None] + (np.sort(worth, axis=-1)[..., ::-1] * rates).cumsum(axis=-1)
    dearest = (total_worth / (base[..., -1:] + rates.cumsum(axis=-1))).max(axis=-1)
    bound: Floats = objective.divergence(tally) - np.log(np.maximum(dearest, base_worth / base[..., -1]))
    return bound
