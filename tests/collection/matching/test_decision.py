import pytest

from benchmarks.matching import EntityStore, distinct_figures, list_figures, pair_actions, towns
from collection.matching import Action, Candidate, decide, winning_value

MERGED = [
    ("Spider-Man", "spider  man"),
    ("New Castle", "NEWCASTLE"),
    ("The Birds", "Birds, The"),
    ("Misérables, Les (1998)", "Les Mise\u0301rables (1998)"),
    ("Tom & Jerry's", "tom and jerrys"),
    ("10,000 BC", "10000 B.C."),
    ("Face/Off", "Face Off™"),
    ("Mission: Impossible – Fallout", "“Mission Impossible: Fallout”"),
    ("Οδυσσευς", "ΟΔΥΣΣΕΥΣ"),
    ("İstanbul", "istanbul"),
    ("ｺﾞｼﾞﾗ", "ゴジラ"),
    ("NaCl", "nacl"),
    ("Vertigo", "V\u0435rtig\u043e"),
]
REVIEWED = [
    ("Mother!", "Mother"),
    ("We're", "Were"),
    ("CO", "Co"),
    ("U.S.", "Us"),
    ("CoCl2", "COCl2"),
    ("(-)-menthol", "menthol"),
    ("2'-deoxyadenosine", "2-deoxyadenosine"),
    ("3.5 mm", "3-5 mm"),
    (".NET", "Net"),
    ("año", "ano"),
    ("Buße", "Busse"),
    ("The Thing", "Thing"),
    ("St. Petersburg", "Saint Petersburg"),
    ("Sunset Blvd", "Sunset Boulevard"),
    ("Tyrannosaurus rex", "T. rex"),
    ("John F. Kennedy", "John Fitzgerald Kennedy"),
    ("Rock 'n' Roll Circus", "Rock and Roll Circus"),
    ("MIT", "Massachusetts Institute of Technology"),
    ("Forty-Second Street", "42nd Street"),
    ("Москва", "Moskva"),
    ("廣州", "广州"),
    ("hippo", "hippopotamus"),
    ("Harvard", "Harvard University"),
    ("beluga", "beluga whale"),
    ("tiger", "Tigers"),
    ("butterfly", "butterflies"),
    ("wolf", "wolves"),
    ("fox", "foxes"),
    ("The Godfather", "Godfahter"),
    ("alligator", "aligator"),
    ("Casablanca", "Casablanka"),
    ("A Beautiful Mind", "Beautiful Mind"),
    ("Rocky II", "Rocky 2"),
    ("Twelve Monkeys", "12 Monkeys"),
    ("The Sixth Sense", "6th Sense"),
    ("Vertigo (1958)", "Vertigo"),
    ("Ran (Chaos) (1985)", "Chaos (1985)"),
    ("Достоевский", "Достоевкий"),
    ("Alien", "Aliens"),
    ("Gambia", "Zambia"),
    ("Colombia", "Columbia"),
    ("Daniel Craig", "Daniela Craig"),
    ("sodium nitrate", "sodium nitrite"),
    ("elephant", "elefant"),
    ("Mega Man X", "Mega Man 10"),
    ("Rocky", "Rocky 1"),
    ("Titanic", "Titanic 1997"),
    ("Heathers (1988)", "Heathers (1989)"),
    ("Paris", "Paris (Texas)"),
    ("Mercury (planet)", "Mercury (element)"),
    ("Che (2008)", "Che (Part 2) (2008)"),
    ("Star Wars", "Star Wars: A New Hope"),
    ("Apple", "Apple Inc."),
    ("La Traviata", "Traviata"),
    ("Kurosawa, Akira", "Akira Kurosawa"),
    ("中华人民共和国国务院", "中华人民共合国国务院"),
]
APART = [
    ("Rocky", "Rocky II"),
    ("Rocky II", "Rocky III"),
    ("Toy Story 2", "Toy Story 3"),
    ("The Godfather", "The Godfather Part Two"),
    ("Kill Bill (Vol. 1)", "Kill Bill (Vol. 2)"),
    ("Henry the Fourth", "Henry the Fifth"),
    ("Dune (1984)", "Dune (2021)"),
    ("Hepatitis A", "Hepatitis B"),
    ("Mercury (planet)", "Venus (planet)"),
    ("University of Utah", "University of Iowa"),
    ("北京市第一中学", "北京市第二中学"),
    ("bear", "sun bear"),
    ("cat", "bat"),
    ("Chicago", "Chicago Heights"),
    ("Lambertville", "Albertville"),
    ("it", "Inside Toronto"),
    ("C", "C++"),
    ("!!!", "???"),
]


