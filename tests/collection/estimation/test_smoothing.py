from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collection.estimation import smoothing

EXAMPLE_5 = np.array([[3.0, 2, 0, 2]])
crowds = st.lists(st.lists(st.integers(0, 5), min_size=5, max_size=5), min_size=1, max_size=4)


def plain_hybrid(counts):
    seen = Counter(counts)
    raw = [r if r > seen[r + 1] else (r + 1) * max(seen[r + 1], 1) / seen[r] for r in counts]
    return [0.95 * each / sum(raw) + 0.05 / len(counts) for each in raw]


def test_laplace_matches_the_paper():
    assert smoothing.laplace(np.array([[1.0, 1, 0, 3]]), 1)[0] == pytest.approx(np.array([2, 2, 1, 4]) / 9)


def test_good_turing_matches_example_5():
    assert smoothing.good_turing(EXAMPLE_5)[0] == pytest.approx([0.5, 0.1875, 0.125, 0.1875])


@given(crowds)
def test_hybrid_equals_equation_8_worker_by_worker(crowd):
    expected = np.array([plain_hybrid(counts) for counts in crowd])
    assert smoothing.hybrid(np.array(crowd, dtype=float)) == pytest.approx(expected)


def test_interpolating_and_discounting():
    assert smoothing.jelinek_mercer(EXAMPLE_5, 0.2)[0] == pytest.approx(0.8 * EXAMPLE_5[0] / 7 + 0.05)
    kept = np.array([2.5, 1.5, 0, 1.5])
    assert smoothing.absolute_discounting(EXAMPLE_5, 0.5)[0] == pytest.approx((kept + 1.5 / 4) / 7)


@pytest.mark.parametrize("smooth", [smoothing.jelinek_mercer, smoothing.absolute_discounting])
def test_tuning_smooths_little_for_specialists_and_much_for_generalists(smooth):
    assert smoothing.tune(smooth, 5 * np.eye(4)) < 0.1
    assert smoothing.tune(smooth, 1 - np.eye(4)) > 0.9
