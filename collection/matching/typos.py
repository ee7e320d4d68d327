"""Recognising plurals, typos and phonetic misspellings."""

import math

from rapidfuzz.distance import OSA, Prefix

from collection.matching.parsing import Title

# The fewest letters that a name needs before each difference is more likely a typo than another name.
LETTERS_FOR_LIKELY_TYPO = 3
LETTERS_FOR_ONE_EDIT = 5
LETTERS_FOR_TWO_EDITS = 8
LETTERS_PER_PHONETIC_EDIT = 2.3
MOST_EDITS = 4
# Words that both names have, such as "University of", add at most this much to their length.
MOST_SHARED_LETTERS = 4

_PLURAL_ENDINGS = (("s", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"))
_KEYBOARD_POSITIONS = {
    key: (row, column + row / 2)
    for row, keys in enumerate(["qwertyuiop", "asdfghjkl", "zxcvbnm"])
    for column, key in enumerate(keys)
}


def is_plural(singular: str, plural: str) -> bool:
    if len(singular) < 3 or not singular[-1].isalpha():
        return False
    if plural == singular + "es":
        return singular.endswith(("s", "x", "z", "ch", "sh", "o"))
    return not plural.endswith("ss") and any(
        plural.endswith(ending) and plural.removesuffix(ending) + stem == singular
        for ending, stem in _PLURAL_ENDINGS
    )


def spelling_distance(one: Title, other: Title) -> float | None:
    """Return the share of letters and sounds that differ, or None if that is too much for a misspelling."""
    edits = OSA.distance(one.text, other.text)
    if one.numbers != other.numbers or edits > MOST_EDITS:
        return None
    if not edits:
        return 0
    ours, theirs = one.text.removesuffix("s"), other.text.removesuffix("s")
    edits = max(min(edits, OSA.distance(ours, theirs)), 1)
    phonetic_edits = OSA.distance(one.phonetic.removesuffix("s"), other.phonetic.removesuffix("s"))
    shared = sum(map(len, set(one.words) & set(other.words)))
    letters = max(max(len(one.text), len(other.text)) - max(shared - MOST_SHARED_LETTERS, 0), 1)
    if not phonetic_edits:
        possible = letters >= LETTERS_PER_PHONETIC_EDIT * edits
    elif edits == 1:
        needed = LETTERS_FOR_LIKELY_TYPO if _is_likely_typo(ours, theirs) else LETTERS_FOR_ONE_EDIT
        possible = letters >= needed
    else:
        # People seldom get the first sound wrong, whereas many names differ in little else.
        same_start = one.phonetic[:1] == other.phonetic[:1]
        possible = edits == 2 and phonetic_edits == 1 and same_start and letters >= LETTERS_FOR_TWO_EDITS
    return (edits + phonetic_edits) / 2 / letters if possible else None


def _is_likely_typo(ours: str, theirs: str) -> bool:
    """Whether the one edit between the texts drops, adds or swaps a letter, or hits a neighbouring key."""
    if len(ours) != len(theirs) or sorted(ours) == sorted(theirs):
        return True
    at = Prefix.similarity(ours, theirs)
    places = [_KEYBOARD_POSITIONS[text[at]] for text in (ours, theirs) if text[at] in _KEYBOARD_POSITIONS]
    return len(places) == 2 and math.dist(*places) < 1.2