@pytest.mark.parametrize(
    ("one", "other", "action"),
    [
        (*pair, action)
        for action, pairs in {Action.MERGE: MERGED, Action.REVIEW: REVIEWED, Action.NEW: APART}.items()
        for pair in pairs
    ],
)
def test_pairs_in_either_order_with_and_without_blocking(one, other, action):
    for held, typed in ((one, other), (other, one)):
        assert decide(typed, None, {}, [Candidate(0, held)]).action == action
        assert EntityStore([held]).match(typed).action == action


def test_an_equal_name_with_another_value_is_reviewed():
    decision = decide("dune", "2020s", {}, [Candidate(7, "Dune", "1980s")])
    assert (decision.action, decision.entity) == (Action.REVIEW, 7)
    assert decision.reason == "The names are the same, but the values differ (“2020s” and “1980s”)."


@pytest.mark.parametrize(
    ("city", "action"),
    [("Lyon", Action.REVIEW), (" PARIS", Action.MERGE), ("", Action.MERGE), (None, Action.MERGE)],
)
def test_only_a_field_that_really_differs_prevents_a_merge(city, action):
    held = Candidate(1, "Chez Nous", "French", {"City": "Paris"})
    assert decide("Chez Nous", "French", {"City": city, "Street": "Rue Haute"}, [held]).action == action


def test_the_namesake_with_the_same_value_is_chosen():
    decision = decide("Dune", "2020s", {}, [Candidate(1, "Dune", "1980s"), Candidate(2, "Dune", "2020s")])
    assert (decision.action, decision.entity) == (Action.MERGE, 2)


def test_a_similar_name_with_another_value_is_new():
    assert decide("Zambia", "South", {}, [Candidate(1, "Gambia", "West")]).action == Action.NEW


def test_a_similar_name_with_another_field_is_still_reviewed():
    held = Candidate(1, "Arts Delicatessen", None, {"Street": "Main Street"})
    assert decide("Arts Deli", None, {"Street": "Main St"}, [held]).action == Action.REVIEW


def test_a_name_that_fits_two_entities_is_reviewed():
    decision = decide("Dune", None, {}, [Candidate(1, "Dune (1984)"), Candidate(2, "Dune (2021)")])
    assert (decision.action, decision.entity, list(decision.rivals)) == (Action.REVIEW, 1, [2])


def test_a_spelling_that_only_a_worker_vouches_for_merges_nothing():
    assert decide("Kinston", None, {}, [Candidate(1, "Kinston", certain=False)]).action == Action.REVIEW


def test_weight_decides_the_value_and_a_tie_keeps_the_first():
    assert winning_value([("a", 1), ("b", 0.6), ("b", 0.6)]) == "b"
    assert winning_value([("a", 0.3), ("b", 0.1), ("b", 0.2)]) == "a"


@pytest.mark.realdata
@pytest.mark.parametrize(("kind", "found", "queued"), [("films", 0.948, 0.02), ("animals", 0.78, 0.145)])
def test_variants_on_public_lists_are_found_and_few_canonical_names_are_queued(kind, found, queued):
    figures = list_figures(kind)
    assert figures["found"] >= found
    assert figures["canonical queued"] <= queued
    if kind == "films":
        assert figures["hard negatives merged"] == 0


@pytest.mark.realdata
@pytest.mark.parametrize(("country", "queued"), [("us", 0.14), ("gb", 0.105)])
def test_distinct_towns_are_not_merged_and_few_are_queued(country, queued):
    figures = distinct_figures(towns(country))
    assert figures["merged otherwise"] == 0
    assert figures["queued"] <= queued


@pytest.mark.realdata
def test_hard_pairs_are_never_merged_wrongly_and_seldom_missed():
    assert pair_actions("must_not_merge")[Action.MERGE] == 0
    assert pair_actions("must_find")[Action.NEW] <= 1
