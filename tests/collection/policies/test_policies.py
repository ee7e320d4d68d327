"""What holds for every policy, and for those that do not steer."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collection.estimation import ESTIMATORS, WorkerProfile
from collection.policies import POLICIES, Question, make_policy
from collection.selection import SELECTORS
from collection.statuses import Wait
from muster.errors import MusterError
from tests.collection.targets import one_attribute

QUOTAS = {"a": 10, "b": 10, "c": 0}
EMPTY = one_attribute(QUOTAS, {})
every_policy = pytest.mark.parametrize("name", POLICIES)


def worker(key, answers="", passed="", affinities=None):
    result = WorkerProfile(key, affinities=affinities)
    for value in answers:
        result.tally.record_answer(value, QUOTAS)
    if passed:
        result.tally.record_pass(passed)
    return result


def asked(policy, target, crowd):
    plan = json.loads(json.dumps(policy.plan(target, crowd, np.random.default_rng(0)), allow_nan=False))
    return {each.id for each in crowd if isinstance(policy.ask(target, each, plan), Question)}


letters = st.text("abc", max_size=5)
posts = st.none() | st.dictionaries(st.sampled_from("abc"), st.floats(0, 1e6))


@every_policy
@given(st.lists(st.tuples(letters, letters, posts), max_size=5), st.integers(0, 10), st.integers(0, 9))
def test_someone_is_asked_while_a_useful_worker_is_there(name, histories, have_a, have_b):
    policy, target = (
        make_policy(name),
        one_attribute(QUOTAS, {"a": have_a, "b": have_b}, POLICIES[name].keeps_surplus),
    )
    crowd = [worker(str(number), *history) for number, history in enumerate(histories)]
    assert asked(policy, target, [*crowd, worker("useful", "aaaa", "c", {"b": 0})])


@every_policy
def test_a_worker_is_served_without_a_plan_or_with_one_that_predates_them_and_a_value(name):
    policy = make_policy(name)
    stale = policy.plan(EMPTY, [worker("early", "aab")], np.random.default_rng(0))
    grown = one_attribute(QUOTAS | {"d": 5}, {})
    assert isinstance(policy.ask(grown, worker("late", "abab"), {}), Question)
    assert isinstance(policy.ask(grown, worker("late", "abab"), stale), Question)


@every_policy
def test_a_worker_who_passed_on_everything_is_thanked_until_there_is_more_to_ask(name):
    policy, spent = make_policy(name), worker("w", passed="abc")
    assert policy.ask(EMPTY, spent, {}).final
    assert isinstance(policy.ask(one_attribute(QUOTAS | {"d": 1}, {}), spent, {}), Question)
    spent.tally.forget_passes()
    assert isinstance(policy.ask(EMPTY, spent, {}), Question)


@every_policy
def test_nothing_is_asked_or_collected_once_complete(name):
    policy, done = make_policy(name), one_attribute(QUOTAS, QUOTAS, POLICIES[name].keeps_surplus)
    assert policy.ask(done, worker("w"), {}) is Wait.COMPLETE
    assert not done.accepts(("a",))


@every_policy
def test_only_quota_and_steer_set_surplus_aside(name):
    target = one_attribute(QUOTAS, {"a": 10}, POLICIES[name].keeps_surplus)
    assert target.accepts(("b",))
    assert target.accepts(("a",)) == target.accepts(("c",)) == (name not in ("quota", "steer"))


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_crowddec_selects_who_corrects_the_mix_and_warms_up_newcomers(estimator, selector):
    policy = make_policy("crowddec", estimator=estimator, selector=selector)
    crowd = [worker("likes a", "a" * 12), worker("likes b", "b" * 12), worker("new", "aa")]
    assert asked(policy, one_attribute(QUOTAS, {"a": 8, "b": 1}), crowd) == {"likes b", "new"}


def test_enumeration_copes_with_more_workers_than_it_can_enumerate(monkeypatch):
    monkeypatch.setattr("collection.policies.unsteered.ENUMERATION_LIMIT", 6)
    crowd = [worker(str(number), "abab") for number in range(60)]
    assert 1 <= len(asked(make_policy("crowddec", selector="enumeration"), EMPTY, crowd)) <= 6


def test_random_holds_back_about_half():
    assert 35 < len(asked(make_policy("random"), EMPTY, [worker(str(number)) for number in range(100)])) < 65


@pytest.mark.parametrize("choice", [{"name": "x"}, {"estimator": "x"}, {"selector": "x"}])
def test_bad_choices_are_refused(choice):
    with pytest.raises(MusterError):
        make_policy(**choice)
