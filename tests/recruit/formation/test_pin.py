import random

import pytest

from muster.errors import MusterError
from recruit.formation import Options, form_crowd
from recruit.formation.measures import coverage, entropy, overlap
from tests.recruit.formation.pools import authors

TYPES = ["hockey", "tennis", "rowing", "curling"]


def algorithm_1(words_by_author, k):
    """The paper's greedy search for "sport", where every word is a concept and a type holds only itself."""

    def utility(author, covered):
        words = words_by_author[author]
        share = sum(words.count(kind) for kind in TYPES) / len(words)
        return round(words.count("sport") * share * len(set(words) & set(TYPES) - covered), 9)

    crowd, covered = [], set()
    left = sorted(author for author, words in words_by_author.items() if "sport" in words)
    while left and len(crowd) < k:
        best = max(left, key=lambda author: utility(author, covered))
        if not utility(best, covered):
            best = max(left, key=lambda author: words_by_author[author].count("sport"))
        crowd.append(best)
        left.remove(best)
        covered |= set(words_by_author[best])
    return crowd


@pytest.mark.parametrize("seed", range(10))
def test_pin_and_pinopt_follow_algorithm_1(pool, seed):
    rng = random.Random(seed)
    words = {
        f"p{n:03}": rng.choices([*TYPES, "sport", "dog", "espresso"], k=rng.choice([1, 2, 4]))
        for n in range(300)
    }
    index = pool([(author, word) for author, row in words.items() for word in row])
    crowd = form_crowd(index, "sport", 8, "pin")
    assert authors(crowd) == algorithm_1(words, 8)
    assert form_crowd(index, "sport", 8, "pinopt") == {**crowd, "method": "pinopt"}


@pytest.fixture
def trio(pool):
    return pool([("a", "sport, sport, sport, hockey"), ("b", "sport, sport, hockey"), ("c", "sport, tennis")])


def test_pin_trades_similarity_for_types(trio):
    diverse, similar = (form_crowd(trio, "sport", 2, method) for method in ("pin", "pinsim"))
    assert (authors(diverse), authors(similar)) == (["a", "c"], ["a", "b"])
    assert (coverage(diverse), coverage(similar)) == (1, 0.5)
    assert (entropy(diverse), entropy(similar)) == (1, 0)
    assert overlap(diverse, similar) == 0.5


def test_a_dropped_type_is_not_covered(trio):
    assert authors(form_crowd(trio, "sport", 2, "pin", Options(dropped=["t:tennis"]))) == ["a", "b"]


def test_a_narrow_concept_takes_its_types_from_above_and_its_synonyms_from_the_graph(pool):
    crowd = form_crowd(pool([("a", "hockey"), ("b", "ice hockey")]), "ice hockey", 2, "pin")
    assert authors(crowd) == ["b", "a"]
    assert [subtopic["name"] for subtopic in crowd["subtopics"]] == ["sport"]


def test_kwm_counts_shared_words_once_each(pool):
    index = pool([("a", "oar oar oar"), ("b", "oar"), ("b", "clay"), ("c", "rink")])
    crowd = form_crowd(index, "clay oars", 3, "kwm")
    assert [(member["author"], member["score"]) for member in crowd["members"]] == [("b", 2), ("a", 1)]


def test_an_unknown_method_is_refused(trio):
    with pytest.raises(MusterError, match="pinopt"):
        form_crowd(trio, "sport", 2, "best")
