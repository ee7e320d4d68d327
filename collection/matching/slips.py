"""Plurals, slips of the fingers and spelling by ear."""

from rapidfuzz.distance import OSA, Prefix

from collection.matching.names import Title

DOUBTFUL_DISTANCE = 0.2
MOST_EDITS = 4
LIKELY_SLIP = 0.75  # What one counts for, in edits.
SHARED_LETTERS = 4  # At most this many count from equal words: "University of" says little.

_PLURAL_ENDINGS = (("s", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"))
_KEYBOARD_ROWS = "qwertyuiop asdfghjkl zxcvbnm"


def is_plural(singular: str, plural: str) -> bool:
    if len(singular) < 3 or not singular[-1].isalpha():
        return False
    if plural == singular + "es":
        return singular.endswith(("s", "x", "z", "ch", "sh", "o"))
    return not plural.endswith("ss") and any(
        plural.endswith(ending) and plural.removesuffix(ending) + stem == singular
        for ending, stem in _PLURAL_ENDINGS
    )


def spelling_distance(one: Title, other: Title) -> float:
    """The share of letters and sounds that differ, a final s aside; 1 for titles that are far apart."""
    if one.numbers != other.numbers or OSA.distance(one.text, other.text) > MOST_EDITS:
        return 1
    ours, theirs = one.text.removesuffix("s"), other.text.removesuffix("s")
    edits = max(min(OSA.distance(ours, theirs), OSA.distance(one.text, other.text)), 1)
    cost = (edits + OSA.distance(one.sound.removesuffix("s"), other.sound.removesuffix("s"))) / 2
    if edits == 1 and _is_likely_slip(ours, theirs):
        cost = min(cost, LIKELY_SLIP)
    shared = sum(map(len, set(one.words) & set(other.words)))
    return cost / max(max(len(one.text), len(other.text)) - max(shared - SHARED_LETTERS, 0), 1)


def _is_likely_slip(ours: str, theirs: str) -> bool:
    """Of texts one edit apart: a letter dropped, added, swapped with the next, or typed by the next key."""
    if len(ours) != len(theirs) or sorted(ours) == sorted(theirs):
        return True
    at = Prefix.similarity(ours, theirs)
    return ours[at] + theirs[at] in _KEYBOARD_ROWS or theirs[at] + ours[at] in _KEYBOARD_ROWS
