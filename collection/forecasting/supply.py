"""How many more answers a crowd has in it, judged from its passes."""

from collections.abc import Mapping, Sequence

import numpy as np

from collection.estimation import Evidence, Worker, pooled
from collection.estimation.evidence import Floats, table
from collection.forecasting.interval import DRAWS

SURE = 0.9
FEWEST_PASSES = 3


def answers_left(workers: Sequence[Worker], values: Sequence[str], rng: np.random.Generator) -> Floats:
    """Draws (by row) of the answers that these workers could still give for each value."""
    evidence = Evidence.of(workers, values)
    rates = pooled.posterior(evidence, pooled.fit(evidence))
    odds = rates.odds * table(
        [dict.fromkeys(worker.tally.passed, 0) for worker in workers], values, missing=1
    )
    willing = odds.any(axis=1)
    # A worker answers until their pass wins the race, and how soon that comes is itself unsure.
    shape = pooled.PASS_SHAPE + evidence.passes[willing]
    size = (DRAWS, len(shape))
    stamina = rng.exponential(size=size) / rng.gamma(shape, 1 / shape, size)
    seen = evidence.counts.sum(axis=0) + 1
    expected = (stamina @ odds[willing]) * rng.gamma(seen, 1 / seen, (DRAWS, len(values)))
    return rng.poisson(np.minimum(expected, 1e9)).astype(float)


def dry_values(
    quotas: Mapping[str, int],
    collected: Mapping[str, int],
    workers: Sequence[Worker],
    rng: np.random.Generator,
) -> list[str]:
    """The values that this crowd will very likely fail to fill.

    `workers` is everyone who may still answer or has answered; give those yet to start an empty tally.
    """
    values = list(quotas)
    wanted, have = table([quotas, collected], values)
    passes = table([dict.fromkeys(worker.tally.passed, 1) for worker in workers], values).sum(axis=0)
    suspect = (wanted > have) & (passes >= max(min(FEWEST_PASSES, len(workers)), 1))
    if not suspect.any():
        return []
    falls_short = (answers_left(workers, values, rng) < wanted - have).mean(axis=0) >= SURE
    return [values[place] for place in np.flatnonzero(suspect & falls_short)]
