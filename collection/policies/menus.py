"""How many values one task offers, and which names it lists as already given.

A wide menu is seldom passed on, but the avoid list cannot cover all of its names. A narrow one stops
repeats, and draws more passes.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from collection.estimation import WorkerProfile
from collection.estimation.counts import Floats, row
from collection.policies.base import LONGEST_AVOID_LIST, CommonNames
from collection.target import Target, ValueId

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


def repeatable(
    target: Target, names: CommonNames, worker: WorkerProfile, values: Sequence[ValueId]
) -> Floats:
    """About how many names of each value came from other people."""
    known = [max(len(names.get(value, ())), target.collected.get(value, 0)) for value in values]
    return np.maximum(known - row(worker.tally.answers, values), 0)


def avoid_list(
    names: CommonNames, worker: WorkerProfile, menu: Sequence[ValueId], odds: Floats
) -> tuple[str, ...]:
    """The known names that this worker is likeliest to give."""

    def riskiest_first(value: str, value_odds: float) -> Iterator[tuple[float, int, str]]:
        for rank, (name, count) in enumerate(names.get(value, ())):
            if name not in worker.given:
                yield -value_odds * count, rank, name

    ranked = heapq.merge(*map(riskiest_first, menu, odds.tolist()))
    return tuple(name for _, _, name in islice(ranked, LONGEST_AVOID_LIST))
