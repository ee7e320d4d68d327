"""What each policy collects and costs on the public logs, scored by the independent audit.

python -m benchmarks.replays
"""

import json
from collections.abc import Iterable, Mapping
from functools import cache, partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import DATA, best_time, print_header, print_row, run_scorer
from collection.estimation import WorkerProfile
from collection.policies import POLICIES, KnownNames, Plan, Policy, Question, make_policy, values_wanted_from
from collection.policies.base import LONGEST_AVOID_LIST
from collection.replay import Log, read_log, replay
from collection.statuses import TaskReason
from collection.target import Mix, Target, ValueIds

SIZES = {"movies_a": 200, "movies_b": 200, "movie_tweets": 300, "companies": 150, "animals": 200}
SEEDS = range(10)
Names = list[tuple[str, int]]


class PlainMenu(Policy):
    """A baseline that asks for every value with room, and lists their most given names to avoid."""

    def _choose(self, target: Target, worker: WorkerProfile, plan: Plan, names: KnownNames) -> Question:
        wanted = [value for value in target.mix.values if value in values_wanted_from(target, worker)]
        given = sorted(
            chain(*names.most_given([(value,) for value in wanted]).values()), key=lambda each: -each[1]
        )
        return Question(
            TaskReason.ALL_WANTED, tuple(wanted), tuple(name for name, _ in given[:LONGEST_AVOID_LIST])
        )


def log_path(name: str) -> Path:
    return DATA / "logs" / f"{name}.csv.gz"


@cache
def public_log(name: str) -> Log:
    return read_log(log_path(name))


def audited(name: str, policy: Policy, seeds: Iterable[int] = SEEDS) -> dict[str, float]:
    """Replay the log once for each seed, and return the audit's mean scores."""
    with TemporaryDirectory() as folder:
        traces = {seed: Path(folder, f"{seed}.jsonl") for seed in seeds}
        for seed, trace in traces.items():
            trace.write_text("".join(replay(public_log(name), policy, SIZES[name], seed=seed).trace()))
        return run_scorer("audit_replay.py", log_path(name), *traces.values())


def compare_policies() -> None:
    policies = {name: make_policy(name) for name in POLICIES}
    policies["plain menu"] = PlainMenu(**vars(policies["steer"]))
    print_header("Log", "Policy", "Collected", "KL", "Answers", "Passes", "People")
    for name in SIZES:
        for label, policy in policies.items():
            print_row(name, label, *audited(name, policy).values())


def looked_up(names: Mapping[ValueIds, Names], combinations: Iterable[ValueIds]) -> dict[ValueIds, Names]:
    return {each: names[each] for each in combinations}


def time_decisions(workers: int = 1000) -> None:
    """Time one plan and one request, in a campaign with 100,000 entities."""
    print_header("Values", f"Plan for {workers:,} workers (ms)", "One request (ms)", "Plan (bytes)")
    rng = np.random.default_rng(0)
    for width in (10, 50, 200):
        values = [f"value {number}" for number in range(width)]
        names: dict[ValueIds, Names] = {
            (value,): [(f"{value}, name {rank}", 40 - rank) for rank in range(40)] for value in values
        }
        found = dict.fromkeys(names, 100_000 // width)
        target = Target(Mix([dict.fromkeys(values, 200_000 // width)]), found, found)
        known = KnownNames(found, partial(looked_up, names))
        crowd = [WorkerProfile(str(number)) for number in range(workers)]
        for worker in crowd:
            for _ in range(10):
                menu = [values[place] for place in rng.choice(width, 3, replace=False)]
                for _ in range(10):
                    worker.tally.record_answer((menu[0],), menu)
        policy = make_policy()
        plan = policy.plan(target, crowd, rng)
        planning = best_time(partial(policy.plan, target, crowd, rng))
        asking = best_time(partial(policy.ask, target, crowd[0], plan, known), rounds=50)
        print_row(width, f"{planning * 1000:.0f}", f"{asking * 1000:.2f}", f"{len(json.dumps(plan)):,}")


if __name__ == "__main__":
    compare_policies()
    time_decisions()
