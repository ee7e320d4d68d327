"""Which values one task offers, and which names it lists as already given.

A wide menu needs only one pass to show that a worker knows no more, but the avoid list cannot cover all of
its names. Narrow ones stop repeats, and each ends in a pass of its own.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from collection.estimation import WorkerProfile
from collection.estimation.counts import Floats, row
from collection.policies.base import LONGEST_AVOID_LIST, NAMES_KEPT, KnownNames
from collection.target import Grid, Target

PASS_COST = 0.03  # In answers: a pass is unpaid, and takes a moment.

Places = NDArray[np.intp]


@dataclass(frozen=True)
class Prospects:
    """Grids of what asking one worker for each combination would bring."""

    odds: Floats
    """The odds of an answer against a pass. They are zero where the worker has passed."""
    known: Floats
    """The names that the worker could repeat."""
    priority: Floats
    """Above zero where an answer is worth having. Any other answer would probably be spare."""
    later_pass: Floats
    """The chance that leaving the combination out costs a pass later. It is 1 where this worker is needed."""
    allowed: Grid
    repeat_risk: float
    """The odds of a repeat that each name adds if it is not on the avoid list."""


def best_menu(prospects: Prospects) -> list[Places]:
    """The places of each attribute's values in the menu.

    The menu starts as the combination of highest priority, and is widened one attribute at a time. The
    attribute on which that combination is scarcest comes last, so that its value gets the most partners.
    """
    odds = prospects.odds
    first = tuple(map(int, np.unravel_index(prospects.priority.argmax(), odds.shape)))
    menu = [np.array([place]) for place in first]
    totals = [odds.sum(axis=axis)[first[:axis] + first[axis + 1 :]] for axis in range(odds.ndim)]
    for axis in np.argsort(odds[first] / np.array(totals))[::-1].tolist():
        menu[axis] = _best_values(prospects, menu, axis)
    return menu


def _best_values(prospects: Prospects, menu: Sequence[Places], axis: int) -> Places:
    """The leading values of one attribute that waste the least, beside the menu's values of the others."""
    shape = prospects.odds.shape
    cells = np.ix_(*menu[:axis], np.arange(shape[axis]), *menu[axis + 1 :])

    def by_value(grid: NDArray[Any]) -> NDArray[Any]:
        return grid[cells].swapaxes(0, axis).reshape(shape[axis], -1)

    priority = by_value(prospects.priority)
    candidates = np.flatnonzero(priority.any(axis=1) & by_value(prospects.allowed).all(axis=1))
    order = candidates[np.argsort(-priority[candidates].max(axis=1), kind="stable")]
    odds, known, later_pass = (
        by_value(grid)[order] for grid in (prospects.odds, prospects.known, prospects.later_pass)
    )

    # Each of these arrays has an item for each width of the menu.
    exposure, names = (odds * known).sum(axis=1), known.sum(axis=1)
    unlisted_together = _unlisted_share(names.cumsum()) * exposure.cumsum()
    unlisted_apart = (_unlisted_share(names) * exposure).cumsum()
    repeats = prospects.repeat_risk * (unlisted_together - unlisted_apart)
    spares = (odds * (priority[order] == 0)).sum(axis=1).cumsum()
    wasted_answers = (repeats + spares) / (1 + odds.sum(axis=1).cumsum())
    passes_saved = later_pass.max(axis=1).cumsum()
    pass_chance = 1 / (1 + (odds * (later_pass == 1)).sum(axis=1).cumsum())
    later_passes = pass_chance * (passes_saved[-1] - passes_saved)
    return np.sort(order[: np.argmin(wasted_answers + PASS_COST * later_passes) + 1])


def _unlisted_share(names: Floats) -> Floats:
    return 1 - LONGEST_AVOID_LIST / np.maximum(names, LONGEST_AVOID_LIST)


def unlisted_names(odds: Floats, known: Floats) -> float:
    """How many names of an answer's combination the avoid list is expected to leave out, under one menu."""
    return float(_unlisted_share(known.sum()) * np.average(known, weights=odds))


def names_at_risk(target: Target, names: KnownNames, worker: WorkerProfile) -> Floats:
    """The grid of others' names that the worker could repeat. Of many loaded names, only a few count."""
    at_risk = np.maximum(np.minimum(target.mix.grid(names.counts), NAMES_KEPT), target.found_grid)
    # A tally counts answers by value, so the worker's own are spread over the combinations in proportion.
    first, *others = (row(worker.tally.answers, values) for values in target.mix.attributes)
    own = reduce(np.multiply.outer, [each / max(each.sum(), 1) for each in others], first)
    return np.maximum(at_risk - own, 0.0)


def avoid_list(target: Target, names: KnownNames, worker: WorkerProfile, chances: Floats) -> tuple[str, ...]:
    """The known names that this worker is likeliest to give.

    `chances` is the grid of how likely they are to give any one name. It is zero outside the menu.
    """
    known = [each for each, count in names.counts.items() if count]
    by_place = chances.ravel()[list(map(target.mix.cell_number, known))]
    order = np.argsort(-by_place, kind="stable")[:LONGEST_AVOID_LIST]
    likeliest = {known[place]: float(by_place[place]) for place in order if by_place[place]}

    def riskiest_first(chance: float, given: Sequence[tuple[str, int]]) -> Iterator[tuple[float, int, str]]:
        for rank, (name, count) in enumerate(given):
            if name not in worker.given:
                yield -chance * count, rank, name

    most_given = names.most_given(list(likeliest))
    ranked = heapq.merge(*(riskiest_first(chance, most_given[each]) for each, chance in likeliest.items()))
    return tuple(name for _, _, name in islice(ranked, LONGEST_AVOID_LIST))
