from collections import Counter, defaultdict

import numpy as np
import pytest

from benchmarks.replays import GENRE_SIZES, SIZES, audited
from collection.policies import POLICIES, make_policy
from collection.replay import Log, LogRow, replay
from collection.replay.timeline import time_points
from muster.errors import MusterError
from tests.collection.replay.simulated import simulated_log

LOG = simulated_log()


def run(name="steer", size=60, log=LOG, **options):
    return replay(log, make_policy(name), size, **options)


@pytest.mark.parametrize("name", POLICIES)
def test_workers_give_their_first_unused_entity_that_fits(name):
    outcome = run(name)
    unused = {worker: list(known.values()) for worker, known in LOG.repertoires.items()}
    seen, rounds = set(), defaultdict(list)
    for number, turn in zip(outcome.rounds, outcome.turns, strict=True):
        assert len(turn.avoid) <= 20
        assert set(turn.avoid) <= seen
        allowed = turn.asked or LOG.values
        fitting = [
            row for row in unused[turn.worker] if row.values[0] in allowed and row.entity not in turn.avoid
        ]
        assert turn.entity == (fitting[0].entity if fitting else None)
        assert not (turn.collected and turn.entity in seen)
        if fitting:
            unused[turn.worker].remove(fitting[0])
            seen.add(turn.entity)
        rounds[number].append(turn.worker)
    assert all(len(workers) == len(set(workers)) <= 20 for workers in rounds.values())
    assert outcome.figures["collected"] == 60


def test_steering_reaches_the_mix_at_a_fraction_of_the_cost():
    steer, quota, none = (run(name).figures for name in ("steer", "quota", "none"))
    assert steer["kl"] == quota["kl"] == pytest.approx(0)
    assert none["kl"] > 0.1
    assert steer["answers"] < 66 < quota["answers"] / 4


def test_an_uneven_target_is_met_and_unnamed_values_get_nothing():
    assert run(size=30, targets=[{"RARE": 2, "common": 1}]).collected == {
        "common": 10,
        "middling": 0,
        "rare": 20,
    }


def test_a_target_value_that_the_log_lacks_is_refused():
    with pytest.raises(MusterError, match=r"“rarer”\. It has: common, middling, rare"):
        run(targets=[{"rarer": 1}])


def test_the_seed_and_ids_alone_decide_the_queue():
    assert list(run("random", seed=3).trace()) == list(run("random", seed=3).trace())
    reordered = Log(sorted(LOG.rows, key=lambda row: row.entity))
    runs = run(seed=3), run("quota", log=reordered, seed=3), run(seed=4)
    first, same, other = ([turn.worker for turn in each.turns[:20]] for each in runs)
    assert first == same != other


@pytest.mark.parametrize("name", POLICIES)
def test_the_run_ends_when_no_worker_is_left_and_names_count_once(name):
    log = Log(
        [LogRow("ann", "Straße", ("x",)), LogRow("bo", "STRASSE", ("x",)), LogRow("bo", "strasse", ("x",))]
    )
    assert run(name, size=5, log=log).figures["collected"] == 1


def test_true_posts_save_passes_and_shuffled_ones_do_no_harm():
    rng = np.random.default_rng(0)
    topics = rng.choice(list("abc"), size=900, p=[0.75, 0.2, 0.05]).tolist()
    log = Log([LogRow(f"w{number}", f"paper {number}", (topic,)) for number, topic in enumerate(topics)])

    def passes(posted):
        affinities = {f"w{n}": dict.fromkeys("abc", 0) | {topic: 1} for n, topic in enumerate(posted)}
        return replay(log, make_policy(), 60, affinities=affinities).figures["passes"]

    without = passes([])
    assert passes(topics) < 0.6 * without
    assert passes(rng.permutation(topics).tolist()) < 1.1 * without


