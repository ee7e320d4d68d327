"""What several attributes add to the cost: answers that suit one attribute's quotas and not another's."""

from collections.abc import Sequence
from functools import reduce
from itertools import permutations

import numpy as np

from collection.estimation.combinations import CrowdModel
from collection.estimation.counts import Floats, row
from collection.forecasting import costs
from collection.forecasting.draws import DRAWS, median
from collection.forecasting.history import History
from collection.forecasting.task_log import LoggedTask, worker_profiles
from collection.policies import MOST_DEPARTED
from collection.policies.needs import CLEARLY_MORE
from collection.target import Target


def expected_spares(target: Target, turns: Sequence[LoggedTask], rng: np.random.Generator) -> int:
    """The spares that steering will still collect, when attributes are balanced separately.

    A scarce value is taken with whatever other values it comes with. Each such entity beyond another
    value's room displaces one from the list.
    """
    attributes = target.mix.attributes
    workers = worker_profiles(turns, target.mix.values)[-MOST_DEPARTED:]
    priors = CrowdModel.fit(workers, attributes).priors
    rooms = [row(target.rooms, values).astype(int) for values in attributes]
    odds = [prior.mix / prior.pass_rate for prior in priors]
    people = [room / each for room, each in zip(rooms, odds, strict=True)]
    bottleneck = max(each.max() for each in people)
    overflow = [np.zeros(DRAWS)]
    for one, other in permutations(range(len(attributes)), 2):
        is_scarce = (odds[one] < 1) & (CLEARLY_MORE * people[one] >= bottleneck)
        pairs = np.moveaxis(target.found_grid, (one, other), (0, 1))
        pairs = pairs.reshape(*pairs.shape[:2], -1).sum(axis=2)
        arriving = np.zeros((DRAWS, len(rooms[other])))
        for place in np.flatnonzero(is_scarce):
            partners = rng.dirichlet(pairs[place] + len(rooms[other]) * priors[other].mix, DRAWS)
            arriving += rng.multinomial(rooms[one][place], partners)
        # The common values fill first, and leave as many places as the scarce ones have.
        left = rooms[other] * rooms[one][is_scarce].sum() / rooms[other].sum()
        overflow.append(np.maximum(arriving - left, 0).sum(axis=1))
    return median(np.max(overflow, axis=0))


def cost_of_crossing(target: Target, histories: Sequence[History], rng: np.random.Generator) -> float:
    """How many times as many unsteered answers crossed quotas take as the values' own quotas would."""
    by_attribute = [np.median([*costs.value_shares(each, rng).values()], axis=1) for each in histories]
    shares: Floats = reduce(np.multiply.outer, by_attribute)
    [rooms] = target.room_grids
    # Only the slowest few combinations can be the last to fill.
    slowest = np.argsort(rooms / shares, axis=None)[-DRAWS:]
    waits = rng.gamma(rooms.flat[slowest].clip(min=0), 1 / shares.flat[slowest], (DRAWS, len(slowest)))
    by_value = row(target.rooms, target.mix.values) / np.concatenate(by_attribute)
    return max(median(waits.max(axis=1)) / float(by_value.max()), 1)
