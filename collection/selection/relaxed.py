"""The default selector: solve the relaxed problem, round it, and polish the result."""

import numpy as np
from numpy.typing import ArrayLike

from collection.selection.objective import Floats, Mask, Objective, Selection
from collection.selection.relaxation import descend, lower_bound

DESCENT_STEPS = 8
SHORTLIST = 16


def relaxed(dice: ArrayLike, target: ArrayLike, collected: ArrayLike) -> Selection:
    objective = Objective(dice, target, collected)
    base, rows = objective.base, objective.rows
    if len(rows) == 1:
        return objective.selection(np.ones(1, dtype=bool), np.inf)
    fractions = descend(objective, base, rows, np.full(len(rows), 0.5), DESCENT_STEPS)
    bound = lower_bound(objective, base, rows, base + fractions @ rows)
    return objective.selection(rounded(objective, fractions), float(bound))


def rounded(objective: Objective, fractions: Floats) -> Mask:
    order = np.argsort(-fractions)
    size = objective.divergence(objective.base + objective.rows[order].cumsum(axis=0)).argmin() + 1
    chosen = np.zeros(len(order), dtype=bool)
    chosen[order[:size]] = True
    return chosen
