"""How near the forecasts made during a replay come to the truth.

python -m benchmarks.forecasts
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from statistics import median, quantiles
from typing import NamedTuple

import numpy as np

from benchmarks.common import print_header, print_row
from benchmarks.replays import GENRE_SIZES, SIZES, public_log
from collection.forecasting import LoggedTask, dry_values, forecast
from collection.forecasting.task_log import worker_profiles
from collection.policies import make_policy
from collection.replay import Log, replay
from collection.target import Mix, Target

SEEDS = range(20)
STAGES = (0.25, 0.5, 0.75)


class ForecastCheck(NamedTuple):
    ratio: float
    """The answers forecast, divided by the answers that finishing took."""
    flagged: set[str]
    short: set[str]
    """The values that the workers seen so far could not have filled."""


def cases(log: Log, policy_name: str, size: int, seed: int, crossed: bool = False) -> list[ForecastCheck]:
    """Replay the log, and compare the forecast at each stage with what followed."""
    outcome = replay(log, make_policy(policy_name), size, seed=seed, crossed=crossed)
    turns, mix = outcome.turns, outcome.target.mix
    collecting = [place for place, turn in enumerate(turns) if turn.collected]
    checks = []
    for stage in STAGES:
        split, rng = collecting[int(size * stage) - 1] + 1, np.random.default_rng(seed)
        before, after = turns[:split], turns[split:]
        target = Target(mix)
        for values in {turn.entity: turn.values for turn in before if turn.entity}.values():
            target = target.with_entity(values)
        outlook = forecast(before, target, rng)
        assert outlook is not None
        given = Counter(turn.worker for turn in before if turn.entity)
        gone = {worker for worker, count in given.items() if count == len(log.repertoires[worker])}
        flagged = dry_values(target, worker_profiles(before, mix.values), rng, gone)
        ratio = outlook.answers / sum(bool(turn.entity) for turn in after)
        checks.append(ForecastCheck(ratio, set(flagged), short_values(log, before, mix)))
    return checks


def short_values(log: Log, turns: Sequence[LoggedTask], mix: Mix) -> set[str]:
    """The values whose quotas would stay unfilled if the workers seen so far named all that they know."""
    workers = {turn.worker for turn in turns}
    known = {key: row.values for worker in workers for key, row in log.repertoires[worker].items()}
    found = Counter(known.values())
    if mix.crossed:
        return {value for value, room in Target(mix, found).rechosen().rooms.items() if room}
    by_value = Counter(chain.from_iterable(known.values()))
    return {value for quotas in mix.quotas for value, quota in quotas.items() if by_value[value] < quota}


def main() -> None:
    print_header("Policy", "Log", "Median error", "90th percentile", "Dry flags right", "Truly dry")
    for policy in ("steer", "quota", "none"):
        for name, size in (SIZES | GENRE_SIZES if policy == "steer" else SIZES).items():
            found = [case for seed in SEEDS for case in cases(public_log(name), policy, size, seed)]
            errors = [abs(case.ratio - 1) for case in found]
            right = sum(len(case.flagged & case.short) for case in found)
            print_row(
                policy,
                name,
                f"{median(errors):.0%}",
                f"{quantiles(errors, n=10)[-1]:.0%}",
                f"{right} of {sum(len(case.flagged) for case in found)}",
                f"{sum(len(case.short) for case in found)}",
            )


if __name__ == "__main__":
    main()
