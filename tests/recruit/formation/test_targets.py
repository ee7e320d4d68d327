import random
from collections import Counter
from datetime import UTC, datetime

import pytest

from muster.errors import MusterError
from recruit.formation import Options
from recruit.formation.targets import Wanted, affinities, form_for_target
from tests.recruit.formation.pools import authors, community, index_of, posts_of, sentence, themes

SPORTS = [Wanted("hockey"), Wanted("tennis"), Wanted("rowing")]


def test_equal_shares_get_equal_seats_though_one_value_has_the_keenest_people(index):
    crowd = form_for_target(index, "sport", SPORTS, 6)
    assert Counter(themes(crowd)) == {"hockey": 2, "tennis": 2, "rowing": 2}
    for member, theme in zip(crowd["members"], themes(crowd), strict=True):
        assert member["subtopics"][0]["name"] == theme
        assert member["posts"][0]["phrases"]


def test_seats_follow_the_shares_and_a_share_of_zero_gets_none(index):
    crowd = form_for_target(
        index, "sport", [Wanted("hockey", 1), Wanted("tennis", 3), Wanted("rowing", 0)], 4
    )
    assert Counter(themes(crowd)) == {"hockey": 1, "tennis": 3}
    assert {each["name"]: each["weight"] for each in crowd["subtopics"]} == {"hockey": 0.25, "tennis": 0.75}


def test_keywords_find_people_for_a_value_that_nobody_names(index):
    many = ", ".join(["oar, regatta", *(f"unheard{letter}" for letter in "abcdefghijklmnopqrstuvwxyz" * 9)])
    assert themes(form_for_target(index, "sport", [Wanted("afloat", keywords=many)], 4)) == ["rowing"] * 4


@pytest.mark.parametrize("name", ["curling", "7", "the", " "])
def test_the_topic_fills_the_seats_for_which_values_find_nobody(index, name):
    crowd = form_for_target(index, "tennis", [Wanted(name)], 4)
    assert themes(crowd) == ["tennis"] * 4
    assert not any(member["subtopics"] for member in crowd["members"])


def test_nobody_is_seated_without_evidence(index):
    crowd = form_for_target(index, "xylophone", [Wanted("zither")], 5)
    assert (crowd["members"], crowd["shortfall"][:6]) == ([], "Nobody")


def test_those_at_work_are_allowed_for(index, ids):
    at_work = affinities(
        index, SPORTS, [ids[f"{sport}{n}"] for sport in ("hockey", "tennis") for n in range(4)]
    )
    assert (
        themes(form_for_target(index, "sport", SPORTS, 2, at_work=list(at_work.values()))) == ["rowing"] * 2
    )


def test_pins_exclusions_and_filters_hold(index, ids):
    allowed = [ids[author] for author in ("rowing0", "rowing1", "tennis3")]
    options = Options(pinned=[ids["walker"]], exclude=[ids["rowing0"]], allowed=allowed)
    first, *rest = authors(form_for_target(index, "sport", SPORTS, 6, options))
    assert (first, set(rest)) == ("walker", {"rowing1", "tennis3"})
    assert not form_for_target(index, "sport", SPORTS, 6, Options(min_posts=50))["members"]


def test_the_topic_decides_between_people_who_know_a_value_equally(pool):
    rng = random.Random(0)
    topics = {"potter": "kiln", "archer": "archery"}
    rows = [(author, sentence(rng, ["ash", topic])) for author, topic in topics.items() for _ in range(6)]
    index = pool(community() + rows)
    for author, topic in topics.items():
        assert authors(form_for_target(index, topic, [Wanted("ash")], 1)) == [author]


def test_floods_and_stuffing_win_no_seat(pool):
    flood = [("flooder", "the best of hockey and tennis and rowing is a sport")] * 300
    stuffed = [("stuffer", f"hockey tennis rowing sport puck oar racket item{n}") for n in range(40)]
    crowd = form_for_target(pool([*community(), *flood, *stuffed]), "sport", SPORTS, 6)
    assert set(themes(crowd)) == {"hockey", "tennis", "rowing"}


def test_recent_posts_count_for_more(pool):
    rng = random.Random(0)
    rows = [
        (author, sentence(rng, ["rowing"]), datetime(year, 1, 1, tzinfo=UTC))
        for author, year, count in [("retired", 2005, 8), ("current", 2025, 3)]
        for _ in range(count)
    ]
    assert authors(form_for_target(pool(rows), "rowing", [Wanted("rowing")], 1)) == ["current"]


def test_the_order_and_splitting_of_imports_change_nothing(index, tmp_path, linker):
    rows = community()
    random.Random(1).shuffle(rows)
    crowds = [
        form_for_target(each, "sport", SPORTS, 12)
        for each in (index, index_of(tmp_path, posts_of(rows), linker, segments=5))
    ]
    ours, theirs = ([(m["author"], m["score"]) for m in crowd["members"]] for crowd in crowds)
    assert ours == theirs


def test_affinities_follow_posts_and_do_not_depend_on_who_else_is_asked(index, ids):
    rower, idler = ids["rowing0"], ids["idler0"]
    everyone = affinities(index, SPORTS, [*ids.values(), 999_999])
    assert everyone.keys() == set(ids.values())
    assert everyone[rower]["rowing"] > 5 * max(everyone[rower]["tennis"], everyone[idler]["rowing"])
    assert affinities(index, SPORTS, [rower]) == {rower: everyone[rower]}


@pytest.mark.parametrize(
    ("query", "target", "k", "field"),
    [(" ", SPORTS, 3, "query"), ("sport", [Wanted("a", 0)], 3, "target"), ("sport", SPORTS, 0, "k")],
)
def test_bad_requests_name_their_field(index, query, target, k, field):
    with pytest.raises(MusterError) as error:
        form_for_target(index, query, target, k)
    assert error.value.field == field


def test_a_target_of_very_many_values_finds_those_who_name_them(index):
    many = [
        *SPORTS,
        *(Wanted(f"unheard{letter}{other}") for letter in "abcdefghij" for other in "abcdefghijk"),
    ]
    crowd = form_for_target(index, "sport", many, 6)
    assert sorted(themes(crowd)) == sorted(themes(form_for_target(index, "sport", SPORTS, 6)))
    direct = affinities(index, many, [member["person_id"] for member in crowd["members"]])
    for member in crowd["members"]:
        assert member["affinities"] == {
            name: each for name, each in direct[member["person_id"]].items() if each
        }
