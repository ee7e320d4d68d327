"""Examples, marks, removed phrases, dropped subtopics, limits for groups, and co-authors."""

import random
from collections import Counter

import pytest

from muster.errors import MusterError
from recruit.formation import METHODS, Options, coauthors, form_crowd
from recruit.linking import Linker
from tests.recruit.formation.pools import (
    FILLER,
    THEMES,
    authors,
    community,
    index_of,
    posts_of,
    sentence,
    themes,
)


def test_example_people_can_be_the_whole_topic(index, ids):
    options = Options(examples=[ids["rowing0"], ids["rowing1"]])
    assert sorted(authors(form_crowd(index, "", 2, options=options))) == ["rowing2", "rowing3"]
    with pytest.raises(MusterError, match="wise"):
        form_crowd(index, "", 2, "pin", options)


def test_the_phrases_of_example_people_are_listed_and_can_be_removed(index, ids):
    def added(removed):
        crowd = form_crowd(index, "", 2, options=Options(examples=[ids["rowing0"]], removed=removed))
        return {each["phrase"] for each in crowd["expansions"]}

    assert {"coxswain", "rowing", "scull"} <= added([])
    assert "scull" not in added(["scull"])


def test_an_example_with_one_post_is_enough(tmp_path):
    rows = [
        ("ana", "Hoy he visto una garza en la marisma"),
        ("ben", "La garza vuelve a la marisma cada otoño"),
        ("cai", "El partido de anoche fue aburrido"),
    ]
    index = index_of(tmp_path, posts_of(rows), Linker("es"))
    assert authors(form_crowd(index, "", options=Options(examples=[1]))) == ["ben"]


def test_people_who_write_just_like_a_versatile_example_are_no_weak_crowd(pool):
    rng = random.Random(0)
    subjects = [[f"{letter}{word}" for word in FILLER[:4]] for letter in "cehjqwxy"]
    rows = [(f"twin{n}", sentence(rng, words)) for n in range(3) for words in subjects for _ in range(3)]
    crowd = form_crowd(pool(rows + community()), "", 2, options=Options(examples=[1]))
    assert themes(crowd) == ["twin"] * 2
    assert min(member["score"] for member in crowd["members"]) > 0.6


def test_examples_beside_a_topic_steer_it(index, ids):
    assert "rowing" not in themes(form_crowd(index, "sport", 2))
    options = Options(examples=[ids["rowing0"], ids["rowing1"]], wrong=[ids["hockey0"], ids["tennis0"]])
    assert sorted(authors(form_crowd(index, "sport", 2, options=options))) == ["rowing2", "rowing3"]


def test_the_rest_are_chosen_again_from_the_marks(index, ids):
    options = Options(right=[ids["tennis1"]], wrong=[ids["hockey0"], ids["hockey1"]])
    crowd = form_crowd(index, "sport", 4, options=options)
    assert (authors(crowd)[0], themes(crowd)) == ("tennis1", ["tennis"] * 4)


@pytest.mark.parametrize("method", METHODS)
def test_marks_on_people_without_evidence_and_more_marks_than_seats(index, ids, method):
    options = Options(right=[ids["walker"], ids["idler0"], ids["tennis0"]], wrong=[ids["idler1"], 10**9])
    assert authors(form_crowd(index, "sport", 2, method, options)) == ["walker", "idler0"]


def test_what_is_taught_does_not_depend_on_the_split_of_imports(tmp_path, linker, posts, index, ids):
    split = index_of(tmp_path, random.Random(0).sample(posts, len(posts)), linker, segments=5)
    for query, options in [
        ("", Options(examples=[ids["coder0"]])),
        ("sport", Options(right=[ids["rowing0"]], wrong=[ids["hockey0"]])),
        ("java", Options(senses={"java": "t:java-coffee"})),
    ]:
        assert form_crowd(split, query, 8, options=options) == form_crowd(index, query, 8, options=options)


def test_a_removed_phrase_is_not_added_again(index):
    removed = [each["phrase"] for each in form_crowd(index, "sport")["expansions"]]
    assert {"hockey", "goalie"} <= set(removed)
    again = form_crowd(index, "sport", options=Options(removed=removed))
    assert not set(removed) & {each["phrase"] for each in again["expansions"]}


def test_a_dropped_subtopic_stays_dropped_whatever_else_changes(index, ids):
    dropped = [
        each["key"] for each in form_crowd(index, "sport")["subtopics"] if each["name"] in THEMES["hockey"]
    ]
    options = Options(dropped=dropped, exclude=[ids["hockey0"], ids["tennis0"]])
    crowd = form_crowd(index, "sport", 7, options=options)
    assert set(themes(crowd)) == {"tennis", "rowing"}
    assert not {phrase for each in crowd["subtopics"] for phrase in each["phrases"]} & set(THEMES["hockey"])


@pytest.mark.parametrize("method", METHODS)
def test_at_most_so_many_from_each_group(index, ids, method):
    groups = {pk: author[:-1] for author, pk in ids.items() if author.startswith(("hockey", "tennis"))}
    crowd = form_crowd(index, "sport", 10, method, Options(groups=groups, max_per_group=2))
    assert Counter(themes(crowd)) == {"hockey": 2, "tennis": 2, "rowing": 4}
    assert "group" in crowd["shortfall"]


def test_coauthors_share_a_text_and_not_just_a_greeting(tmp_path, linker):
    paper = "A grammar of the northern dialects"
    posts = posts_of([("ann", paper), ("ann", "Thanks!"), ("bo", paper), ("cy", "Thanks!"), *community()])
    assert coauthors(index_of(tmp_path, posts, linker, segments=3), [1, 10**9]) == [2]
