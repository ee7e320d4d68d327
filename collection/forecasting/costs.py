"""What it will take to fill every value."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from collection.estimation.counts import Floats
from collection.forecasting.draws import DRAWS
from collection.forecasting.history import History
from collection.forecasting.repeats import Path

CURVE_POINTS = 20


def value_shares(history: History, rng: np.random.Generator) -> dict[str, Floats]:
    """Draws of each value's share of unsteered answers. People differ, so the bootstrap resamples people."""
    places = {worker: place for place, worker in enumerate(history.workers)}
    counts = np.zeros((len(places), len(history.values)))
    for column, each in enumerate(history.values.values()):
        for worker, answers in Counter(answer.worker for answer in each.answers).items():
            counts[places[worker], column] = answers
    resampled = rng.exponential(size=(DRAWS, len(places))) @ counts
    resampled += rng.gamma(1.5, size=resampled.shape)
    return dict(zip(history.values, (resampled / resampled.sum(axis=1, keepdims=True)).T, strict=True))


def discovery_curve(paths: Iterable[Path], total: int, is_steered: bool) -> list[tuple[int, int]]:
    """Further answers and further entities along the median paths, scaled to end at `total` answers."""
    medians = [(path.entities, np.median(path.answers, axis=0)) for path in paths]
    if not medians:
        return []
    shares = np.linspace(0, 1, CURVE_POINTS + 1)
    longest = max(answers[-1] for _, answers in medians)
    # Steering fills the values side by side; without it, each fills in its own time.
    found = np.sum(
        [
            np.interp(shares * (answers[-1] if is_steered else longest), answers, each)
            for each, answers in medians
        ],
        axis=0,
    )
    spent = np.maximum(shares * total, found)
    return sorted({(round(answers), round(entities)) for answers, entities in zip(spent, found, strict=True)})
