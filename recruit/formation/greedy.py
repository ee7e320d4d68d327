"""Greedy search. Both kinds seat `start` first, stop when nobody adds anything, and break ties alike."""

from collections.abc import Callable, Iterable

import numpy as np

from recruit.arrays import Array
from recruit.formation.objectives import Objective

TieBreak = Callable[[Array], int]
BATCH = 64


def _lowest(tied: Array) -> int:
    return int(tied.min())


def greedy(objective: Objective, k: int, start: Iterable[int] = (), first: TieBreak = _lowest) -> list[int]:
    """Work out every candidate's gain in every round."""
    picks = _seat(objective, start)
    while len(picks) < min(k, len(objective)):
        gains = objective.gains(slice(None))
        gains[picks] = 0
        if gains.max() <= 0:
            break
        picks += _seat(objective, [first(np.flatnonzero(gains == gains.max()))])
    return picks


def lazy_greedy(
    objective: Objective, k: int, start: Iterable[int] = (), first: TieBreak = _lowest
) -> list[int]:
    """The same picks for less work: gains never rise, so an old gain bounds the new one (Minoux, 1978)."""
    picks = _seat(objective, start)
    bounds = objective.gains(slice(None))
    bounds[picks] = 0
    # All but the leaders have bounds under the floor, and are left alone until the best gain falls to it.
    leaders, floor = np.empty(0, np.int64), np.inf
    while len(picks) < min(k, len(objective)):
        leaders = leaders[bounds[leaders] > 0]
        contenders, best = leaders, 0.0
        if len(leaders):
            likeliest = leaders[_largest(bounds[leaders], BATCH)]
            bounds[likeliest] = objective.gains(likeliest)
            contenders = leaders[bounds[leaders] >= bounds[likeliest].max()]
            bounds[contenders] = objective.gains(contenders)
            best = bounds[contenders].max()
        if best > 0 and best >= floor:
            picks += _seat(objective, [first(contenders[bounds[contenders] == best])])
            bounds[picks[-1]] = 0
        elif floor > 0:
            wider = _largest(bounds, 4 * max(len(leaders), BATCH))
            floor = bounds[wider].min() if len(wider) < len(bounds) else 0
            leaders = np.flatnonzero(bounds >= floor)
        else:
            break
    return picks


def _largest(values: Array, count: int) -> Array:
    return np.argpartition(values, -count)[-count:] if count < len(values) else np.arange(len(values))


def _seat(objective: Objective, candidates: Iterable[int]) -> list[int]:
    picks = [int(candidate) for candidate in candidates]
    for pick in picks:
        objective.add(pick)
    return picks
