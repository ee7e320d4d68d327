import math
from itertools import combinations

import numpy as np
import pytest

from recruit.formation.greedy import greedy, lazy_greedy
from recruit.formation.objectives import ConcaveCoverage, SimilarityTimesDiversity


@pytest.mark.parametrize("candidates", [1, 40, 3000])
@pytest.mark.parametrize("seed", range(8))
def test_lazy_greedy_picks_what_plain_greedy_picks(seed, candidates):
    rng = np.random.default_rng(seed)
    # Small whole numbers make many ties.
    table = rng.integers(0, 3, (candidates, 6)) * (rng.random((candidates, 6)) < 0.3) * 1.0
    weights, merit = rng.random(6), rng.integers(0, 3, candidates) / 10
    for make in (
        lambda: ConcaveCoverage(table, weights),
        lambda: SimilarityTimesDiversity(merit, table, weights),
    ):
        assert lazy_greedy(make(), 50, [0]) == greedy(make(), 50, [0])


@pytest.mark.parametrize("seed", range(5))
def test_gains_add_up_to_a_value_near_the_best(seed):
    rng = np.random.default_rng(seed)
    table, weights = 10 * rng.random((12, 5)) ** 6, rng.random(5)

    def value(crowd):
        return np.log1p(table[list(crowd)].sum(axis=0)) @ weights

    picks = lazy_greedy(ConcaveCoverage(table, weights), 4)
    objective = ConcaveCoverage(table, weights)
    for seat, pick in enumerate(picks):
        assert objective.gains(np.array([pick]))[0] == pytest.approx(
            value(picks[: seat + 1]) - value(picks[:seat])
        )
        objective.add(pick)
    assert value(picks) >= (1 - 1 / math.e) * max(map(value, combinations(range(12), 4)))
