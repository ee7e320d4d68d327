"""The relaxed problem, in which a worker may take part by any fraction between 0 and 1.

Every local minimum of it is global, and none lies above the best set's divergence. Both functions work on
one problem, or on a batch of them that differ in their `base` tallies.
"""

import numpy as np

from collection.selection.objective import Floats, Objective


def descend(objective: Objective, base: Floats, rows: Floats, fractions: Floats, steps: int) -> Floats:
    """Better fractions, by projected gradient descent with Barzilai and Borwein's step lengths."""
    # A worker who seldom answers must move further to have the same effect.
    reach = rows[:, -1] ** -2
    tally = base + fractions @ rows
    slope = (objective.weights / tally) @ rows.T
    length = tally[..., -1] ** 2 / rows.size**0.5 / 4
    for _ in range(steps):
        moved = fractions - length[..., None] * (reach * slope)
        moved = np.minimum(np.maximum(moved, fractions / 16), 1.0)
        new_slope = (objective.weights / (base + moved @ rows)) @ rows.T
        step = moved - fractions
        length = np.vecdot(step, step / reach) / (np.abs(np.vecdot(step, new_slope - slope)) + 1e-30)
        fractions, slope = moved, new_slope
    return fractions


def lower_bound(objective: Objective, base: Floats, rows: Floats, tally: Floats) -> Floats:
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
