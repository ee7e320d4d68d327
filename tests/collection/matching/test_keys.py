import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collection.matching import (
    BLOCK_LIMIT,
    BLOCKING_KEY_LENGTH,
    KEY_LENGTH,
    Action,
    Candidate,
    blocking_keys,
    decide,
    keys_with_room,
    name_key,
    shortlist,
)


@pytest.mark.parametrize(
    "names",
    [
        ("Amélie", "AMELIE", " ame\u0301lie ", "Ame\u00adlie", "Ａｍｅｌｉｅ"),
        ("Spider-Man", "spider man", "Spiderman™", "Spider–Man!"),
        ("The Birds", "Birds, The", "birds the", "birds"),
        ("Misérables, Les (1998)", "Les Miserables 1998"),
        ("Tom & Jerry's", "tom and jerry’s"),
        ("10,000 BC", "10000 B.C."),
        ("Łódź Straße", "lodz strasse"),
        ("Ёлки", "елки"),
        ("Οδυσσεύς", "ΟΔΥΣΣΕΥΣ"),
        ("مُحَمَّد ٢", "محمد 2"),
        ("ｺﾞｼﾞﾗ", "ゴジラ"),
        ("İstanbul", "ISTANBUL", "ıstanbul"),
        ("8½", "8 1/2"),
        ("Mambo #5", "Mambo 5"),
        ("❤️", "❤"),
        ("!!!", "! ! !"),
    ],
)
def test_spellings_of_one_name_share_a_key(names):
    assert len({name_key(name) for name in names}) == 1


def test_different_names_keep_their_own_keys():
    names = [
        "C",
        "C++",
        "C#",
        "!!!",
        "???",
        "&",
        "+",
        "÷",
        "🐱",
        "🐶",
        "'",
        "™",
        "The",
        "The The 2",
        "1.5",
        "15",
    ]
    names += ["カラス", "ガラス", "काम", "कम", "мой", "мои", "Die Hard", "Hard", "Vitamin A", "Vitamin"]
    names += ["AB", "AB-", "AB+", "40", "-40"]
    keys = {name_key(name) for name in names}
    assert len(keys) == len(names)
    assert "" not in keys


def test_an_invisible_name_has_an_empty_key():
    assert name_key(" \u200b\t") == ""


@settings(derandomize=True, max_examples=300, deadline=None)
@given(*[st.text(max_size=300) | st.text("ai 1(),:&the's", max_size=12)] * 2)
def test_any_text_gets_short_keys_and_a_decision(name, other):
    assert len(name_key(name)) <= KEY_LENGTH
    assert 1 <= len(blocking_keys(name)) <= 28
    assert {len(key) for key in blocking_keys(name)} == {BLOCKING_KEY_LENGTH}
    decision = decide(name, None, {}, [Candidate(1, other), Candidate(2, name)])
    assert decision.action == Action.MERGE


def test_blocks_stay_bounded_and_names_findable_when_all_share_a_word():
    rng = random.Random(0)
    towns = ["".join(rng.choices(string.ascii_lowercase, k=8)) for _ in range(1000)]
    blocks = {}

    def rows(name):
        return [(key, entity) for key in blocking_keys(name) for entity in blocks.get(key, [])]

    for entity, town in enumerate(towns):
        name = f"University of {town}"
        for key in keys_with_room(blocking_keys(name), rows(name)):
            blocks.setdefault(key, []).append(entity)

    assert max(map(len, blocks.values())) == BLOCK_LIMIT
    for entity, town in list(enumerate(towns))[-50:]:
        assert entity in shortlist(rows(f"Univrsity of {town}"))
        assert entity in shortlist(rows(f"University of {town[:3]}{town[4:]}"))
