"""How many more answers a crowd has in it, judged from its passes."""

from collections.abc import Container, Sequence

import numpy as np
from numpy.typing import NDArray

from collection.estimation import CrowdCounts, WorkerProfile, pooled
from collection.estimation.counts import Floats, row
from collection.estimation.fitting import fit_prior
from collection.forecasting.draws import DRAWS
from collection.policies import values_wanted_from
from collection.target import Target

DRY_PROBABILITY = 0.9
FEWEST_PASSES = 5


def answers_left(counts: CrowdCounts, finished: NDArray[np.bool_], rng: np.random.Generator) -> Floats:
    """Draws (by row) of the answers that these workers could still give for each value."""
    odds = pooled.posterior(counts, fit_prior(counts)).odds * ~finished
    willing = odds.any(axis=1)
    # A worker answers until their pass wins the race, and how soon that comes is itself unsure.
    shape = pooled.PASS_SHAPE + counts.passes[willing]
    size = (DRAWS, len(shape))
    stamina = rng.exponential(size=size) / rng.gamma(shape, 1 / shape, size)
    seen = counts.counts.sum(axis=0) + 1
    expected = (stamina @ odds[willing]) * rng.gamma(seen, 1 / seen, (DRAWS, len(seen)))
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
    wanted = [set() if worker.id in gone else values_wanted_from(target, worker) for worker in workers]
    dry = []
    for values in target.mix.attributes:
        room = row(target.rooms, values)
        finished = np.array([[value not in theirs for value in values] for theirs in wanted])
        suspect = (room > 0) & (finished.sum(axis=0) >= min(FEWEST_PASSES, len(workers)))
        if suspect.any():
            supply = answers_left(CrowdCounts.of(workers, values), finished, rng)
            falls_short = (supply < room).mean(axis=0) >= DRY_PROBABILITY
            dry += [values[place] for place in np.flatnonzero(suspect & falls_short)]
    return dry
