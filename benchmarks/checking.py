"""Checks by a second worker, in campaigns of simulated workers of whom a fifth lie.

Run with ``python -m benchmarks.checking``. A made-up name and a false value are both a wrong entity here. An
honest checker can judge half of what they are shown, and is right about nine in ten of those.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import mean

from collection import checking
from collection.checking import Tally

SEEDS = 200
LIARS = 0.2
ACTIVITY_SPREAD = 0.7  # Of the logarithm of how often a worker asks for a task.
SIZES = ((10, 100), (20, 200), (10, 200), (20, 300), (20, 500), (50, 1000), (50, 500), (50, 200))

Judge = Callable[[bool, random.Random], bool | None]


def honest(right: bool, rng: random.Random) -> bool | None:
    return None if rng.random() < 0.5 else right == (rng.random() < 0.9)


LYING_CHECKERS: dict[str, Judge] = {
    "guess": lambda right, rng: rng.random() < 0.5,
    "approve all": lambda right, rng: True,
    "reverse": lambda right, rng: honest(not right, rng),
    "collude": lambda right, rng: not right,
}


@dataclass(eq=False)
class Entity:
    right: bool
    tally: Tally = field(default_factory=Tally)
    shown_to: set["Worker"] = field(default_factory=set)


@dataclass(eq=False)
class Worker:
    lies: bool
    activity: float
    suspicion: float = checking.NEWCOMER
    checks: int = 0
    given: list[Entity] = field(default_factory=list)
    collected: list[Entity] = field(default_factory=list)
    judged: set["Worker"] = field(default_factory=set)


def next_check(checker: Worker, workers: list[Worker]) -> tuple[Worker, Entity] | None:
    others = [worker for worker in workers if worker is not checker and worker not in checker.judged]
    for worker in sorted(others, key=lambda other: -checking.urgency(other.suspicion, len(other.collected))):
        unseen = [entity for entity in reversed(worker.collected) if checker not in entity.shown_to]
        if unseen and not checking.is_paused(worker.suspicion):
            entity = min(unseen, key=lambda entity: sum(entity.tally))
            if checking.urgency(worker.suspicion, len(worker.collected), entity.tally):
                return worker, entity
    return None


def record(verdict: bool | None, checker: Worker, worker: Worker, entity: Entity) -> None:
    entity.shown_to.add(checker)
    checker.checks += 1
    if verdict is not None:
        checker.judged.add(worker)
    right, wrong, unsure = entity.tally
    entity.tally = Tally(right + (verdict is True), wrong + (verdict is False), unsure + (verdict is None))
    worker.suspicion = checking.suspicion(given.tally for given in worker.given)
    if checking.is_paused(worker.suspicion):
        worker.collected = [kept for kept in worker.collected if checking.is_confirmed(kept.tally)]
    elif checking.is_rejected(entity.tally):
        worker.collected.remove(entity)


def campaign(crowd: int, size: int, lying_checker: Judge, seed: int, lie_rate: float = 1) -> dict[str, float]:
    """Collect `size` entities, stopping the moment the last place fills."""
    rng = random.Random(seed)
    workers = [Worker(at < crowd * LIARS, rng.lognormvariate(0, ACTIVITY_SPREAD)) for at in range(crowd)]
    rng.shuffle(workers)
    checks = 0
    while (entities := sum(len(worker.collected) for worker in workers)) < size:
        active = [worker for worker in workers if not checking.is_paused(worker.suspicion)]
        [worker] = rng.choices(active, [worker.activity for worker in active])
        checker = checking.Checker(worker.suspicion, len(worker.collected), len(worker.judged), worker.checks)
        if checking.may_check(checker, checks, entities) and (check := next_check(worker, workers)):
            checks += 1
            record((lying_checker if worker.lies else honest)(check[1].right, rng), worker, *check)
        else:
            entity = Entity(right=not (worker.lies and rng.random() < lie_rate))
            worker.given.append(entity)
            worker.collected.append(entity)
    return {
        "right": sum(entity.right for worker in workers for entity in worker.collected) / size,
        "checks": checks / size,
        "honest paused": mean(checking.is_paused(worker.suspicion) for worker in workers if not worker.lies),
    }


def main() -> None:
    print("Entities right (honest workers paused), by how the liars check\n")
    print(
        "| Workers | Entities |", " | ".join(LYING_CHECKERS), "| guess, half of answers true | Most checks |"
    )
    scenarios = [(checker, 1.0) for checker in LYING_CHECKERS.values()] + [(LYING_CHECKERS["guess"], 0.5)]
    for crowd, size in sorted(SIZES, key=lambda pair: pair[1] / pair[0]):
        cells, most_checks = [], 0.0
        for checker, lie_rate in scenarios:
            runs = [campaign(crowd, size, checker, seed, lie_rate) for seed in range(SEEDS)]
            right, paused = (mean(run[figure] for run in runs) for figure in ("right", "honest paused"))
            cells.append(f"{right:.1%} ({paused:.1%})")
            most_checks = max(most_checks, *(run["checks"] for run in runs))
        print(f"| {crowd} | {size} |", " | ".join(cells), f"| {most_checks:.3f} |")


if __name__ == "__main__":
    main()
