import json
from itertools import combinations

from collection.estimation import CrowdCounts, Tally, WorkerProfile
from collection.estimation.tally import MOST_MENUS


def test_survives_storage():
    tally = Tally.from_json({})
    tally.record_label("b", "abc")
    tally.record_answer("a", "ab", 1.5)
    tally.record_repeat("a", "a", 2)
    tally.record_pass("bc")
    tally.silences += 1
    assert Tally.from_json(json.loads(json.dumps(tally.to_json()))) == tally
    assert (tally.answers, tally.repeats, tally.passed, tally.unlisted) == (
        {"a": 2},
        {"a": 1},
        [{"b", "c"}],
        3.5,
    )


def test_an_answer_takes_back_a_pass_on_its_value():
    tally = Tally()
    tally.record_pass("ab")
    tally.record_answer("a", "c")
    assert tally.passed == [{"b"}]


def test_stays_small_however_many_menus_are_seen():
    tally = Tally()
    for menu in combinations("abcdefghijkl", 3):
        tally.record_answer(menu[0], menu)
    assert len(tally.menus) <= MOST_MENUS
    assert tally.menus.total() == tally.answers.total() == 220


def test_values_can_be_added_dropped_and_reordered():
    worker = WorkerProfile("w")
    worker.tally.record_answer("a", "ab")
    worker.tally.record_answer("b", "ab")
    evidence = CrowdCounts.of([worker], ["new", "a"])
    assert evidence.counts.tolist() == [[0, 1]]
    assert evidence.menus.tolist() == [[0, 1]]
