import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collection.estimation import ESTIMATORS, WorkerProfile
from collection.policies import KnownNames, Question, make_policy, menus
from collection.statuses import Wait
from tests.collection.targets import one_attribute

QUOTAS = dict.fromkeys("abc", 50)
STEER = make_policy()
RNG = np.random.default_rng(0)


def target(**collected):
    return one_attribute(QUOTAS, collected)


def ask(state, worker, plan):
    names = {
        (value,): [(f"{value}{n}", 1) for n in range(count)][:40] for value, count in state.collected.items()
    }
    return STEER.ask(state, worker, plan, KnownNames(state.found, lambda _: names))


def worker(key, answers):
    result = WorkerProfile(key)
    for value in answers:
        result.tally.record_answer(value, QUOTAS)
    return result


def test_offers_what_has_room_and_has_not_been_passed_on():
    passing = WorkerProfile("w")
    passing.tally.record_pass("b")
    task = ask(target(a=50, c=2), passing, {})
    assert (task.values, task.avoid) == (("c",), ("c0", "c1"))


def test_the_menu_is_wide_while_the_avoid_list_covers_it():
    task = ask(target(a=6, b=6, c=6), WorkerProfile("w"), {})
    assert (task.values, len(task.avoid), task.unlisted) == (("a", "b", "c"), 18, 0)


def test_the_menu_narrows_only_where_repeats_are_a_risk():
    state = target(a=18, b=18, c=18)
    narrow = ask(state, WorkerProfile("w"), {"repeat_risk": 0.1})
    assert set(narrow.avoid) == {f"{narrow.values[0]}{n}" for n in range(18)}
    assert len(ask(state, WorkerProfile("w"), {"repeat_risk": 1e-6}).values) == 3


def test_the_plan_learns_the_risk_of_repeats():
    repeating, fresh = WorkerProfile("repeating"), WorkerProfile("fresh")
    for _ in range(20):
        repeating.tally.record_repeat("a", "abc", unlisted=10)
        fresh.tally.record_answer("a", "abc", unlisted=10)
    high, low = (STEER.plan(target(), [each], RNG)["repeat_risk"] for each in (repeating, fresh))
    assert high > 10 * low


def test_the_avoid_list_spends_no_place_on_the_workers_own_names():
    state = target(a=25, b=50, c=50)
    task = ask(state, WorkerProfile("w", given={"a0", "a1"}), {})
    assert task.avoid == tuple(f"a{n}" for n in range(2, 22))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_each_value_goes_to_whoever_knows_it_best(estimator):
    policy, state = make_policy(estimator=estimator), target(a=30, b=30, c=30)
    crowd = [worker(value, value * 9) for value in "abc"]
    plan = policy.plan(state, crowd, RNG) | {"repeat_risk": 0.1}
    assert [policy.ask(state, each, plan).values for each in crowd] == [("a",), ("b",), ("c",)]


def crowd_that_lacks_c():
    """Each of them knew a few of a and b, and none of c."""
    crowd = [worker(f"gone {number}", "ab") for number in range(60)]
    for each in crowd:
        each.tally.record_pass("abc")
    return crowd


def test_somebody_who_passed_on_what_is_scarce_leaves_the_rest_to_newcomers():
    state, passer, newcomer = target(a=48, b=48), WorkerProfile("passer"), WorkerProfile("new")
    passer.tally.record_pass("bc")
    plan = STEER.plan(state, [passer, newcomer], RNG, crowd_that_lacks_c())
    assert "c" in ask(state, newcomer, plan).values
    assert ask(state, passer, plan) is Wait.OTHERS_FIRST
    assert ask(state, passer, STEER.plan(state, [passer], RNG, crowd_that_lacks_c())).values == ("a",)


def test_nobody_waits_once_people_leave_and_are_not_replaced():
    state, passer, others = target(a=48, b=48), WorkerProfile("passer"), [worker(key, "") for key in "xy"]
    passer.tally.record_pass("bc")
    plan = STEER.plan(state, [passer, *others], RNG, crowd_that_lacks_c())
    shrunk = STEER.plan(state, [passer, others[0]], RNG, [*crowd_that_lacks_c(), others[1]], plan)
    assert ask(state, passer, shrunk).values == ("a",)


def test_a_value_that_nobody_knows_does_not_hold_up_a_large_quota():
    state, passer = one_attribute({"a": 500, "b": 0, "c": 500}), WorkerProfile("passer")
    passer.tally.record_pass("c")
    plan = STEER.plan(state, [passer, WorkerProfile("new")], RNG, crowd_that_lacks_c())
    assert ask(state, passer, plan).values == ("a",)


def test_a_long_shot_waits_for_a_likelier_worker_and_then_has_their_turn():
    state = target(a=50, b=50, c=45)
    departed = [WorkerProfile(f"gone {number}", affinities={"c": 9 * (number < 10)}) for number in range(60)]
    for each in departed[:10]:
        each.tally.record_answer("c", "c")
    for each in departed:
        each.tally.record_pass("c")
    expert, layman = (
        WorkerProfile("expert", affinities={"c": 9}),
        WorkerProfile("layman", affinities={"c": 0}),
    )
    plan = STEER.plan(state, [expert, layman], RNG, departed)
    assert isinstance(ask(state, expert, plan), Question)
    assert not ask(state, layman, plan).final
    expert.tally.record_pass("c")
    assert isinstance(ask(state, layman, STEER.plan(state, [expert, layman], RNG, departed, plan)), Question)


def test_a_large_crowds_prior_is_kept_for_a_while_and_then_refitted():
    crowd = [worker(str(number), "a") for number in range(80)]
    first = STEER.plan(target(), crowd, RNG)
    crowd.append(worker("late", "ccc"))
    second = STEER.plan(target(), crowd, RNG, previous=first)
    third = STEER.plan(target(), crowd, RNG, previous=second)
    assert first["priors"] == second["priors"] != third["priors"]


@given(
    st.lists(st.tuples(st.floats(0.01, 20), st.integers(0, 60)), min_size=1, max_size=6),
    st.floats(0.001, 0.3),
)
def test_the_width_is_the_one_with_least_waste(values, risk):
    def repeats(menu):
        names = sum(known for _, known in menu)
        return risk * sum(odds * known for odds, known in menu) * max(names - 20, 0) / max(names, 1)

    def waste(width):
        menu = values[:width]
        extra_repeats = repeats(menu) - sum(repeats([each]) for each in menu)
        return (extra_repeats + menus.PASS_COST * (len(values) - width)) / (1 + sum(odds for odds, _ in menu))

    odds, known = np.array(values).T
    ones, priority = np.ones(len(values)), np.arange(len(values), 0, -1)
    [menu] = menus.best_menu(menus.Prospects(odds, known, priority, ones, ones > 0, risk))
    assert waste(len(menu)) == pytest.approx(min(map(waste, priority)), abs=1e-9)


def test_a_lone_arrival_benefits_from_what_earlier_workers_showed():
    plan = STEER.plan(target(), [], RNG, [worker("gone", "aaaaaaab")])
    assert plan["priors"][0]["mix"]["a"] > 0.6
    assert isinstance(ask(target(), WorkerProfile("new"), plan), Question)
