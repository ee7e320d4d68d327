"""CrowdDEC's Algorithm 3: add, remove or swap one worker for as long as that helps.

The paper maximises "impact" from a start of zero, which no set can beat. This starts from minus infinity,
never removes the last worker, and takes the best move of each kind, since all are scored at once.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from collection.selection.objective import Divergence, Mask, Selection

EPSILON = 1e-6  # A move must improve the impact by a factor of 1 + EPSILON.
SWAPS_AT_ONCE = 2048


def local_search(dice: ArrayLike, target: ArrayLike, collected: ArrayLike) -> Selection:
    objective = Divergence(dice, target, collected)
    chosen = np.zeros(len(objective.rows), dtype=bool)
    to_beat = np.inf
    while True:
        for divergence, flips in _moves(objective, chosen):
            if divergence < to_beat:
                chosen[flips] ^= True
                # The paper's impact is minus the sum of the divergence and the target's entropy.
                to_beat = (divergence + objective.entropy) / (1 + EPSILON) - objective.entropy - 1e-12
                break
        else:
            return objective.selection(chosen)


def _moves(objective: Divergence, chosen: Mask) -> Iterator[tuple[float, list[int]]]:
    """Yield (divergence, workers to flip) for the best addition, the best removal, then the best swaps."""
    tally = objective.tally(chosen)
    inside, outside = chosen.nonzero()[0], (~chosen).nonzero()[0]
    added = tally + objective.rows[outside]
    if len(outside):
        divergences = objective.divergence(added)
        best = divergences.argmin()
        yield divergences[best], [outside[best]]
    if len(inside) > 1:
        divergences = objective.divergence(tally - objective.rows[inside])
        best = divergences.argmin()
        yield divergences[best], [inside[best]]
    if len(outside):
        step = max(SWAPS_AT_ONCE // len(outside), 1)
        for start in range(0, len(inside), step):
            leavers = inside[start : start + step]
            divergences = objective.divergence(added - objective.rows[leavers, None])
            leaver, joiner = divmod(int(divergences.argmin()), len(outside))
            yield divergences[leaver, joiner], [leavers[leaver], outside[joiner]]
