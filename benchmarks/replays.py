"""What each policy collects and costs on the public logs, scored by the independent audit.

python -m benchmarks.replays
"""

import json
import math
from collections.abc import Iterable, Mapping
from functools import cache, partial
from itertools import chain, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.common import DATA, best_time, print_header, print_row, run_scorer
from collection.estimation import WorkerProfile
from collection.estimation.counts import Floats
from collection.policies import (
    POLICIES,
    KnownNames,
    Plan,
    Policy,
    Question,
    make_policy,
    values_wanted_from,
    wanted_from,
)
from collection.policies.base import LONGEST_AVOID_LIST
from collection.policies.steer import Situation, Steer
from collection.replay import Log, mean_figures, read_log, replay
from collection.statuses import TaskReason, Wait
from collection.target import Mix, Target, ValueIds

SIZES = {"movies_a": 200, "movies_b": 200, "movie_tweets": 300, "companies": 150, "animals": 200}
GENRE_SIZES = {"movies_a_genres": 98, "movie_tweets_genres": 280}
SEEDS = range(10)
Names = list[tuple[str, int]]


class PlainMenu(Policy):
    """A baseline that asks for every value with room, and lists their most given names to avoid."""

    def _choose(
        self, target: Target, worker: WorkerProfile, plan: Plan, names: KnownNames
    ) -> Question | Wait:
        wanted = values_wanted_from(target, worker)
        menu = [value for value in target.mix.values if value in wanted and target.rooms[value]]
        if not (target.mix.mask(menu) & wanted_from(target, worker)).any():
            return Wait.NOTHING_LEFT
        known = [each for each in product(*target.mix.attributes) if set(each) <= set(menu)]
        given = sorted(chain(*names.most_given(known).values()), key=lambda each: -each[1])
        return Question(
            TaskReason.ALL_WANTED, tuple(menu), tuple(name for name, _ in given[:LONGEST_AVOID_LIST])
        )


class CrowdModelOnly(Steer):
    """An ablation of `steer` that takes every worker for a newcomer, but remembers what they passed on."""

    def odds_of(self, worker: WorkerProfile, situation: Situation) -> Floats:
        return situation.newcomer_odds


STEER = make_policy()
RIVALS = {
    "steer": STEER,
    "crowd's model only": CrowdModelOnly(**vars(STEER)),
    "plain menu": PlainMenu(**vars(STEER)),
}


def log_path(name: str) -> Path:
    return DATA / "logs" / f"{name}.csv.gz"


@cache
def public_log(name: str) -> Log:
    return read_log(log_path(name), ("decade", "genre") if name in GENRE_SIZES else ())


def audited(name: str, policy: Policy, seeds: Iterable[int] = SEEDS) -> dict[str, float]:
    """Replay the log once for each seed, and return the audit's mean scores."""
    size, audit = (SIZES | GENRE_SIZES)[name], "audit_mix.py" if name in GENRE_SIZES else "audit_replay.py"
    with TemporaryDirectory() as folder:
        traces = {seed: Path(folder, f"{seed}.jsonl") for seed in seeds}
        for seed, trace in traces.items():
            trace.write_text("".join(replay(public_log(name), policy, size, seed=seed).trace()))
        return run_scorer(audit, log_path(name), *traces.values())


def compare_policies(names: Iterable[str], policies: Mapping[str, Policy], distance: str) -> None:
    print_header("Log", "Policy", "Collected", distance, "Answers", "Passes", "People")
    for name in names:
        for label, policy in policies.items():
            print_row(name, label, *audited(name, policy).values())


def with_words_in_name(log: Log) -> Log:
    """The log with one more attribute: whether the name has one, two, three or more words before any year."""
    rows = [
        row._replace(values=(*row.values, f"words: {min(len(row.entity.split('(')[0].split()), 4) or 1}"))
        for row in log.rows
    ]
    return Log(rows, [*log.attributes, "words"])


def try_other_cuts(seeds: Iterable[int] = range(5)) -> None:
    """Replay `steer` with other sizes, targets and attributes, which the audit cannot score."""
    films, tweets = map(public_log, GENRE_SIZES)
    uneven = [{"1970s": 1, "1980s": 2, "1990s": 3}, {"Horror": 3, "Comedy": 2, "Animation": 1}]
    cuts: dict[str, tuple[Log, int, dict[str, Any]]] = {
        "movies_a_genres, half the size": (films, 49, {}),
        "movies_a_genres, uneven": (films, 90, {"targets": uneven}),
        "movie_tweets_genres, crossed": (tweets, 98, {"crossed": True}),
        "movies_b by decade and words": (with_words_in_name(public_log("movies_b")), 120, {}),
        "movies_a_genres and words": (with_words_in_name(films), 84, {}),
    }
    print_header("Cut", "Size", "Collected", "Answers", "Passes")
    for label, (log, size, options) in cuts.items():
        figures = mean_figures([replay(log, STEER, size, seed=seed, **options) for seed in seeds])
        print_row(label, size, *(figures[key] for key in ("collected", "answers", "passes")))


def looked_up(names: Mapping[ValueIds, Names], combinations: Iterable[ValueIds]) -> dict[ValueIds, Names]:
    return {each: names[each] for each in combinations}


def time_decisions(workers: int = 1000) -> None:
    """Time one plan and one request, in a campaign with 100,000 entities."""
    print_header("Values", f"Plan for {workers:,} workers (ms)", "One request (ms)", "Plan (bytes)")
    rng = np.random.default_rng(0)
    for shape in [(10,), (50,), (200,), (10, 10), (50, 50), (10, 10, 10, 10)]:
        attributes = [[f"value {axis}.{place}" for place in range(width)] for axis, width in enumerate(shape)]
        found = dict.fromkeys(product(*attributes), 100_000 // math.prod(shape))
        names = {
            each: [(f"{each} {rank}", 40 - rank) for rank in range(min(found[each], 40))] for each in found
        }
        mix = Mix([dict.fromkeys(values, 200_000 // len(values)) for values in attributes])
        target, known = Target(mix, found, found), KnownNames(found, partial(looked_up, names))
        crowd = [WorkerProfile(str(number)) for number in range(workers)]
        for worker, _ in product(crowd, range(10)):
            menu = [rng.choice(values, 3, replace=False).tolist() for values in attributes]
            for _ in range(10):
                worker.tally.record_answer(tuple(values[0] for values in menu), chain(*menu))
        plan = STEER.plan(target, crowd, rng)
        planning = best_time(partial(STEER.plan, target, crowd, rng))
        asking = best_time(partial(STEER.ask, target, crowd[0], plan, known), rounds=50)
        cells = f"{planning * 1000:.0f}", f"{asking * 1000:.2f}", f"{len(json.dumps(plan)):,}"
        print_row(" by ".join(map(str, shape)), *cells)


if __name__ == "__main__":
    compare_policies(SIZES, {name: make_policy(name) for name in POLICIES} | RIVALS, "KL")
    compare_policies(GENRE_SIZES, RIVALS, "Off")
    try_other_cuts()
    time_decisions()
