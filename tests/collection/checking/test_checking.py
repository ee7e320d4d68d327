import itertools
import random

import pytest

from collection import checking
from collection.checking import HOLD_SUSPICION, NEWCOMER_SUSPICION, is_at_limit, passes_warm_up, suspicion
from collection.checking.warm_up import chance_by_guessing

RIGHT, WRONG, UNSURE = ([checking.Testimony(verdict, suspicion=0)] for verdict in (True, False, None))
SABOTAGE = [checking.Testimony(False, NEWCOMER_SUSPICION, has_been_unsure=False)]
APPROVAL = [checking.Testimony(True, NEWCOMER_SUSPICION, has_been_unsure=False)]


@pytest.mark.parametrize(
    ("testimony", "held"),
    [
        ([], False),
        ([WRONG], False),
        ([WRONG] * 3, True),
        ([WRONG, RIGHT, RIGHT, WRONG], False),
        ([UNSURE] * 5, False),
        ([UNSURE] * 10, True),
        ([APPROVAL] + [UNSURE] * 11, True),
        ([RIGHT] + [UNSURE] * 10, False),
        ([SABOTAGE] * 8, False),
        ([RIGHT] * 30 + [[]] * 30 + [UNSURE] * 15, True),
    ],
)
def test_who_is_held(testimony, held):
    assert (suspicion(testimony, recognition=0.45) > HOLD_SUSPICION) == held


def test_unsure_verdicts_count_less_in_obscure_subjects_and_for_vouched_workers():
    assert NEWCOMER_SUSPICION < suspicion([UNSURE] * 10, recognition=0.1) < 0.5
    assert suspicion([UNSURE] * 50, recognition=0.45, vouched=True) < 0.1
    assert suspicion([WRONG] * 5, recognition=0.45, vouched=True) > HOLD_SUSPICION


def test_the_limit_grows_with_confirmations():
    def limit(testimony):
        return next(run for run in itertools.count() if is_at_limit(suspicion(testimony, 0.45), run))

    limits = [limit(each) for each in ([], [APPROVAL], [RIGHT], [RIGHT] * 9)]
    assert limits == sorted(set(limits))
    assert (limit([UNSURE] * 3), limits[0], limits[-1]) == (8, 8, checking.TRUSTED_NAME_LIMIT)


def test_the_chance_of_guessing_agrees_with_counting_every_case():
    truths, labels = "aaabbc", "aabc"
    hits = [sum(map(str.__eq__, labels, drawn)) for drawn in itertools.product(truths, repeat=len(labels))]
    for right in range(len(labels) + 1):
        counted = sum(each >= right for each in hits) / len(hits)
        assert chance_by_guessing(truths, labels, right) == pytest.approx(counted)


@pytest.mark.parametrize("values", ["ab", "aaab", "abcdefg"])
@pytest.mark.parametrize("guesses", [2, 3, 7, 20])
def test_guessing_seldom_passes_the_warm_up(values, guesses):
    rng, truths, passes = random.Random(0), list((values * 10)[:20]), 0
    for _ in range(300):
        rng.shuffle(truths)
        labels = rng.choices(rng.choice([values, "a"]), k=guesses) + [""] * (20 - guesses)
        passes += passes_warm_up(truths, labels)
    assert passes <= 6


def test_knowing_a_few_passes_the_warm_up():
    truths = list("abcdefg" * 3)[:20]
    assert passes_warm_up(truths, truths[:3] + [""] * 17)
    assert passes_warm_up(truths, truths[:5] + ["a"] + [""] * 14)
