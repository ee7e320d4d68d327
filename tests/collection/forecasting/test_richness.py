import csv

import pytest

from benchmarks.common import DATA
from collection.forecasting import coverage


def test_a_small_case_by_hand():
    assert coverage([1, 1, 2, 4]) == pytest.approx(1 - 2 / 8 * 14 / 16)


def test_the_extremes():
    assert (coverage([]), coverage([1]), coverage([3, 5])) == (0, 0, 1)


@pytest.mark.realdata
def test_agrees_with_inext():
    with (DATA / "reference" / "richness.csv").open() as file:
        cases = list(csv.DictReader(file))
    assert cases
    for case in cases:
        pairs = (map(int, pair.split(":")) for pair in case["frequency_counts"].split())
        counts = [times for times, entities in pairs for _ in range(entities)]
        assert coverage(counts) == pytest.approx(float(case["coverage_inext"]), abs=5e-5)
