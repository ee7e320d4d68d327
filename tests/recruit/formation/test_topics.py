"""Paragraphs, operators, completeness, word forms and scores. The posts are made up."""

import random

import pytest

from muster.errors import MusterError
from recruit.formation import METHODS, Options, form_crowd
from recruit.formation.targets import Wanted, form_for_target
from recruit.formation.wise import constants
from recruit.linking import find_spans
from tests.recruit.formation.pools import FILLER, authors, community, sentence, themes

ABSTRACT = (
    'We study how a "regatta" crew keeps its rhythm -slowly at first OR faster- when the coxswain calls each '
    "stroke, comparing oar angles in a scull across rivers, seasons, ages, budgets and training plans."
)


def people(rng, **words):
    return [(author, sentence(rng, each)) for author, posts in words.items() for each in posts]


def test_a_paragraph_is_a_topic_and_its_punctuation_is_plain_text(index):
    crowd = form_crowd(index, ABSTRACT, 4)
    assert themes(crowd) == ["rowing"] * 4
    marked = {phrase for member in crowd["members"] for post in member["posts"] for phrase in post["phrases"]}
    assert {"regatta", "coxswain", "oar"} <= marked
    assert (crowd["ignored"], crowd["shortfall"]) == ([], None)
    assert form_crowd(index, ABSTRACT, 100)["shortfall"].startswith("Nobody else")


def test_a_minus_at_the_end_of_a_paragraph_counts(index, posts):
    members = form_crowd(index, f"{ABSTRACT} -oar", 4)["members"]
    shown = [posts[post["id"] - 1].text for member in members for post in member["posts"]]
    assert shown
    assert not any(" oar" in text for text in shown)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("summaries -dialogue", {"news"}),
        ('summaries -"spoken dialogue"', {"news", "chat"}),
        ('"spoken dialogue"', {"speech"}),
        ("“spoken dialogue” summaries", {"speech"}),
        ('"spoken dialogue" OR newspapers', {"speech", "news"}),
        ("newspapers OR dialogue -spoken", {"news", "chat"}),
        ("summaries AND dialogue", {"speech", "chat"}),
        ("dialogue-summaries", {"speech", "chat"}),
    ],
)
def test_quotes_minus_and_or(pool, query, expected):
    rows = [
        ("speech", "We write summaries of spoken dialogue"),
        ("chat", "A dialogue that is typed needs summaries too"),
        ("news", "Summaries of newspapers are hard"),
    ]
    assert set(authors(form_crowd(pool(community() + rows), query, len(expected)))) == expected


@pytest.mark.parametrize(
    "query",
    [
        "summaries -dialogue",
        "summaries \N{EN DASH}dialogue",
        "summaries,-speech,-dialogue",
        "summaries NOT dialogue",
        'summaries -"spoken dialogue',
        "summaries -2020",
        "summaries (-3D)",
    ],
)
def test_a_minus_leaves_nobody_whose_only_posts_have_the_word(pool, query):
    index = pool([("chat", "Summaries of a 3D spoken dialogue in 2020"), ("news", "Summaries of the news")])
    for method in METHODS:
        assert authors(form_crowd(index, query, method=method)) == ["news"]
    assert authors(form_for_target(index, query, [Wanted("summaries")], 2)) == ["news"]


def test_a_minus_holds_beside_example_people(pool):
    rows = [(author, "The regatta was won with a new oar") for author in ("example", "example", "example")]
    rows += [("rower", "An oar broke at the regatta"), ("sailor", "No oar is allowed at a yacht regatta")]
    index, options = pool(rows + community()[:500]), Options(examples=[1])
    assert set(authors(form_crowd(index, "", options=options))) == {"rower", "sailor"}
    assert authors(form_crowd(index, "-yacht", options=options)) == ["rower"]


@pytest.mark.parametrize("query", ['"hockey"OR"dog"', "hockey,OR  dog", "(hockey OR dog) -tennis"])
def test_or_needs_no_spaces_beside_punctuation(index, query):
    crowd = form_crowd(index, query, 2)
    assert (set(themes(crowd)), len(crowd["subtopics"])) == ({"hockey", "walker"}, 2)


@pytest.mark.parametrize(
    "query", ["(hockey OR tennis) rink", "(oar OR puck -rink) sport", "sport -(hockey tennis)"]
)
def test_brackets_that_would_be_misread_are_refused(index, query):
    with pytest.raises(MusterError, match="as in"):
        form_crowd(index, query)


def test_alternatives_share_the_seats_however_much_the_pool_says_of_each(index):
    crowd = form_crowd(index, "hockey OR dog OR kubernetes", 3)
    assert set(themes(crowd)) == {"hockey", "walker", "cloud"}
    assert [each["name"] for each in crowd["subtopics"]] == ["hockey", "dog", "kubernetes"]


@pytest.mark.parametrize("query", ["-hockey", "OR", " OR ".join(FILLER[:21])])
def test_operators_without_a_topic_are_refused(index, query):
    with pytest.raises(MusterError) as error:
        form_crowd(index, query)
    assert error.value.field == "query"


