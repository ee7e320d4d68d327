from collections import Counter
from datetime import UTC, datetime
from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recruit.arrays import without
from recruit.formation.scoring import PostScores, count_by, places_in_groups, total_by
from tests.recruit.formation.pools import index_of, posts_of

GROUPS = st.lists(st.integers(0, 6) | st.just(2**31 - 1))


@given(GROUPS, st.booleans())
def test_totals_are_those_of_a_loop(groups, in_runs):
    values = np.random.default_rng(0).random(len(groups))
    totals = Counter()
    for group, value in zip(groups, values, strict=True):
        totals[group] += value
    found = total_by(np.array(groups, np.int32), values, in_runs=in_runs)
    assert list(zip(*found, strict=True)) == sorted(totals.items())


@given(GROUPS)
def test_counts_and_places_are_those_of_a_loop(groups):
    array = np.array(groups, np.int32)
    assert list(zip(*count_by(array), strict=True)) == sorted(Counter(groups).items())
    assert places_in_groups(array).tolist() == [groups[:at].count(group) for at, group in enumerate(groups)]


@given(st.sets(st.integers(0, 12)), st.lists(st.integers(0, 12)))
def test_without_is_the_difference_of_sets(values, unwanted):
    left = without(np.array(sorted(values), np.int64), np.array(unwanted, np.int64))
    assert left.tolist() == sorted(values - set(unwanted))


@given(st.dictionaries(st.integers(0, 12), st.floats(0.1, 9)), st.sets(st.integers(0, 12)))
def test_scores_are_looked_up_as_in_a_dictionary(scores, wanted):
    posts, asked = np.array(sorted(scores), np.int64), np.array(sorted(wanted), np.int64)
    known = PostScores(posts, np.array([scores[post] for post in posts]))
    expected = [scores.get(post, 0) for post in asked]
    assert known.at(asked).tolist() == expected


def test_posts_are_ordered_by_score_then_text_then_author_then_newest(tmp_path, linker):
    days = [datetime(2020, 1, day, tzinfo=UTC) for day in (1, 2)]
    rows = product(["ann", "bob", "cy"], ["A dog.", "A cat.", "Two owls."], days)
    index = index_of(tmp_path, posts_of(rows), linker, segments=2)
    fingerprints, rng = index.column("fingerprints"), np.random.default_rng(0)
    for size in range(index.post_count + 1):
        posts, scores = rng.permutation(index.post_count)[:size], rng.integers(1, 4, size) / 3
        ranks = [
            (-score, fingerprints[post], index.person_hashes[index.authors[post]], -index.times[post])
            for post, score in zip(posts, scores, strict=True)
        ]
        assert PostScores(posts, scores).best_first(index).tolist() == sorted(
            range(size), key=ranks.__getitem__
        )
