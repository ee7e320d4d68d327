import random
from datetime import UTC, datetime

import pytest

from muster.errors import MusterError
from recruit.formation import Options, form_crowd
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


def test_the_pool_decides_the_sense(index):
    [phrase] = form_crowd(index, "java")["phrases"]
    assert [sense["key"] for sense in phrase["senses"]] == ["t:java-coffee", "t:java-language"]
    assert phrase["sense"] == "t:java-language"


def test_other_words_of_the_query_decide_the_sense(index):
    assert form_crowd(index, "java, espresso drink")["phrases"][0]["sense"] == "t:java-coffee"


def test_switching_the_sense_changes_the_crowd(index):
    assert themes(form_crowd(index, "java", 2)) == ["coder"] * 2
    assert (
        themes(form_crowd(index, "java", 2, options=Options(senses={"java": "t:java-coffee"})))
        == ["barista"] * 2
    )
    with pytest.raises(MusterError, match="no such sense"):
        form_crowd(index, "java", options=Options(senses={"java": "t:dog"}))


def test_only_expansions_that_the_pool_confirms_are_kept(pool):
    rng = random.Random(0)
    index = pool(community() + [(f"stylist{n}", sentence(rng, ["curling", "hair"])) for n in range(9)])
    crowd = form_crowd(index, "sport", 30)
    origins = {expansion["phrase"]: expansion["origin"] for expansion in crowd["expansions"]}
    assert (origins["hockey"], origins["goalie"]) == ("graph", "pool")
    assert "stylist" not in themes(crowd)


def test_related_posts_earn_a_seat_without_the_query_word(pool):
    rng = random.Random(0)
    index = pool(community() + [("quiet", sentence(rng, ["helm", "pods", "ingress"])) for _ in range(4)])
    assert "quiet" in authors(form_crowd(index, "kubernetes"))


def test_the_graph_stands_in_for_a_word_that_nobody_uses(index):
    assert authors(form_crowd(index, "canines")) == ["walker"]


def test_for_an_unused_word_the_pool_still_picks_the_sense(pool):
    assert authors(form_crowd(pool([("coder", "Reading bytecode"), ("idler", "Hello")]), "java")) == ["coder"]


def test_a_phrase_finds_its_hashtags(pool):
    index = pool([("camel", "I love #BigData"), ("lower", "All about #bigdata"), ("other", "Hello there")])
    assert sorted(authors(form_crowd(index, "big data"))) == ["camel", "lower"]


def test_a_name_does_not_recruit_those_who_use_half_of_it(pool):
    rng = random.Random(0)
    fans = [(f"fan{n}", sentence(rng, ["Taylor Swift"])) for n in range(3)]
    index = pool(
        [*community(), *fans, ("banker", sentence(rng, ["swift"])), ("tailor", sentence(rng, ["Taylor"]))]
    )
    assert themes(form_crowd(index, "Taylor Swift")) == ["fan"] * 3


def test_the_crowd_spreads_over_named_subtopics(index):
    assert set(themes(form_crowd(index, "sport", 2))) == {"hockey", "tennis"}
    crowd = form_crowd(index, "sport", 16)
    assert set(themes(crowd)) == {"hockey", "tennis", "rowing"}
    assert sum(subtopic["weight"] for subtopic in crowd["subtopics"]) == pytest.approx(1, abs=1e-3)
    subtopics = {subtopic["key"]: subtopic for subtopic in crowd["subtopics"]}
    for member, theme in zip(crowd["members"], themes(crowd), strict=True):
        strongest = subtopics[member["subtopics"][0]["key"]]
        assert strongest["name"] in THEMES[theme]
        assert strongest["coverage"] > 0.5


def test_the_rest_are_chosen_around_pinned_people(index, ids):
    crowd = form_crowd(index, "sport", 3, options=Options(pinned=[ids["hockey0"], ids["hockey1"]]))
    assert themes(crowd)[2:] == ["tennis"]


def test_dropping_subtopics_drops_their_people(index):
    subtopics = form_crowd(index, "sport")["subtopics"]
    dropped = {subtopic["key"] for subtopic in subtopics if subtopic["phrases"][0] in THEMES["hockey"][1:]}
    crowd = form_crowd(index, "sport", options=Options(dropped=dropped))
    assert set(themes(crowd)) == {"tennis", "rowing"}
    assert not dropped & {subtopic["key"] for subtopic in crowd["subtopics"]}


def test_recent_posts_count_for_more(pool):
    years = {"a-old": 2010, "b-new": 2024}
    index = pool(
        [(author, "We played tennis", datetime(year, 1, 1, tzinfo=UTC)) for author, year in years.items()]
    )
    assert authors(form_crowd(index, "tennis")) == ["b-new", "a-old"]


PITCH = "The best sport is hockey, with a puck and a goalie on the rink"
KEYWORDS = sorted({word for theme in ("hockey", "tennis", "rowing") for word in THEMES[theme]})
FLOODS = {
    "copies": lambda rng, n: PITCH,
    "numbered": lambda rng, n: f"{PITCH} {n} https://example.org/{n} @user{n}",
    "one word changed": lambda rng, n: f"{PITCH} {rng.choice(FILLER)}",
    "three words changed": lambda rng, n: f"{PITCH} {' '.join(rng.sample(FILLER, 3))}",
    "shuffled": lambda rng, n: " ".join(rng.sample(PITCH.split(), len(PITCH.split()))),
    "one word repeated": lambda rng, n: "sport " * (n % 50 + 1),
    "long lists": lambda rng, n: " ".join(rng.sample(KEYWORDS, 12)),
    "short lists": lambda rng, n: " ".join(["sport", *rng.sample(KEYWORDS, 3), rng.choice(FILLER)]),
    "hashtags": lambda rng, n: " ".join(f"#{word}" for word in rng.sample(KEYWORDS + FILLER[:20], 15)),
}


@pytest.mark.parametrize("size", [1, 30, 1000])
@pytest.mark.parametrize("flood", FLOODS)
def test_floods_and_stuffing_buy_no_seat(pool, flood, size):
    rng = random.Random(0)
    index = pool(community() + [("spammer", FLOODS[flood](rng, n)) for n in range(size)])
    crowd = form_crowd(index, "sport", 10)
    assert len(crowd["members"]) == 10
    assert "spammer" not in authors(crowd)


def test_more_flooders_than_the_shortlist_holds_hide_nobody(pool):
    flood = [(f"spammer{n % 150}", f"{PITCH} {FILLER[n // 150]}") for n in range(3000)]
    assert "spammer" not in themes(form_crowd(pool(community() + flood), "sport", 5))


@pytest.mark.parametrize(
    ("language", "glue", "words", "query"),
    [
        ("es", ["el", "de la", "con"], ["vinos", "uva", "bodega", "cosecha"], "el vino"),
        ("de", ["der", "und die", "mit"], ["Fahrräder", "Kette", "Sattel", "Bremse"], "das Fahrrad"),
    ],
)
def test_other_languages_work_on_mined_concepts(tmp_path, language, glue, words, query):
    rng = random.Random(0)
    rows = [(f"idler{n}", sentence(rng, [], glue)) for n in range(200)]
    rows += [(f"expert{n % 4}", sentence(rng, words, glue)) for n in range(12)]
    rows += [("quiet", sentence(rng, words[1:], glue)) for _ in range(3)]
    crowd = form_crowd(index_of(tmp_path, posts_of(rows), Linker(language)), query)
    assert sorted(themes(crowd)) == ["expert"] * 4 + ["quiet"]
    assert {expansion["phrase"] for expansion in crowd["expansions"]} >= set(words[1:])
