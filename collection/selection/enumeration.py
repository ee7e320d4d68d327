"""The exact answer by brute force: score every non-empty set of workers."""

import numpy as np
from numpy.typing import ArrayLike

from collection.selection.objective import Divergence, Mask, Selection
from muster.errors import MusterError

ENUMERATION_LIMIT = 26
BLOCK_WORKERS = 11  # All the sets of this many workers are scored at once, and fit the processor's cache.


def enumeration(dice: ArrayLike, target: ArrayLike, collected: ArrayLike) -> Selection:
    objective = Divergence(dice, target, collected)
    if len(objective.rows) > ENUMERATION_LIMIT:
        raise MusterError(
            f"Enumeration can choose among {ENUMERATION_LIMIT} workers at most, and there are "
            f"{len(objective.rows)}. Use the best-effort or the relaxed selector."
        )
    inner_rows, outer_rows = objective.rows[:BLOCK_WORKERS], objective.rows[BLOCK_WORKERS:]
    inner_sets, outer_sets = _subsets(len(inner_rows)), _subsets(len(outer_rows))
    # Column-major, so that adding one tally to the block runs along whole columns.
    block = np.asfortranarray(objective.base + inner_sets @ inner_rows)

    least, best = np.inf, (0, 0)
    for outer, tally in enumerate(outer_sets @ outer_rows):
        divergences = objective.divergence(block + tally)
        if outer == 0:
            divergences[0] = np.inf  # The empty set.
        inner = int(divergences.argmin())
        if divergences[inner] < least:
            least, best = divergences[inner], (inner, outer)
    return objective.selection(np.concatenate((inner_sets[best[0]], outer_sets[best[1]])), np.inf)


def _subsets(size: int) -> Mask:
    return (np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(bool)
