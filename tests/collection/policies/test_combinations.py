"""How `steer` asks when a list has several attributes."""

import json
from collections import Counter
from itertools import product

import numpy as np
import pytest

from collection.estimation import WorkerProfile
from collection.estimation.combinations import CrowdModel
from collection.policies import KnownNames, Question, make_policy, wanted_from
from collection.policies.needs import assess_needs
from collection.target import Mix, Target

STEER = make_policy()
RNG = np.random.default_rng(0)
DECADES, GENRES = ["old", "new"], ["horror", "comedy"]
MIX = Mix([dict.fromkeys(DECADES, 10), dict.fromkeys(GENRES, 10)])
# Old films are rare, and the genres are equally common.
ODDS = np.array([[0.05, 0.05], [2, 2]])


def target(found, mix=MIX):
    return Target(mix, Counter(found)).rechosen()


def worthwhile(state):
    cells = assess_needs(state, ODDS, people_so_far=100).worthwhile & state.wanted
    return {MIX.combination_at(position) for position in np.argwhere(cells)}


def test_a_common_value_is_not_offered_the_places_that_a_scarce_one_will_need():
    assert ("new", "horror") in worthwhile(target({("new", "horror"): 2}))
    assert worthwhile(target({("new", "horror"): 6})) == {*product(["old"], GENRES), ("new", "comedy")}


def test_a_scarce_value_is_taken_with_a_full_one_and_then_the_swap_is_completed():
    found = {("new", "horror"): 6, ("old", "horror"): 4}
    assert worthwhile(target(found)) == {*product(["old"], GENRES), ("new", "comedy")}
    assert not target(found).accepts(("old", "horror"))
    found |= {("new", "comedy"): 4}
    assert ("new", "comedy") in worthwhile(target(found | {("old", "horror"): 5}))


def test_a_pass_counts_against_a_value_as_far_as_the_menu_covered_it():
    crowd = [WorkerProfile(str(number)) for number in range(20)]
    for worker, combination in product(crowd, product(DECADES, ["comedy"] * 4 + ["horror"])):
        worker.tally.record_answer(combination, MIX.values)
    narrow, wide = WorkerProfile("narrow"), WorkerProfile("wide")
    narrow.tally.record_pass(["old", "horror"])
    wide.tally.record_pass(["old", *GENRES])
    [decades, _] = CrowdModel.fit(crowd, MIX.attributes).odds_of([narrow, wide])
    assert decades[0, 0] > decades[1, 0]


def test_the_menu_narrows_to_what_the_avoid_list_covers():
    found = dict.fromkeys(product(DECADES, GENRES), 15)
    state = target(found, Mix([dict.fromkeys(DECADES, 50), dict.fromkeys(GENRES, 50)]))
    names = KnownNames(found, lambda asked: {each: [(f"{each}{n}", 1) for n in range(15)] for each in asked})
    narrow, wide = (STEER.ask(state, WorkerProfile("w"), {"repeat_risk": risk}, names) for risk in (0.1, 0))
    assert (set(narrow.avoid), narrow.unlisted) == ({f"{narrow.values}{n}" for n in range(15)}, 0)
    assert (len(wide.values), wide.unlisted) == (4, pytest.approx(10))


@pytest.mark.parametrize("seed", range(16))
def test_a_few_workers_fill_as_much_as_all_that_they_know_allows(seed):
    rng = np.random.default_rng(seed)
    attributes = [[f"{axis}{place}" for place in range(3)] for axis in "abcd"[: 2 + seed % 3]]
    open_limits = [4] if seed % 4 == 1 else []
    mix = Mix([dict.fromkeys(values, 3) for values in attributes], open_limits, crossed=seed % 4 == 3)
    columns = [*attributes, *(["x", "y", "z"] for _ in open_limits)]
    known = {
        key: [tuple(rng.choice(values, p=[0.6, 0.3, 0.1]).item() for values in columns) for _ in range(12)]
        for key in "uvw"
    }
    best = target([each for entities in known.values() for each in entities], mix)
    crowd, state, plan = [WorkerProfile(key) for key in known], Target(mix), {}
    while not state.is_complete and any(wanted_from(state, each).any() for each in crowd):
        plan = json.loads(json.dumps(STEER.plan(state, crowd, rng, previous=plan), allow_nan=False))
        tasks = [(each, STEER.ask(state, each, plan)) for each in crowd]
        tasks = [(worker, task.values) for worker, task in tasks if isinstance(task, Question)]
        assert tasks
        assert all(state.wanted[mix.mask(menu)].all() for _, menu in tasks)
        for worker, menu in tasks:
            fitting = [each for each in known[worker.id] if set(each[: len(attributes)]) <= set(menu)]
            if fitting:
                known[worker.id].remove(fitting[0])
                worker.tally.record_answer(fitting[0][: len(attributes)], menu)
                state = state.with_entity(fitting[0])
            else:
                worker.tally.record_pass(menu)
    # Beyond two attributes a gain can need several new entities at once, and those are not all asked for.
    is_exact = not open_limits and len(mix.limits) <= 2
    assert state.places_left - best.places_left <= (0 if is_exact else 1)


def test_a_full_value_is_asked_for_when_that_would_free_a_place_of_an_open_value():
    mix = Mix([{"old": 1, "new": 1}], open_limits=[1])
    state = Target(mix).with_entity(("new", "Lynch")).with_entity(("old", "Lynch"))
    worker = WorkerProfile("w")
    assert STEER.ask(state, worker, {}).values == ("old",)
    worker.tally.record_pass(["old"])
    assert STEER.ask(state, worker, {}).values == ("new",)
    assert state.with_entity(("new", "Varda")).is_complete
