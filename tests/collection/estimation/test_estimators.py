from statistics import geometric_mean

import numpy as np
import pytest

from benchmarks.estimators import errors
from benchmarks.replays import SIZES, public_log
from collection.estimation import ESTIMATORS, CrowdCounts, WorkerProfile, estimate_mixes, pooled
from collection.estimation.fitting import fit_prior
from muster.errors import MusterError

VALUES = list("abcd")
MIX = np.array([0.55, 0.25, 0.15, 0.05])


def answering(key, answers, asked=VALUES):
    worker = WorkerProfile(key)
    for value in answers:
        worker.tally.record_answer(value, asked)
    return worker


def simulated_crowd(strength, menus, *, honest_posts=None):
    rng = np.random.default_rng(0)
    crowd = []
    for number, mix in enumerate(rng.dirichlet(strength * MIX, 200)):
        posts = mix if honest_posts else rng.dirichlet(strength * MIX)
        affinities = None if honest_posts is None else dict(zip(VALUES, 40 * posts, strict=True))
        crowd.append(WorkerProfile(str(number), affinities=affinities))
        for menu in menus:
            chances = mix * np.isin(VALUES, list(menu)) + 1e-300
            crowd[-1].tally.record_answer(VALUES[rng.choice(4, p=chances / chances.sum())], menu)
    return CrowdCounts.of(crowd, VALUES)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_estimator_gives_dice_with_a_silent_face(name):
    quiet = answering("quiet", "aaab")
    for _ in range(8):
        quiet.tally.silences += 1
    dice = ESTIMATORS[name](CrowdCounts.of([WorkerProfile("new"), answering("keen", "aaab"), quiet], VALUES))
    assert dice.shape == (3, 5)
    assert dice.min() > 0
    assert dice.sum(axis=1) == pytest.approx(1)
    assert dice[2, -1] > dice[1, -1]


def test_without_steering_the_posterior_is_the_dirichlets():
    prior = pooled.Prior(MIX, strength=6, pass_rate=1e-9, trust=0, typical_affinity=np.zeros(4))
    rates = pooled.posterior(CrowdCounts.of([answering("w", "ddddb")], VALUES), prior).values[0]
    assert rates / rates.sum() == pytest.approx((6 * MIX + [0, 1, 0, 4]) / 11)


@pytest.mark.parametrize("strength", [1, 6, 30])
def test_the_fit_finds_the_crowds_mix_and_how_alike_it_is(strength):
    prior = fit_prior(simulated_crowd(strength, [VALUES] * 15))
    assert prior.mix == pytest.approx(MIX, abs=0.05)
    assert strength / 2 < prior.strength < strength * 2


def test_steering_towards_rare_values_does_not_make_them_look_common():
    evidence = simulated_crowd(10, [VALUES] * 3 + ["cd"] * 10)
    assert evidence.counts[:, 2:].sum() / evidence.counts.sum() > 0.75
    assert fit_prior(evidence).mix == pytest.approx(MIX, abs=0.04)


def test_a_pass_counts_against_the_values_asked_for():
    passing = answering("passing", "ab")
    passing.tally.record_pass("c")
    mixes = estimate_mixes([VALUES], [passing, answering("other", "ab"), answering("third", "abcd")])
    assert mixes["passing"]["c"] / mixes["passing"]["d"] < 0.9 * mixes["other"]["c"] / mixes["other"]["d"]


def test_labels_and_posts_shape_the_estimate_before_any_answer():
    labelled = WorkerProfile("labelled")
    labelled.tally.record_label("d", VALUES)
    posts = [WorkerProfile(value, affinities=dict.fromkeys(VALUES, 0) | {value: 3}) for value in "ab"]
    mixes = estimate_mixes([VALUES], [labelled, *posts, WorkerProfile("blank")])
    assert mixes["labelled"]["d"] > mixes["blank"]["d"]
    assert mixes["a"]["a"] > mixes["blank"]["a"] > mixes["b"]["a"]


def test_trust_in_posts_is_learned():
    assert fit_prior(simulated_crowd(2, [VALUES] * 4, honest_posts=True)).trust > 0.7
    assert fit_prior(simulated_crowd(2, [VALUES] * 4, honest_posts=False)).trust < 0.1


def test_an_unknown_estimator_is_refused():
    with pytest.raises(MusterError, match="Choose from: pooled"):
        estimate_mixes([VALUES], [WorkerProfile("w")], "best")


@pytest.mark.realdata
def test_pooled_has_about_half_the_hybrids_error_on_real_logs():
    found = [errors(public_log(name), 0.1) for name in SIZES]
    assert geometric_mean(each["pooled"] / each["hybrid"] for each in found) <= 0.55
