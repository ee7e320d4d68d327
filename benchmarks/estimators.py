"""How well each estimator predicts a worker's whole repertoire from a part of it.

python -m benchmarks.estimators
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import geometric_mean, mean

import numpy as np

from benchmarks.common import print_header, print_row
from benchmarks.replays import SEEDS, SIZES, public_log
from collection.estimation import ESTIMATORS, WorkerProfile, estimate_mixes
from collection.estimation.counts import Floats, table
from collection.estimation.smoothing import normalised
from collection.forecasting import LoggedTask
from collection.forecasting.task_log import worker_profiles
from collection.policies import make_policy
from collection.replay import Log, replay

FEWEST_ENTITIES = 20


def true_mixes(log: Log, ids: Sequence[str]) -> Floats:
    counts = [Counter(row.values[0] for row in log.repertoires[key].values()) for key in ids]
    return normalised(table(counts, log.values))


def divergences(truth: Floats, estimate: Floats) -> Floats:
    result: Floats = (truth * np.log(np.where(truth > 0, truth, 1) / estimate)).sum(axis=-1)
    return result


def error(log: Log, mixes: Mapping[str, Mapping[str, float]]) -> float:
    """Return the mean KL divergence from true to estimated mix, over workers with enough entities."""
    ids = [key for key in mixes if len(log.repertoires[key]) >= FEWEST_ENTITIES]
    return float(divergences(true_mixes(log, ids), table([mixes[key] for key in ids], log.values)).mean())


def first_answers(log: Log, share: float) -> list[WorkerProfile]:
    """Return the workers with enough entities, each having given the first `share` of them unprompted."""
    workers = []
    for key, repertoire in log.repertoires.items():
        if len(repertoire) >= FEWEST_ENTITIES:
            workers.append(WorkerProfile(key))
            for row in list(repertoire.values())[: int(share * len(repertoire))]:
                workers[-1].tally.record_answer(row.values, log.values)
    return workers


def errors(log: Log, share: float) -> dict[str, float]:
    workers = first_answers(log, share)
    return {name: error(log, estimate_mixes([log.values], workers, name)) for name in ESTIMATORS}


def compare_unsteered() -> None:
    print_header("Log", *ESTIMATORS, "pooled / hybrid")
    ratios = []
    for name in SIZES:
        found = errors(public_log(name), 0.1)
        ratios.append(found["pooled"] / found["hybrid"])
        print_row(name, *(f"{each:.3f}" for each in found.values()), f"{ratios[-1]:.2f}")
    print(f"\nGeometric mean of pooled / hybrid: {geometric_mean(ratios):.3f}")


def compare_steered() -> None:
    print_header("Log", "pooled", "pooled, steering ignored", "hybrid")
    for name, size in SIZES.items():
        log, rows = public_log(name), []
        for seed in SEEDS:
            turns = replay(log, make_policy(), size, seed=seed).turns
            as_free = [
                LoggedTask(each.worker, None, (), each.entity, each.values, True)
                for each in turns
                if each.entity
            ]
            steered, free = (worker_profiles(each, log.values) for each in (turns, as_free))
            answered = {worker.id for worker in free}
            cases = [(steered, "pooled"), (free, "pooled"), (free, "hybrid")]
            mixes = [estimate_mixes([log.values], workers, estimator) for workers, estimator in cases]
            rows.append([error(log, {key: each[key] for key in answered}) for each in mixes])
        print_row(name, *(f"{mean(column):.3f}" for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    compare_unsteered()
    compare_steered()
