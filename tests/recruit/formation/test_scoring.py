from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recruit.formation.scoring import count_by, places_in_groups, total_by

GROUPS = st.lists(st.integers(0, 6) | st.just(2**31 - 1))


@given(GROUPS)
def test_totals_are_those_of_a_loop(groups):
    values = np.random.default_rng(0).random(len(groups))
    totals = Counter()
    for group, value in zip(groups, values, strict=True):
        totals[group] += value
    assert list(zip(*total_by(np.array(groups, np.int32), values), strict=True)) == sorted(totals.items())


@given(GROUPS)
def test_counts_and_places_are_those_of_a_loop(groups):
    array = np.array(groups, np.int32)
    assert list(zip(*count_by(array), strict=True)) == sorted(Counter(groups).items())
    assert places_in_groups(array).tolist() == [groups[:at].count(group) for at, group in enumerate(groups)]
