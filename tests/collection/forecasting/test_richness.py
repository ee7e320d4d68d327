import csv
import math

import pytest

from benchmarks.common import DATA
from collection.forecasting import chao92, coverage


def test_a_small_case_by_hand():
    assert chao92([1, 1, 2, 4], unequal=False) == pytest.approx(4 / 0.75)
    assert chao92([1, 1, 2, 4]) == pytest.approx(16 / 3 + 2 / 0.75 * (16 / 3 * 14 / 56 - 1))
    assert coverage([1, 1, 2, 4]) == pytest.approx(1 - 2 / 8 * 14 / 16)


def test_the_extremes():
    assert chao92([1, 1, 1]) == chao92([]) == math.inf
    assert chao92([3, 5]) == 2
    assert (coverage([]), coverage([1]), coverage([3, 5])) == (0, 0, 1)


@pytest.mark.realdata
def test_agrees_with_spader_and_inext():
    with (DATA / "reference" / "richness.csv").open() as file:
        cases = list(csv.DictReader(file))
    assert cases
    for case in cases:
        pairs = (map(int, pair.split(":")) for pair in case["frequency_counts"].split())
        counts = [times for times, entities in pairs for _ in range(entities)]
        assert chao92(counts) == pytest.approx(float(case["chao92_spader"]))
        assert chao92(counts, unequal=False) == pytest.approx(float(case["chao92_no_cv_spader"]))
        assert coverage(counts) == pytest.approx(float(case["coverage_inext"]), abs=5e-5)
