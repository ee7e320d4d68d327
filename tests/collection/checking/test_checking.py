from statistics import mean

import pytest

from benchmarks.checking import LYING_CHECKERS, campaign
from collection.checking import (
    NEWCOMER,
    Checker,
    Tally,
    is_confirmed,
    is_paused,
    is_rejected,
    may_check,
    suspicion,
    urgency,
)

RIGHT, WRONG, UNSURE = Tally(right=1), Tally(wrong=1), Tally(unsure=1)
TRUSTED = Checker(suspicion([RIGHT]), entities=10, verdicts=0, checks=0)


@pytest.mark.parametrize(
    ("tallies", "paused"),
    [
        ([], False),
        ([WRONG], False),
        ([WRONG, WRONG], True),
        ([WRONG, RIGHT, WRONG], False),
        ([UNSURE] * 50, False),
        ([RIGHT] * 5 + [Tally(wrong=5)], False),
        ([RIGHT] * 100 + [WRONG] * 6, True),
    ],
)
def test_who_is_paused(tallies, paused):
    assert is_paused(suspicion(tallies)) == paused


def test_cannot_tell_is_no_evidence():
    assert suspicion([UNSURE, Tally()]) == NEWCOMER


def test_an_entity_is_settled_by_a_margin_of_two():
    assert not is_rejected(WRONG)
    assert not is_rejected(Tally(right=1, wrong=2))
    assert is_rejected(Tally(wrong=2))
    assert not is_confirmed(RIGHT)
    assert is_confirmed(Tally(right=3, wrong=1))


def test_checks_go_where_most_is_at_stake():
    assert urgency(suspicion([WRONG]), 5) > urgency(NEWCOMER, 5) > urgency(suspicion([RIGHT]), 5)
    assert urgency(NEWCOMER, 9) > urgency(NEWCOMER, 5, Tally()) > urgency(NEWCOMER, 5, UNSURE) > 0


def test_nothing_is_spent_on_what_is_settled_or_unknowable():
    assert urgency(suspicion([RIGHT] * 3), 5) == 0
    assert {urgency(NEWCOMER, 9, tally) for tally in (Tally(right=2), Tally(wrong=2), Tally(unsure=5))} == {0}


def test_the_budget_follows_the_collection():
    assert may_check(TRUSTED, checks=29, entities=100)
    assert not may_check(TRUSTED, checks=30, entities=100)
    assert not may_check(TRUSTED, checks=0, entities=100, share=0)


def test_who_may_check():
    newcomer = TRUSTED._replace(suspicion=NEWCOMER)
    assert may_check(newcomer, checks=20, entities=100)
    assert not may_check(newcomer, checks=29, entities=100)
    assert not may_check(TRUSTED._replace(suspicion=suspicion([WRONG])), checks=0, entities=100)
    assert not may_check(TRUSTED._replace(verdicts=2), checks=0, entities=100)


@pytest.mark.parametrize("style", LYING_CHECKERS)
def test_simulated_liars_are_weeded_out_within_the_budget(style):
    runs = [campaign(20, 500, LYING_CHECKERS[style], seed) for seed in range(20)]
    assert mean(run["right"] for run in runs) >= 0.95
    assert max(run["checks"] for run in runs) <= 0.3
    assert mean(run["honest paused"] for run in runs) < 0.1
