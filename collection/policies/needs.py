"""What a list needs from a crowd: which combinations are urgent, and which places to keep for scarce values.

A worker's odds of answering are also the number of entities that they are expected to know. So a quota's
room, divided by a newcomer's odds, is the number of people that filling it will take. The quota that takes
the most is the bottleneck.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import permutations

import numpy as np

from collection.estimation.counts import Floats
from collection.target import Grid, Target
from collection.target.mix import sums_for

CLEARLY_MORE = 2  # The estimates are rough, so a smaller ratio between two of them is not acted on.


@dataclass(frozen=True)
class Needs:
    people: Floats
    """For each combination, the people that the slowest of its quotas will take."""
    urgency: Floats
    """Those people as a share of the people who are expected to come."""
    worthwhile: Grid
    """The combinations to ask for. The other wanted ones would probably cost a spare entity."""


def assess_needs(target: Target, odds: Floats, people_so_far: int) -> Needs:
    """`odds` is the grid of a newcomer's odds."""
    rooms = target.room_grids
    supplies = [sums_for(room, odds * target.useful) for room in rooms]
    people = [
        np.divide(room, supply, out=np.zeros(room.shape), where=supply > 0)
        for room, supply in zip(rooms, supplies, strict=True)
    ]
    bottleneck = max(each.max() for each in people)
    worthwhile = target.useful
    if len(rooms) > 1:
        worthwhile = worthwhile & ~(target.free & _protected(target, odds))
        for needed, supply in zip(people, supplies, strict=True):
            # A value that holds the list up is taken even with a full one: a swap is cheaper than a search.
            worthwhile = worthwhile | ((CLEARLY_MORE * needed >= bottleneck) & (supply < 1))
    slowest = np.broadcast_to(reduce(np.maximum, people), odds.shape)
    # A value that nobody knows must not make the rest look easy, so count on no more people than have come.
    return Needs(slowest, slowest / (min(bottleneck, people_so_far) or 1), worthwhile)


def _protected(target: Target, odds: Floats) -> Grid:
    """The combinations that would take a place which an entity of a scarcer value is expected to need.

    These are the protection levels of revenue management. If 20 films of scarcer decades are missing and
    a quarter of all films are comedies, the last five places for comedies are not offered to this decade.
    """
    rooms = target.room_grids
    # Each value would be full after this many unsteered answers.
    full_after = [room * odds.sum() / sums_for(room, odds) for room in rooms]
    protected = np.zeros(odds.shape, dtype=bool)
    for one, other in permutations(range(len(rooms)), 2):
        scarcity = full_after[one].ravel()
        room_of_scarcer = (scarcity > CLEARLY_MORE * scarcity[:, None]) @ rooms[one].ravel()
        protected |= full_after[other] < room_of_scarcer.reshape(rooms[one].shape) - 1e-9
    return protected
