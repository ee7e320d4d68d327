"""How many values one task offers, and which names it lists as already given.

A wide menu is seldom passed on, but the avoid list cannot cover all of its names. A narrow one stops
repeats, and draws more passes.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from collection.estimation import WorkerProfile
from collection.estimation.counts import Floats
from collection.policies.base import LONGEST_AVOID_LIST, NAMES_KEPT, KnownNames
from collection.target import Target

PASS_COST = 0.03  # In answers: a pass is unpaid, and takes a moment.


def best_width(odds: Floats, known: Floats, repeat_risk: float) -> tuple[int, float]:
    """How many of the leading values give the least waste per new entity, and the names left unlisted.

    `odds` are of an answer against a pass; `known` counts the names that the worker could repeat; and
    `repeat_risk` is the odds of a repeat that each unlisted name adds.
    """
    menu_odds = np.cumsum(odds)
    unlisted_share = 1 - LONGEST_AVOID_LIST / np.maximum(np.cumsum(known), LONGEST_AVOID_LIST)
    unlisted = unlisted_share * np.cumsum(odds * known) / menu_odds
    repeats = repeat_risk * unlisted
    passes = (1 + repeats) / menu_odds
    best = int(np.argmin(repeats + PASS_COST * passes))
    return best + 1, float(unlisted[best])


def names_at_risk(target: Target, names: KnownNames) -> Floats:
    """The grid of the names that somebody could repeat. Of a long list of loaded names, only a few count."""
    at_risk = np.maximum(np.minimum(target.mix.grid(names.counts), NAMES_KEPT), target.mix.grid(target.found))
    return at_risk.astype(float)


def avoid_list(target: Target, names: KnownNames, worker: WorkerProfile, odds: Floats) -> tuple[str, ...]:
    """The known names that this worker is likeliest to give. The grid of `odds` is zero outside the menu."""
    chances = {each: odds[target.mix.position(each)] for each, count in names.counts.items() if count}
    likeliest = heapq.nlargest(LONGEST_AVOID_LIST, filter(chances.get, chances), key=chances.__getitem__)

    def riskiest_first(chance: float, given: Sequence[tuple[str, int]]) -> Iterator[tuple[float, int, str]]:
        for rank, (name, count) in enumerate(given):
            if name not in worker.given:
                yield -chance * count, rank, name

    most_given = names.most_given(likeliest)
    ranked = heapq.merge(*(riskiest_first(float(chances[each]), most_given[each]) for each in likeliest))
    return tuple(name for _, _, name in islice(ranked, LONGEST_AVOID_LIST))