def test_posts_save_passes_with_two_attributes():
    rng = np.random.default_rng(0)
    topics, forms = (
        rng.choice(list("abc"), 500, p=[0.75, 0.2, 0.05]).tolist(),
        rng.choice(["x", "y"], 500).tolist(),
    )
    rows = [LogRow(f"w{n}", f"paper {n}", each) for n, each in enumerate(zip(topics, forms, strict=True))]
    affinities = {row.worker: dict.fromkeys("abcxy", 0) | dict.fromkeys(row.values, 1) for row in rows}
    without, informed = (
        run(size=36, log=Log(rows, ["topic", "form"]), affinities=each).figures for each in (None, affinities)
    )
    assert informed["collected"] == without["collected"] == 36
    assert informed["passes"] < 0.8 * without["passes"]


def test_in_time_order_crowddec_balances_both_attributes():
    kinds = [("ann", "x", "p"), ("bo", "y", "p"), ("cy", "x", "p"), ("di", "y", "q"), ("ed", "x", "q")]
    rows = [
        LogRow(who, f"{who} {time}", tuple(values), str(time)) for time in range(60) for who, *values in kinds
    ]
    none, selected = (run(name, 100, Log(rows, "ab"), time_step=2).figures for name in ("none", "crowddec"))
    assert selected["kl"] < none["kl"] / 4


def test_in_time_order_no_selection_takes_the_earliest_entities():
    shuffled = Log(sorted(LOG.rows, key=lambda row: row.entity))
    earliest = list({row.entity: row.values[0] for row in LOG.rows}.values())[:40]
    assert +Counter(run("none", 40, shuffled, time_step=1).collected) == Counter(earliest)


def test_in_time_order_crowddec_holds_back_whoever_skews_the_mix():
    kinds = [("ann", "x"), ("bo", "x"), ("cy", "x"), ("di", "y")]
    log = Log(
        [LogRow(who, f"{who} {time}", (value,), str(time)) for time in range(60) for who, value in kinds]
    )
    assert run("none", 60, log, time_step=2).collected == {"x": 45, "y": 15}
    assert run("crowddec", 60, log, time_step=2).figures["kl"] < 0.01


@pytest.mark.parametrize(
    "times",
    [("2024-03-01T06:00:00Z", "2024-03-01 01:00", "1 March 2024 05:59"), ("45352.25", "45352", "45352,2")],
)
def test_dates_are_cut_into_hours(times):
    points = time_points([LogRow("w", str(number), ("x",), time) for number, time in enumerate(times)], 5)
    assert [[row.entity for row in rows] for rows in points] == [["1", "2"], ["0"]]


@pytest.mark.parametrize(
    "times", [("1", ""), ("2024-03-01", "7"), ("2024-03-01", "soon"), ("1", "2024-03-01")]
)
def test_time_order_names_the_line_without_a_usable_time(times):
    with pytest.raises(MusterError, match="Line 3"):
        time_points([LogRow("w", "e", ("x",), time, line) for line, time in enumerate(times, start=2)], 5)


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("name", "most_answers"), [("movies_a", 1.06), ("companies", 1.12), ("animals", 1.12)]
)
def test_the_audit_accepts_steer_on_real_logs(name, most_answers):
    figures = audited(name, make_policy(), seeds=range(2))
    assert figures["collected"] == SIZES[name]
    assert figures["kl"] <= 0.002
    assert figures["answers"] <= most_answers * SIZES[name]


@pytest.mark.realdata
@pytest.mark.parametrize("policy", ["crowddec", "quota", "random", "none"])
def test_the_audit_accepts_the_other_policies(policy):
    assert audited("movies_a", make_policy(policy), seeds=[0])["collected"] == 200


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("name", "seeds", "most_answers", "most_passes"),
    [("movies_a_genres", 10, 1.15, 210), ("movie_tweets_genres", 1, 1.25, 3500)],
)
def test_steer_fills_two_attributes_exactly_with_few_spares(name, seeds, most_answers, most_passes):
    figures = audited(name, make_policy(), seeds=range(seeds))
    assert (figures["collected"], figures["off"]) == (GENRE_SIZES[name], 0)
    assert figures["answers"] <= most_answers * GENRE_SIZES[name]
    assert figures["passes"] <= most_passes
