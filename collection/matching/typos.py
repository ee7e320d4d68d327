"""Plurals, slips of the fingers and spelling by ear."""

import math

from rapidfuzz.distance import OSA, Prefix

from collection.matching.parsing import Title

# The fewest letters that a name needs before each difference is more likely a slip than another name.
FOR_A_LIKELY_SLIP = 3
FOR_ANY_ONE_EDIT = 5
FOR_TWO_EDITS = 8
FOR_EACH_EDIT_BY_EAR = 2.3
MOST_EDITS = 4
SHARED_LETTERS = 4  # At most this many count from equal words: "University of" says little.

_PLURAL_ENDINGS = (("s", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"))
_KEY_PLACES = {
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
    """The share of letters and sounds that differ, a final s aside, if one could be a slip for the other."""
    edits = OSA.distance(one.text, other.text)
    if one.numbers != other.numbers or edits > MOST_EDITS:
        return None
    if not edits:
        return 0
    ours, theirs = one.text.removesuffix("s"), other.text.removesuffix("s")
    edits = max(min(edits, OSA.distance(ours, theirs)), 1)
    sounds = OSA.distance(one.sound.removesuffix("s"), other.sound.removesuffix("s"))
    shared = sum(map(len, set(one.words) & set(other.words)))
    letters = max(max(len(one.text), len(other.text)) - max(shared - SHARED_LETTERS, 0), 1)
    if not sounds:
        possible = letters >= FOR_EACH_EDIT_BY_EAR * edits
    elif edits == 1:
        possible = letters >= (FOR_A_LIKELY_SLIP if _is_likely_slip(ours, theirs) else FOR_ANY_ONE_EDIT)
    else:
        # People seldom get the first sound wrong, whereas many names differ in little else.
        possible = (
            edits == 2 and sounds == 1 and one.sound[:1] == other.sound[:1] and letters >= FOR_TWO_EDITS
        )
    return (edits + sounds) / 2 / letters if possible else None


def _is_likely_slip(ours: str, theirs: str) -> bool:
    """Of texts one edit apart: a letter dropped, added, swapped with the next, or typed by the next key."""
    if len(ours) != len(theirs) or sorted(ours) == sorted(theirs):
        return True
    at = Prefix.similarity(ours, theirs)
    places = [_KEY_PLACES[text[at]] for text in (ours, theirs) if text[at] in _KEY_PLACES]
    return len(places) == 2 and math.dist(*places) < 1.2
