"""How many more entities of one value a crowd knows."""

import numpy as np

from collection.estimation.evidence import Floats
from collection.forecasting.history import ValueHistory
from collection.forecasting.interval import DRAWS, Interval
from collection.forecasting.repeats import RepeatModel
from collection.forecasting.richness import chao92

FEWEST_REPEATS = 5
WIDEST_SPREAD = 1.3
WORN_MENTIONS = 10


def remaining(
    history: ValueHistory, model: RepeatModel, supply: Floats | None, rng: np.random.Generator
) -> Interval | None:
    """The lesser of what is out there, and of what the answers that this crowd has left would find."""
    limits = []
    if history.free_mentions.total() - len(history.free_mentions) >= FEWEST_REPEATS:
        limits.append(_unseen(history, rng))
    if supply is not None:
        path = model.path(int(np.quantile(supply, 0.95)) + 1, rng, overlap_only=True)
        found = [
            np.interp(left, costs, path.entities) for left, costs in zip(supply, path.answers, strict=True)
        ]
        limits.append(np.array(found))
    return Interval.of(np.min(limits, axis=0)) if limits else None


def is_worn_out(history: ValueHistory, left: Interval | None, room: int) -> bool:
    """Whether repeats alone show that a value is dry. Chao92 misses obscure names, so the margin is wide."""
    mentions = history.free_mentions
    return left is not None and 2 * left.high < room and mentions.total() >= WORN_MENTIONS * len(mentions) > 0


def _unseen(history: ValueHistory, rng: np.random.Generator) -> Floats:
    counts = list(history.free_mentions.values())
    # The estimate goes roughly as singletons squared over doubletons, which gives its relative error.
    spread = min(np.sqrt(4 / (counts.count(1) + 2) + 1 / (counts.count(2) + 1)), WIDEST_SPREAD)
    unseen = (chao92(counts) - len(counts) + 0.5) * rng.lognormal(0, spread, DRAWS)
    found_by_steering = len(history.names) - len(counts)
    return np.maximum(rng.poisson(unseen) - found_by_steering, 0).astype(float)
