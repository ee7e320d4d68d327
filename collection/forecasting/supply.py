"""How many more answers a crowd has in it, judged from its passes."""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import compress

import numpy as np

from collection.estimation import CrowdCounts, WorkerProfile, pooled
from collection.estimation.combinations import CrowdModel, joint_odds
from collection.estimation.counts import Floats, row
from collection.forecasting.draws import DRAWS
from collection.policies import values_wanted_from, without_passed
from collection.target import Target, ValueId

DRY_PROBABILITY = 0.9
FEWEST_PASSES = 5


def answers_left(counts: CrowdCounts, odds: Floats, rng: np.random.Generator) -> Floats:
    """Draws (by row) of the answers that workers with these odds could still give for each value."""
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
    attributes, staying = target.mix.attributes, [worker.id not in gone for worker in workers]
    wanted = [
        values_wanted_from(target, each) if stays else ()
        for each, stays in zip(workers, staying, strict=True)
    ]
    suspects = {
        value
        for value, room in target.rooms.items()
        if room and sum(value not in theirs for theirs in wanted) >= min(FEWEST_PASSES, len(workers))
    }
    if not suspects:
        return []
    model, missing, dry = CrowdModel.fit(workers, attributes), _missing(target), []
    odds_by_attribute = _odds_left(target, workers, model)
    for values, counts, odds in zip(attributes, model.counts_of(workers), odds_by_attribute, strict=True):
        supply = answers_left(counts, odds * np.array(staying)[:, None], rng)
        falls_short = (supply < row(missing, values)).mean(axis=0) >= DRY_PROBABILITY
        dry += [value for value in compress(values, falls_short) if value in suspects]
    return dry


def _missing(target: Target) -> Counter[ValueId]:
    """Each value's room, less the spares that a swap could still bring into the list."""
    missing = Counter(target.rooms)
    if len(target.mix.limits) > 1 and not target.mix.open_limits:
        for combination, found in target.found.items():
            missing.subtract(dict.fromkeys(combination, found - target.listed.get(combination, 0)))
    return missing


def _odds_left(target: Target, workers: Sequence[WorkerProfile], model: CrowdModel) -> list[Floats]:
    """For each attribute, workers by values: the odds of an answer that would count for the value."""
    # A value with a quota of its own is not dry merely because the values that it must go with are.
    counted = target.wanted if len(target.mix.limits) == 1 else np.ones(target.mix.shape, dtype=bool)
    by_worker = []
    for worker, *odds in zip(workers, *model.odds_of(workers), strict=True):
        grid = joint_odds(odds) * without_passed(counted, target.mix, worker)
        by_worker.append(
            [grid.swapaxes(0, axis).reshape(len(each), -1).sum(axis=1) for axis, each in enumerate(odds)]
        )
    return [np.array(rows) for rows in zip(*by_worker, strict=True)]
