"""What `steer` asks for when a list is balanced on several attributes."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from collection.estimation import WorkerProfile
from collection.estimation.counts import Floats
from collection.policies import menus
from collection.policies.base import KnownNames, Question
from collection.statuses import TaskReason
from collection.target import Grid, Target


def choose(
    target: Target,
    worker: WorkerProfile,
    names: KnownNames,
    wanted: Grid,
    odds: Sequence[Floats],
    repeat_risk: float,
) -> Question:
    """Ask for the most needed combination, and for as many others as can share a menu with it."""
    useful = wanted & target.useful
    allowed = useful if useful.any() else wanted
    need = reduce(
        np.add.outer, [np.array([target.rooms[each] for each in values]) for values in target.mix.attributes]
    )
    best = np.unravel_index(np.where(allowed, need, -1).argmax(), allowed.shape)
    places = [[int(place)] for place in best]
    for axis in range(allowed.ndim):
        others = tuple(other for other in range(allowed.ndim) if other != axis)
        candidates = [*places[:axis], list(range(allowed.shape[axis])), *places[axis + 1 :]]
        places[axis] = np.flatnonzero(allowed[np.ix_(*candidates)].all(axis=others)).tolist()
    menu = tuple(
        values[place]
        for values, chosen in zip(target.mix.attributes, places, strict=True)
        for place in chosen
    )
    chances = reduce(np.multiply.outer, odds) * target.mix.mask(menu)
    return Question(TaskReason.MOST_NEEDED, menu, menus.avoid_list(target, names, worker, chances))
