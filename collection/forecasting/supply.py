"""How many more answers a crowd has in it, judged from its passes."""

from collections.abc import Container, Sequence

import numpy as np
from numpy.typing import NDArray

from collection.estimation import CrowdCounts, WorkerProfile, pooled
from collection.estimation.counts import Floats, table
from collection.estimation.fitting import fit_prior
from collection.forecasting.draws import DRAWS
from collection.target import Target

DRY_PROBABILITY = 0.9
FEWEST_PASSES = 5


def answers_left(
    workers: Sequence[WorkerProfile],
    values: Sequence[str],
    rng: np.random.Generator,
    gone: Container[str] = (),
) -> Floats:
    """Draws (by row) of the answers that these workers could still give for each value."""
    counts = CrowdCounts.of(workers, values)
    odds = pooled.posterior(counts, fit_prior(counts)).odds * ~_finished(workers, values, gone)
    willing = odds.any(axis=1)
    # A worker answers until their pass wins the race, and how soon that comes is itself unsure.
    shape = pooled.PASS_SHAPE + counts.passes[willing]
    size = (DRAWS, len(shape))
    stamina = rng.exponential(size=size) / rng.gamma(shape, 1 / shape, size)
    seen = counts.counts.sum(axis=0) + 1
    expected = (stamina @ odds[willing]) * rng.gamma(seen, 1 / seen, (DRAWS, len(values)))
    return rng.poisson(np.minimum(expected, 1e9)).astype(float)


def dry_values(
    target: Target,
    workers: Sequence[WorkerProfile],
    rng: np.random.Generator,
    gone: Container[str] = (),
) -> list[str]:
    """The values that this crowd will very likely fail to fill.

    `workers` are those who have come, since most people who are invited never do. `gone` has the ids of
    those who will not answer again.
    """
    if not workers:
        return []
    values = list(target.quotas)
    room = np.array([target.room(value) for value in values])
    finished = _finished(workers, values, gone).sum(axis=0)
    suspect = (room > 0) & (finished >= min(FEWEST_PASSES, len(workers)))
    if not suspect.any():
        return []
    falls_short = (answers_left(workers, values, rng, gone) < room).mean(axis=0) >= DRY_PROBABILITY
    return [values[place] for place in np.flatnonzero(suspect & falls_short)]


def _finished(
    workers: Sequence[WorkerProfile], values: Sequence[str], gone: Container[str]
) -> NDArray[np.bool_]:
    """Workers by values: who has no more to give."""
    rows = [dict.fromkeys(values if worker.id in gone else worker.tally.passed, 1) for worker in workers]
    return table(rows, values) > 0
