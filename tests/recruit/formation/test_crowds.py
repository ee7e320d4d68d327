"""What every method promises."""

import json
import random
from datetime import UTC, datetime, timedelta

import orjson
import pytest

from muster.errors import MusterError
from recruit.formation import METHODS, Options, form_crowd
from recruit.index import Index
from recruit.linking import find_spans
from tests.recruit.formation.pools import authors, community, index_of, posts_of, themes

pytestmark = pytest.mark.parametrize("method", METHODS)
NEW_YEAR = datetime(2024, 1, 1, tzinfo=UTC)


def test_members_come_with_their_own_posts_and_phrases_to_mark(index, posts, method):
    crowd = form_crowd(index, "Sports", 5, method)
    assert orjson.loads(orjson.dumps(crowd)) == crowd
    assert len(crowd["members"]) == 5
    assert set(themes(crowd)) <= {"hockey", "tennis", "rowing"}
    assert crowd["shortfall"] is None
    for member in crowd["members"]:
        assert member["concepts"]
        assert member["posts"]
        for match in member["posts"]:
            post = posts[match["id"] - 1]
            assert (post.author, post.person_id) == (member["author"], member["person_id"])
            assert all(find_spans(index.linker, post.text, [phrase]) for phrase in match["phrases"])


def without_ids(crowd):
    for member in crowd["members"]:
        del member["person_id"]
        for post in member["posts"]:
            del post["id"]
    return crowd


def test_splitting_ordering_and_numbering_change_nothing(tmp_path, linker, method):
    rng = random.Random(1)
    rows = [(*row, NEW_YEAR - timedelta(days=rng.randrange(2000))) for row in community()]
    rows += [(f"twin{n}", "The sport of curling is my sport", None) for n in range(5)]
    whole = index_of(tmp_path, posts_of(rows), linker)
    rng.shuffle(rows)
    split = index_of(tmp_path, posts_of(rows, first_id=10**12), linker, segments=7)
    for query in "sport", "java and big data", "curling":
        assert without_ids(form_crowd(split, query, 25, method)) == without_ids(
            form_crowd(whole, query, 25, method)
        )


def test_ties_break_on_author_id(pool, method):
    index = pool([(author, "The sport of tennis") for author in "dbeac"])
    assert authors(form_crowd(index, "sport", 3, method)) == ["a", "b", "c"]


def test_a_crowd_is_never_padded(index, method):
    crowd = form_crowd(index, "kubernetes", 10, method)
    assert themes(crowd) == ["cloud"] * 4
    assert crowd["shortfall"].startswith("Nobody else")


@pytest.mark.parametrize("query", ["zeppelin", "the of", "🌽", "https://example.org", "\0\ud800"])
def test_a_query_that_matches_nobody_gives_an_empty_crowd(index, method, query):
    for pool in index, Index([], index.linker):
        crowd = form_crowd(pool, query, 3, method)
        assert crowd["members"] == []
        assert crowd["shortfall"]


@pytest.mark.parametrize(
    ("query", "k"), [("", 3), (" \n", 3), ("sport", 0), ("sport", 1001), ("a" * 20_001, 3)]
)
def test_bad_requests_are_refused(index, method, query, k):
    with pytest.raises(MusterError):
        form_crowd(index, query, k, method)


def test_pinned_people_come_first_even_without_evidence(index, ids, method):
    crowd = form_crowd(index, "sport", 4, method, Options(pinned=[ids["walker"], ids["tennis2"], 10**9]))
    assert authors(crowd)[:2] == ["walker", "tennis2"]
    assert [member["pinned"] for member in crowd["members"]] == [True, True, False, False]
    assert len(set(authors(crowd))) == 4
    with pytest.raises(MusterError, match="pinned"):
        form_crowd(index, "sport", 1, method, Options(pinned=[ids["walker"], ids["tennis2"]]))


def test_excluded_people_leave_no_trace_even_if_pinned(index, ids, method):
    rowers = [ids[f"rowing{n}"] for n in range(4)]
    crowd = form_crowd(index, "sport", 30, method, Options(exclude=rowers, pinned=rowers[:1]))
    assert set(themes(crowd)) == {"hockey", "tennis"}
    assert "regatta" not in json.dumps(crowd)


def test_only_allowed_people_are_chosen(index, ids, method):
    crowd = form_crowd(index, "sport", 3, method, Options(allowed={ids["rowing1"], ids["walker"]}))
    assert authors(crowd) == ["rowing1"]
    assert "allowed" in crowd["shortfall"]
    assert authors(form_crowd(index, "sport", 3, method, Options(allowed=[]))) == []


def test_dates_leave_out_other_and_undated_posts(pool, method):
    day = timedelta(days=1)
    index = pool(
        [("before", "tennis", NEW_YEAR - day), ("on", "tennis", NEW_YEAR), ("undated", "tennis", None)]
    )
    assert authors(form_crowd(index, "tennis", 3, method, Options(since=NEW_YEAR))) == ["on"]
    assert authors(form_crowd(index, "tennis", 3, method, Options(until=NEW_YEAR))) == ["before"]


def test_minimum_evidence(index, method):
    crowd = form_crowd(index, "sport", 20, method, Options(min_posts=7))
    assert set(themes(crowd)) == {"hockey"}
    assert "at least 7 posts" in crowd["shortfall"]
