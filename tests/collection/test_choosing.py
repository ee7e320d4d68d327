"""Choosing the list, against a search through every possible list."""

import math
import random
from collections import Counter
from itertools import product
from types import SimpleNamespace

import pytest

from collection.target import Mix, Target, nearest_list, to_quotas


def random_case(seed):
    rng = random.Random(seed)
    size, lengths = rng.randint(2, 6), [rng.randint(1, 3) for _ in range(rng.randint(1, 3))]
    quotas = [
        to_quotas({f"{attribute}.{value}": rng.randint(not value, 3) for value in range(length)}, size)
        for attribute, length in enumerate(lengths)
    ]
    limits = [rng.randint(1, 2)] if rng.random() < 0.3 else []
    mix = Mix(quotas, limits, crossed=rng.random() < 0.25, keeps_surplus=rng.random() < 0.1)
    combinations = list(product(*quotas, *[["x", "y", "z"]] * len(limits)))
    return mix, combinations, [rng.choice(combinations) for _ in range(9)]


def excess(mix, entities):
    """The places by which a list is over its quotas, or infinity if it breaks a limit that is never bent."""
    by_value = Counter(value for each in entities for value in each)
    if len(entities) > mix.size or any(by_value[value] > most for most in mix.open_limits for value in "xyz"):
        return math.inf
    if mix.keeps_surplus:
        return 0
    if mix.crossed:
        by_position = Counter(map(mix.position, entities))
        return sum(max(count - mix.limits[0][position], 0) for position, count in by_position.items())
    return sum(max(by_value[value] - quota, 0) for quotas in mix.quotas for value, quota in quotas.items())


def all_lists(entities):
    counts = Counter(entities)
    for taken in product(*(range(count + 1) for count in counts.values())):
        yield list(Counter(dict(zip(counts, taken, strict=True))).elements())


def longest(mix, entities):
    return max(len(each) for each in all_lists(entities) if not excess(mix, each))


@pytest.mark.parametrize("seed", range(80))
def test_after_each_entity_the_list_is_as_long_as_any_can_be(seed):
    mix, _, entities = random_case(seed)
    target = Target(mix)
    for count, entity in enumerate(entities, start=1):
        target = target.with_entity(entity)
        listed = Counter(target.listed)
        assert listed <= Counter(entities[:count])
        assert not excess(mix, list(listed.elements()))
        assert listed.total() == longest(mix, entities[:count])


@pytest.mark.parametrize("seed", range(60))
def test_useful_combinations_lengthen_the_list_and_with_two_attributes_no_others_do(seed):
    mix, combinations, entities = random_case(seed)
    mix, entities = Mix(mix.quotas, crossed=mix.crossed), [each[: len(mix.quotas)] for each in entities[:5]]
    target = Target(mix, Counter(entities)).rechosen()
    for each in {each[: len(mix.quotas)] for each in combinations}:
        lengthens, position = longest(mix, [*entities, each]) > longest(mix, entities), mix.position(each)
        assert target.useful[position] == lengthens or (lengthens and len(mix.limits) > 2)
        assert target.wanted[position] or not target.useful[position]
    assert target.wanted.any() != target.is_complete


@pytest.mark.parametrize("seed", range(40))
def test_the_nearest_list_is_the_longest_and_then_the_least_over_its_quotas(seed):
    mix, _, entities = random_case(seed)
    chosen = list(Counter(nearest_list(mix, Counter(entities))).elements())
    possible = [
        (-len(each), excess(mix, each)) for each in all_lists(entities) if excess(mix, each) < math.inf
    ]
    assert (-len(chosen), excess(mix, chosen)) == min(possible)


@pytest.mark.parametrize("seed", range(40))
def test_crossed_quotas_add_up_to_each_values_quota_and_stay_near_the_product(seed):
    rng = random.Random(seed)
    size = rng.randint(5, 300)
    quotas = [
        to_quotas({f"{name}{n}": rng.randint(1, 5) for n in range(rng.randint(2, 7))}, size) for name in "ab"
    ]
    [cells] = Mix(quotas, crossed=True).limits
    rows, columns = (list(each.values()) for each in quotas)
    assert (cells.sum(axis=1).tolist(), cells.sum(axis=0).tolist()) == (rows, columns)
    assert (
        max(abs(cells[r, c] - rows[r] * columns[c] / size) for r, c in product(*map(range, cells.shape))) < 2
    )


def test_choosing_again_moves_no_entity_that_need_not_move():
    mix = Mix([{"old": 1, "new": 1}, {"funny": 1, "scary": 1}])
    found = dict.fromkeys(product(*mix.quotas), 1)
    for listed in [[("old", "funny"), ("new", "scary")], [("old", "scary"), ("new", "funny")]]:
        assert +Counter(Target(mix, found, {listed[0]: 1}).rechosen().listed) == Counter(listed)


@pytest.mark.parametrize("seed", range(30))
def test_a_solver_that_finds_nothing_in_time_leaves_a_list_within_the_limits(seed, monkeypatch):
    mix, _, entities = random_case(seed)
    found = Counter(entities)
    best = Target(mix, found).rechosen()
    monkeypatch.setattr("scipy.optimize.milp", lambda *_, **__: SimpleNamespace(x=None, success=False))
    assert best.rechosen().listed == best.listed
    for chosen in Target(mix, found, found).rechosen().listed, nearest_list(mix, found):
        listed = list(Counter(chosen).elements())
        assert not excess(mix, listed)
        assert all(excess(mix, [*listed, spare]) for spare in found - Counter(chosen))
