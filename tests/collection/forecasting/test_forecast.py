from collections import Counter

import numpy as np
import pytest

from benchmarks.forecasts import cases
from collection.estimation import WorkerProfile
from collection.forecasting import LoggedTask, dry_values, forecast
from collection.forecasting.history import read_history
from collection.policies import POLICIES, make_policy
from collection.replay import replay
from collection.target import Mix, Target
from tests.collection.replay.simulated import simulated_log, with_colours
from tests.collection.targets import one_attribute


def rng():
    return np.random.default_rng(0)


def free_turns(entities, answers, value="x"):
    names = rng().integers(entities, size=answers)
    return [
        LoggedTask(f"w{number}", None, (), f"{value}{name}", (value,), True)
        for number, name in enumerate(names)
    ]


def outlook(turns, quotas, keeps_surplus=False):
    found = Counter(value for _, value in {(turn.entity, turn.values[0]) for turn in turns if turn.entity})
    return forecast(turns, one_attribute(quotas, found, keeps_surplus), rng())


def test_there_is_no_forecast_from_a_handful_of_answers():
    assert outlook([], {"x": 9}) is outlook(free_turns(50, 9), {"x": 9}) is None


def test_repeats_tell_how_much_has_been_named():
    turns = free_turns(100, 150)
    value = outlook(turns, {"x": 90}).values["x"]
    unseen = 100 - len({turn.entity for turn in turns})
    assert value.coverage == pytest.approx(1 - unseen / 100, abs=0.08)


def test_answers_under_an_avoid_list_are_not_read_as_endless_supply():
    free = free_turns(30, 60)
    listed = sorted({turn.entity for turn in free})
    steered = [LoggedTask("late", ("x",), listed[:20], f"new {number}", ("x",), True) for number in range(3)]
    history = read_history(free + steered, ["x"]).values["x"]
    assert history.free_mentions == Counter(turn.entity for turn in free)
    assert history.answers[-1].unlisted == len(listed) - 20


@pytest.mark.parametrize("policy", ["steer", "quota", "none"])
def test_the_cost_is_about_right_in_simulated_replays(policy):
    logs = {seed: simulated_log(workers=120, seed=seed) for seed in range(5)}
    ratios = [case.ratio for seed, log in logs.items() for case in cases(log, policy, 90, seed)]
    assert np.median(ratios) == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize("name", POLICIES)
def test_the_curve_runs_from_now_to_the_finish_and_a_finished_campaign_costs_nothing(name):
    policy, quotas = make_policy(name), {"common": 20, "middling": 20, "rare": 20, "unwanted": 0}
    outcome = replay(simulated_log(), policy, 60)
    early = outcome.turns[:30]
    have = Counter(turn.values[0] for turn in early if turn.collected)
    ahead = forecast(early, one_attribute(quotas, have, policy.keeps_surplus), rng())
    assert (ahead.curve[0], ahead.curve[-1]) == ((0, have.total()), (ahead.answers, 60))
    assert 60 - have.total() <= ahead.answers
    done = forecast(outcome.turns, one_attribute(quotas, outcome.collected, policy.keeps_surplus), rng())
    assert (done.answers, done.curve) == (0, [])


def crowd_short_of_y():
    crowd = [WorkerProfile(str(number)) for number in range(20)]
    for worker in crowd[:15]:
        for _ in range(6):
            worker.tally.record_answer("x", "xy")
        worker.tally.record_pass("y")
    crowd[0].tally.record_answer("y", "xy")
    return crowd


def test_a_value_is_flagged_dry_before_everyone_has_passed_on_it():
    assert dry_values(one_attribute({"x": 100, "y": 30}, {"x": 90, "y": 1}), crowd_short_of_y(), rng()) == [
        "y"
    ]


def test_recruiting_or_lowering_the_quota_lifts_the_flag():
    recruits = [WorkerProfile(f"new {number}") for number in range(1000)]
    assert not dry_values(
        one_attribute({"x": 100, "y": 30}, {"x": 90, "y": 1}), crowd_short_of_y() + recruits, rng()
    )
    assert not dry_values(one_attribute({"x": 100, "y": 1}, {"x": 90, "y": 1}), crowd_short_of_y(), rng())


def test_everything_with_room_is_dry_once_everyone_has_gone():
    crowd = crowd_short_of_y()[:2]
    assert dry_values(one_attribute({"x": 20, "y": 5}, {"x": 12}), crowd, rng(), gone={"0", "1"}) == [
        "x",
        "y",
    ]


@pytest.mark.parametrize(("policy", "crossed"), [("steer", False), ("steer", True), ("quota", True)])
def test_the_cost_is_about_right_with_two_attributes(policy, crossed):
    logs = {seed: with_colours(simulated_log(workers=200, seed=seed)) for seed in range(3)}
    ratios = [case.ratio for seed, log in logs.items() for case in cases(log, policy, 54, seed, crossed)]
    assert np.median(ratios) == pytest.approx(1, abs=0.4 if policy == "quota" else 0.2)


def test_a_value_is_not_called_dry_because_its_last_partner_is():
    mix = Mix([{"old": 30, "new": 30}, {"horror": 30, "comedy": 30}])
    found = {("new", "horror"): 20, ("new", "comedy"): 40}
    crowd = [WorkerProfile(str(number)) for number in range(20)]
    for worker in crowd:
        for combination in [*found, *found]:
            worker.tally.record_answer(combination, mix.values)
        worker.tally.record_pass(["old", "horror", "comedy"])
    assert dry_values(Target(mix, found).rechosen(), crowd, rng()) == ["old"]
