"""How near the forecasts made during a replay come to the truth.

python -m benchmarks.forecasts
"""

from collections import Counter
from collections.abc import Sequence
from statistics import median, quantiles
from typing import NamedTuple

import numpy as np

from benchmarks.common import print_header, print_row
from benchmarks.replays import SIZES, public_log
from collection.forecasting import LoggedTask, dry_values, forecast
from collection.forecasting.history import read_history
from collection.policies import make_policy
from collection.replay import Log, replay
from collection.target import Mix, Target, to_quotas

SEEDS = range(20)
STAGES = (0.25, 0.5, 0.75)


class ForecastCheck(NamedTuple):
    ratio: float
    """The answers forecast, divided by the answers that finishing took."""
    flagged: set[str]
    short: set[str]
    """The values that the workers seen so far could not have filled."""


def cases(log: Log, policy_name: str, size: int, seed: int) -> list[ForecastCheck]:
    """Replay the log, and compare the forecast at each stage with what followed."""
    policy, quotas = make_policy(policy_name), to_quotas(log.weights()[0], size)
    turns = replay(log, policy, size, seed=seed).turns
    collecting = [place for place, turn in enumerate(turns) if turn.collected]
    found = []
    for stage in STAGES:
        split, rng = collecting[int(size * stage) - 1] + 1, np.random.default_rng(seed)
        before, after = turns[:split], turns[split:]
        have = Counter(turn.values for turn in before if turn.collected)
        target = Target(Mix([quotas], keeps_surplus=policy.keeps_surplus), have, have)
        outlook = forecast(before, target, rng)
        assert outlook is not None
        given = Counter(turn.worker for turn in before if turn.entity)
        gone = {worker for worker, count in given.items() if count == len(log.repertoires[worker])}
        flagged = dry_values(target, read_history(before, list(quotas)).workers, rng, gone)
        known = still_known(log, before)
        short = {value for value, quota in quotas.items() if target.collected[value] + known[value] < quota}
        found.append(
            ForecastCheck(outlook.answers / sum(bool(turn.entity) for turn in after), set(flagged), short)
        )
    return found


def still_known(log: Log, turns: Sequence[LoggedTask]) -> Counter[str]:
    """Count, by value, the entities that the workers seen so far know and nobody has named."""
    named = {turn.entity.casefold() for turn in turns if turn.entity}
    workers = {turn.worker for turn in turns}
    known = {key: row.values[0] for worker in workers for key, row in log.repertoires[worker].items()}
    return Counter(value for key, value in known.items() if key not in named)


def main() -> None:
    print_header("Policy", "Log", "Median error", "90th percentile", "Dry flags right", "Truly dry")
    for policy in ("steer", "quota", "none"):
        for name, size in SIZES.items():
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