def test_one_post_with_all_of_a_topic_beats_many_with_a_part(pool):
    rng = random.Random(0)
    rows = people(
        rng,
        whole=[["Sanskrit", "morphology"]],
        poet=[["Sanskrit"]] * 30,
        linguist=[["morphology"]] * 60,
    )
    assert authors(form_crowd(pool(community() + rows), "Sanskrit morphology"))[0] == "whole"


@pytest.mark.parametrize(
    ("query", "same", "other"),
    [
        ("interpretability", "interpretable", "interpreter"),
        ("interpreters", "interpreter", "interpretability"),
        ("transformers", "Transformer", "transformation"),
        ("university", "universities", "universe"),
        ("morphology", "morphological", "morphine"),
    ],
)
def test_a_word_finds_and_marks_only_its_own_forms(pool, query, same, other):
    index = pool([("same", f"All about the {same}"), ("other", f"All about the {other}")])
    assert authors(form_crowd(index, query)) == ["same"]
    assert find_spans(index.linker, f"{same} and {other}", [query], constants.SAME_MEANING) == [
        (0, len(same))
    ]


def test_meaning_finds_a_synonym_that_no_graph_knows(pool):
    assert authors(form_crowd(pool([*community(), ("medic", "I am a physician")]), "doctor")) == ["medic"]


def test_scores_are_on_one_scale_and_a_weak_crowd_says_so(index):
    strong, weak = (
        form_crowd(index, query, 4) for query in ("kubernetes", "kubernetes zeppelin cartography")
    )
    assert set(authors(strong)) == set(authors(weak))
    assert (strong["weak"], weak["weak"]) == (False, True)
    assert (
        max(each["score"] for each in weak["members"])
        < 0.5
        < min(each["score"] for each in strong["members"])
    )
    assert all(each["coverage"] < 0.5 for each in weak["subtopics"])


def test_a_score_does_not_depend_on_who_else_is_seated(index):
    few, many = (
        {each["author"]: each["score"] for each in form_crowd(index, "sport", k)["members"]} for k in (2, 12)
    )
    assert few.items() <= many.items()


def test_coverage_is_the_best_members_score_on_the_subtopic(index):
    crowd = form_crowd(index, "sport", 2)
    for subtopic in crowd["subtopics"]:
        held = [
            each
            for member in crowd["members"]
            for each in member["subtopics"]
            if each["key"] == subtopic["key"]
        ]
        assert subtopic["coverage"] == max((each["strength"] for each in held), default=0)
    assert min(subtopic["coverage"] for subtopic in crowd["subtopics"]) == 0


def test_authors_of_the_same_papers_do_not_fill_the_crowd(pool):
    rng = random.Random(0)
    papers = [sentence(rng, ["parsing"]) for _ in range(4)]
    rows = [(f"team{n}", paper) for n in range(6) for paper in papers]
    rows += people(rng, solo0=[["parsing"]] * 3, solo1=[["parsing"]] * 3)
    assert sorted(themes(form_crowd(pool(community() + rows), "parsing", 3))) == ["solo", "solo", "team"]


def test_coauthors_are_introduced_by_different_papers_if_those_are_as_good(pool):
    rng = random.Random(0)
    papers = [sentence(rng, ["chart parsing"]) for _ in range(2)] + [sentence(rng, ["chart"])]
    rows = [(f"team{n}", paper) for n in range(3) for paper in papers]
    members = form_crowd(pool(rows + community()), "chart parsing", 3)["members"]
    leads = [rows[member["posts"][0]["id"] - 1][1] for member in members]
    assert leads[0] != leads[1]
    assert set(leads) == set(papers[:2])


def test_and_is_not_searched_for(index):
    assert [each["text"] for each in form_crowd(index, "oar AND puck")["phrases"]] == ["oar", "puck"]


def test_a_crowd_is_weak_if_the_pool_has_only_one_of_two_words_however_often(pool):
    rng = random.Random(0)
    rows = [(f"linguist{n % 4}", sentence(rng, ["quantum"] * 3)) for n in range(12)]
    index = pool(community() + rows)
    assert not form_crowd(index, "quantum", 4)["weak"]
    assert form_crowd(index, "quantum chromodynamics", 4)["weak"]


def test_the_pieces_of_a_citation_are_not_added(pool):
    rng = random.Random(0)
    rows = [(f"author{n}", sentence(rng, ["parsing", "treebank", "Tang et al"])) for n in range(6)]
    added = {each["phrase"] for each in form_crowd(pool(community() + rows), "parsing")["expansions"]}
    assert "treebank" in added
    assert not added & {"Tang et", "et", "et al"}


def test_a_crowd_is_weak_if_the_pool_does_not_use_the_chosen_sense(index, pool):
    options, rng = Options(senses={"java": "t:java-coffee"}), random.Random(0)
    assert not form_crowd(index, "java", 2, options=options)["weak"]
    rows = [(f"sailor{n % 3}", sentence(rng, ["java", "voyage"])) for n in range(12)]
    rows += [("sailor0", "We drink water on the voyage to Java"), *community()[:500]]
    crowd = form_crowd(pool(rows), "java", 1, options=options)
    assert (authors(crowd), crowd["weak"]) == (["sailor0"], True)
