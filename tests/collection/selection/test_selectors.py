import math
from itertools import combinations

import numpy as np
import pytest

from collection.selection import ENUMERATION_LIMIT, SELECTORS, enumeration
from collection.selection.best_effort import best_effort
from collection.selection.local_search import local_search
from collection.selection.objective import Divergence
from collection.selection.relaxed import lower_bound, relaxed
from muster.errors import MusterError

every_selector = pytest.mark.parametrize("select", SELECTORS.values(), ids=SELECTORS)


def random_case(seed, workers, sparse=False):
    rng = np.random.default_rng(seed)
    values = rng.integers(2, 21)
    dice = rng.dirichlet(np.full(values, rng.choice([0.3, 1, 10])), workers) + 1e-3
    dice *= rng.uniform(0.05, 0.9, (workers, 1))
    if sparse:
        dice *= rng.random(dice.shape) < 0.5
    target = rng.dirichlet(np.full(values, 3)) * (rng.random(values) < 0.8)
    target[0] += 0.01
    return dice, target / target.sum(), rng.poisson(rng.choice([0, 0.5, 10]), values)


def divergence(workers, dice, target, collected):
    counts = collected + dice[list(workers)].sum(axis=0)
    pairs = zip(target, counts / counts.sum(), strict=True)
    return sum(wanted * math.log(wanted / share) for wanted, share in pairs if wanted)


def least_divergence(dice, target, collected):
    sets = (chosen for size in range(len(dice)) for chosen in combinations(range(len(dice)), size + 1))
    return min(divergence(chosen, dice, target, collected) for chosen in sets)


@pytest.mark.parametrize("workers", [1, 2, 5, 8, 12])
def test_enumeration_finds_the_least_divergence(workers):
    for seed in range(3):
        case = random_case(seed, workers)
        assert enumeration(*case).divergence == pytest.approx(least_divergence(*case), abs=1e-7)


@pytest.mark.parametrize("workers", range(1, 17))
def test_best_effort_equals_enumeration(workers):
    for seed in range(20):
        case = random_case(100 * workers + seed, workers, sparse=seed % 3 == 0)
        found = best_effort(*case, deadline=60)
        assert found.divergence == pytest.approx(enumeration(*case).divergence, abs=1e-9)
        assert found.gap == 0


def test_the_gap_at_the_deadline_covers_the_optimum():
    gaps = []
    for seed in range(40):
        case = random_case(seed, 14)
        found = best_effort(*case, deadline=0)
        assert found.divergence - found.gap <= enumeration(*case).divergence + 1e-9
        gaps.append(found.gap / found.divergence)
    assert 0 < np.median(gaps) < 1e-4


def test_the_bound_holds_from_any_point():
    for seed in range(40):
        case = random_case(seed, 8)
        objective = Divergence(*case)
        tallies = objective.base + np.random.default_rng(seed).random((20, 8)) @ objective.rows
        bounds = lower_bound(objective, objective.base, objective.rows, tallies)
        assert bounds.max() <= enumeration(*case).divergence + 1e-9


def test_local_search_stops_only_when_no_move_helps():
    for seed in range(20):
        case = random_case(seed, 10)
        found = local_search(*case)
        chosen = set(found.workers)
        neighbours = [chosen ^ {worker} for worker in range(10)]
        neighbours += [chosen ^ {leaver, joiner} for leaver in chosen for joiner in set(range(10)) - chosen]
        assert min(divergence(other, *case) for other in neighbours if other) > found.divergence - 1e-5


@pytest.mark.parametrize("workers", [8, 20, 100])
def test_relaxed_is_about_as_good_as_local_search_on_varied_crowds(workers):
    cases = [random_case(seed, workers) for seed in range(60)]
    ours, papers = (sum(select(*case).divergence for case in cases) for select in (relaxed, local_search))
    assert ours < 1.02 * papers


@every_selector
def test_the_divergence_is_that_of_the_workers_returned(select):
    for seed in range(60):
        case = random_case(seed, 1 + seed % 9)
        found = select(*case)
        assert len(found.workers)
        assert found.divergence == pytest.approx(divergence(found.workers, *case), abs=1e-6)


@every_selector
@pytest.mark.parametrize(
    ("dice", "target", "collected", "workers"),
    [
        pytest.param([[0.9, 0.1], [0.1, 0.9], [0.8, 0.2]], [1, 1], [0, 0], [0, 1], id="biases cancel"),
        pytest.param([[0.9, 0.1], [0.1, 0.9], [0.5, 0.5]], [1, 1], [9, 1], [1, 2], id="corrects the mix"),
        pytest.param([[0.5, 0.5], [0.9, 0.1]], [1, 0], [0, 0], [1], id="unwanted value"),
        pytest.param([[0.8, 0.1], [0.02, 0.0], [0.7, 0.2]], [1, 1], [5, 5], [1], id="nobody helps"),
        pytest.param([[0, 0], [0.9, 0.1]], [1, 1], [5, 5], [1], id="one is silent"),
        pytest.param([[0, 0], [0, 0]], [1, 1], [0, 0], [0], id="all are silent"),
        pytest.param([[1, 0, 0], [0, 1, 0]], [1, 1, 1], [0, 0, 0], [0, 1], id="a value nobody gives"),
    ],
)
def test_small_cases(select, dice, target, collected, workers):
    found = select(dice, target, collected)
    assert found.workers.tolist() == workers
    assert math.isfinite(found.divergence)


@every_selector
@pytest.mark.parametrize(
    "case",
    [
        (np.zeros((0, 2)), [1, 1], [0, 0]),
        ([[1, 0]], [1, 1, 1], [0, 0]),
        ([[1, 0]], [0, 0], [0, 0]),
        ([[np.nan, 0]], [1, 1], [0, 0]),
        ([[1, 0]], [1, 1], [-1, 0]),
    ],
)
def test_malformed_input_is_refused(select, case):
    with pytest.raises(ValueError, match="Selection needs"):
        select(*case)


def test_enumeration_refuses_a_large_crowd():
    with pytest.raises(MusterError, match="best-effort"):
        enumeration(*random_case(0, ENUMERATION_LIMIT + 1))
