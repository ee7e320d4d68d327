"""How often the forecasts made halfway through a replay come true.

python -m benchmarks.forecasts
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mean, median
from typing import NamedTuple

import numpy as np

from benchmarks.replays import SIZES, print_header, print_row, public_log
from collection.forecasting import Forecast, Interval, Turn, forecast
from collection.policies import make_policy
from collection.replay import Log, replay
from collection.target import to_quotas

SEEDS = range(40)


class Case(NamedTuple):
    forecast: Forecast
    answers: int
    tasks: int
    remaining: Counter[str]
    """Per value, the entities that the workers seen so far know and nobody has named."""


def halfway(log: Log, policy_name: str, size: int, seed: int) -> Case:
    policy = make_policy(policy_name)
    turns = replay(log, policy, size, seed=seed).turns
    split = [place for place, turn in enumerate(turns) if turn.collected][size // 2 - 1] + 1
    before, after = turns[:split], turns[split:]
    given = Counter(turn.worker for turn in before if turn.entity)
    outlook = forecast(
        before,
        to_quotas(log.weights(), size),
        Counter(turn.value for turn in before if turn.value and turn.collected),
        np.random.default_rng(seed),
        keeps_surplus=policy.keeps_surplus,
        gone={worker for worker, count in given.items() if count == len(log.repertoires[worker])},
    )
    assert outlook is not None
    return Case(outlook, sum(turn.entity is not None for turn in after), len(after), still_known(log, before))


def still_known(log: Log, turns: Sequence[Turn]) -> Counter[str]:
    named = {turn.entity.casefold() for turn in turns if turn.entity}
    workers = {turn.worker for turn in turns}
    known = {key: row.value for worker in workers for key, row in log.repertoires[worker].items()}
    return Counter(value for key, value in known.items() if key not in named)


def holds(interval: Interval, truth: int) -> bool:
    return interval.low <= truth <= interval.high


def summary(cases: Sequence[Case]) -> Iterator[str]:
    yield f"{mean(holds(case.forecast.answers, case.answers) for case in cases):.0%}"
    yield f"{median(case.forecast.answers.high / case.forecast.answers.low for case in cases):.2f}"
    yield f"{mean(holds(case.forecast.tasks, case.tasks) for case in cases):.0%}"
    values = [(each, case.remaining[value]) for case in cases for value, each in case.forecast.values.items()]
    held = [holds(each.remaining, truth) for each, truth in values if each.remaining]
    yield f"{mean(held):.0%}" if held else "none given"
    flags = [truth < each.room for each, truth in values if each.dry]
    yield f"{sum(flags)} of {len(flags)}"
    yield f"{sum(truth < each.room for each, truth in values)}"


def main() -> None:
    columns = "Answers held", "High / low", "Tasks held", "Remaining held", "Dry flags right", "Truly dry"
    print_header("Policy", "Log", *columns)
    for policy in ("steer", "quota", "none"):
        everything = []
        for name, size in SIZES.items():
            cases = [halfway(public_log(name), policy, size, seed) for seed in SEEDS]
            print_row(policy, name, *summary(cases))
            everything += cases
        print_row(policy, "all", *summary(everything))
        first_ten = [case for place, case in enumerate(everything) if place % len(SEEDS) < 10]
        print_row(policy, "all, seeds 0 to 9", *summary(first_ten))


if __name__ == "__main__":
    main()
