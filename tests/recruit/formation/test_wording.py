"""How the wording of a topic and of the posts decides who is found. The posts are made up."""

import random

import pytest

from recruit.formation import form_crowd, profile
from recruit.graph import Concept, Graph
from recruit.linking import Linker, find_spans
from tests.recruit.formation.pools import FILLER, authors, community, index_of, posts_of, sentence

ROWS = [
    ("gopher", "I write Go for a living"),
    ("coder", "Programming is what I do all day"),
    ("admin", "IT budgets are tight this year"),
    ("medic", "The WHO has new advice"),
    ("voter", "Life in the US is dear"),
    ("reader", "Reading 1984 on the train"),
    ("chatter", "Go on, who told us it was going to rain? It did."),
    ("shouter", "WHO TOLD US IT WOULD GO"),
    ("vet", "Animals need space"),
    ("artist", "I spent the whole long weekend drawing frames for a short animation about my town"),
    ("dogged", "A big dog ate my data sheet"),
    ("tagger", "Our new cluster is finally running at the office #BigData"),
    ("tagger", "Slides from my talk on warehouses are up #BigData"),
    ("lower", "Streaming joins are harder than they look in practice #bigdata"),
    ("speller", "A course on big data starts in the autumn term"),
    ("brief", "The AI wrote my letter"),
    ("long", "Artificial intelligence is changing my job"),
]
CONCEPTS = [
    Concept("t:army", "Army Intelligence", {"AI": 0.6}),
    Concept("t:ai", "artificial intelligence", {"AI": 0.3}),
    Concept("t:hero", "Hero", {"Heron": 0.67}),
    Concept("t:heron", "heron", {"heron": 0.33}),
    Concept("t:enzyme", "adenosine deaminase", {"ADA": 1}),
]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return index_of(tmp_path_factory.mktemp("small"), posts_of(ROWS), Linker("en", [Graph.build(CONCEPTS)]))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Go", {"gopher"}),
        ("go", {"gopher"}),
        ("IT", {"admin"}),
        ("WHO", {"medic"}),
        ("US", {"voter"}),
        ("1984", {"reader"}),
        ("Go programming", {"gopher", "coder"}),
        ("AI", {"brief", "long"}),
        ("artificial intelligence", {"brief", "long"}),
    ],
)
def test_short_names_numbers_and_acronyms_are_found_and_marked(small, query, expected):
    crowd = form_crowd(small, query)
    assert set(authors(crowd)) == expected
    for member in crowd["members"]:
        [post] = member["posts"]
        assert find_spans(small.linker, ROWS[post["id"] - 1][1], post["phrases"])


@pytest.mark.parametrize(
    ("language", "query", "text"),
    [("de", "Recht", "Das Recht auf Bildung"), ("es", "Estado", "La reforma del Estado avanza")],
)
def test_nouns_among_the_stop_words_of_other_languages(tmp_path, language, query, text):
    index = index_of(tmp_path, posts_of([("noun", text), ("other", text.lower())]), Linker(language))
    assert authors(form_crowd(index, query)) == ["noun"]


def test_ignored_words_are_named(small):
    assert form_crowd(small, "The 12 uses of Go")["ignored"] == ["The", "12", "of"]


def test_a_shared_stem_does_not_join_words_that_mean_different_things(small):
    assert authors(form_crowd(small, "animation")) == ["artist"]
    assert authors(form_crowd(small, "animal")) == ["vet"]


@pytest.mark.parametrize("query", ["big data", "#bigdata", "#BigData"])
def test_a_phrase_or_its_hashtag_beats_its_scattered_words(small, query):
    *first, last = authors(form_crowd(small, query))
    assert (set(first), last) == ({"tagger", "lower", "speller"}, "dogged")


def test_stop_words_do_not_disguise_stuffing(pool):
    rng = random.Random(0)
    birds = FILLER[:16]
    rows = [("stuffer", " and the ".join(rng.sample(birds, 5)) + " of birds") for _ in range(30)]
    rows += [(f"birder{n % 4}", sentence(rng, ["birds", *rng.sample(birds, 2)])) for n in range(16)]
    assert "stuffer" not in authors(form_crowd(pool(community() + rows), "birds", 4))


def test_a_profile_shows_a_sense_only_if_the_posts_support_it(tmp_path, small):
    rows = [("ada", "Ada saw a heron"), ("ada", "The heron ignored Ada"), *ROWS]
    concepts = profile(index_of(tmp_path, posts_of(rows), small.linker), 1)["concepts"]
    assert {each["name"]: each["key"][:6] for each in concepts} == {"heron": "phrase", "Ada": "phrase"}


@pytest.mark.parametrize(("word", "other"), [("interpretation", "interpreter"), ("generation", "generator")])
def test_the_sense_of_another_word_with_the_same_stem_is_never_shown(tmp_path, word, other):
    linker = Linker("en", [Graph.build([Concept("t:it", other, gloss="a program in physics")])])
    rows = [("dean", f"The {word} of physics in hall {n}") for n in range(4)] + community()
    index = index_of(tmp_path, posts_of(rows), linker)
    assert {each["name"]: each["gloss"] for each in profile(index, 1)["concepts"]}[word] == ""
    assert form_crowd(index, word)["phrases"][0]["sense"] is None
