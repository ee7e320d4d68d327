"""How alike two names are, by rules that hold for any kind of thing."""

import re
from os.path import commonprefix
from typing import NamedTuple

from rapidfuzz.distance import OSA

from collection.matching.names import Name, Title
from collection.matching.spelling import ARTICLES

# The shortest word in which each slip is far likelier than another name: Iran and Iraq, Gambia and Zambia,
# nitrate and nitrite are each one letter apart.
SAFE_SWAP_OR_DOUBLE = 7
SAFE_OMISSION = 8
SAFE_WRONG_LETTER = 9
SAFE_PLURAL_OF_PROPER_NAME = 12  # Alien and Aliens are two films.

DOUBTFUL_DISTANCE = 0.2  # The share of a name's letters and sounds that may differ.
MOST_EDITS = 4

_PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"))
_YEAR = re.compile("(19|20)[0-9][0-9]")
_SYLLABIC = re.compile("[\u2e80-\ud7ff\U00020000-\U0003ffff]")  # Han, kana and Hangul.


class Likeness(NamedTuple):
    safe: bool
    """Whether the names alone justify a merge."""
    distance: float
    """For ranking candidates: 0 for the same name spelled another way."""
    reason: str


def likeness(one: Name, other: Name) -> Likeness | None:
    """None when they are plainly different names."""
    if one.key == other.key:
        return Likeness(True, 0, "The names are the same")
    years_apart = abs(one.year - other.year) if one.year and other.year else None
    if years_apart is not None and years_apart > 1:
        return None
    found = _with_asides(one, other) if one.asides or other.asides else _titles(one, other)
    if found and years_apart == 1:  # Sources often disagree by a year.
        return Likeness(False, found.distance + 0.1, "The names are alike, and their years are one apart")
    return found


def _with_asides(one: Name, other: Name) -> Likeness | None:
    if len(one.asides) < len(other.asides):
        one, other = other, one
    if other.asides and not any(
        _spelling_distance(ours, theirs) <= DOUBTFUL_DISTANCE
        for ours in one.asides
        for theirs in (other.title, *other.asides)
    ):
        # Mercury (planet) and Mercury (element) were told apart on purpose, or are notes of two kinds.
        numbered = any(aside.numbers for aside in (*one.asides, *other.asides))
        if numbered or one.title.text != other.title.text:
            return None
        return Likeness(False, 0.2, "The names differ only in what stands in brackets")
    if other.title.text in {title.text for title in (one.title, *one.asides)}:
        # Without a year to confirm it, this could be Paris (Texas) and Paris.
        confirmed = one.year is not None and one.year == other.year and not other.asides
        same_numbers = all(aside.numbers in ((), other.title.numbers) for aside in one.asides)
        return Likeness(confirmed and same_numbers, 0.03, "One name has more in brackets")
    found = _titles(one, other)
    if found:
        return found._replace(safe=False)
    distance = min(_spelling_distance(aside, other.title) for aside in one.asides)
    if distance <= DOUBTFUL_DISTANCE:
        return Likeness(False, distance, "One name is like what the other has in brackets")
    return None


def _titles(one: Name, other: Name) -> Likeness | None:
    if len(one.title.text) > len(other.title.text):
        one, other = other, one
    short, long = one.title, other.title
    if short.text == long.text:
        # Mega Man X is not Mega Man 10.
        safe = one.numeral_letters == other.numeral_letters
        return Likeness(safe, 0.01, "The names differ only in an article, a year or how a number is written")
    if short.numbers != long.numbers:
        if long.words[:-1] == short.words and (long.words[-1] == "1" or _YEAR.fullmatch(long.words[-1])):
            return Likeness(False, 0.2, f"One name adds “{long.words[-1]}”")
        return None
    if _is_lettered(short, long):
        return None
    if _is_plural(short.text, long.text):
        safe = one.lower_case or other.lower_case or len(short.text) >= SAFE_PLURAL_OF_PROPER_NAME
        return Likeness(safe, 0.02, "One name is the plural of the other")
    distance = _spelling_distance(short, long)
    if distance <= DOUBTFUL_DISTANCE:
        return Likeness(_is_safe_slip(short, long), distance, "The names are spelled almost alike")
    if sorted(short.words) == sorted(long.words):
        return Likeness(False, 0.1, "The names have the same words in another order")
    same_year = one.year is not None and one.year == other.year
    if (other.heading and other.heading.text == short.text) or _is_shortened(short, long, same_year):
        return Likeness(False, 0.4 - len(short.text) / len(long.text) / 5, "One name is part of the other")
    return None


def _spelling_distance(one: Title, other: Title) -> float:
    edits = OSA.distance(one.text, other.text)
    if one.numbers != other.numbers or edits > MOST_EDITS:
        return 1
    length = max(len(one.text), len(other.text), 1)
    return (edits + OSA.distance(one.sound, other.sound)) / 2 / length


def _is_lettered(one: Title, other: Title) -> bool:
    """Vitamin A and Vitamin C are numbered by letter."""
    if not len(one.words) == len(other.words) > 1:
        return False
    differing = [pair for pair in zip(one.words, other.words, strict=True) if pair[0] != pair[1]]
    return all(len(ours) == len(theirs) == 1 for ours, theirs in differing)


def _is_plural(singular: str, plural: str) -> bool:
    if len(singular) < 3 or not singular[-1].isalpha():
        return False
    if plural == singular + "es":
        return singular.endswith(("s", "x", "z", "ch", "sh", "o"))
    return not plural.endswith("ss") and any(
        plural.endswith(ending) and plural.removesuffix(ending) + stem == singular
        for ending, stem in _PLURAL_ENDINGS
    )


def _is_safe_slip(short: Title, long: Title) -> bool:
    """One slip of the fingers inside a long word. At either end it often makes a name: Daniel, Daniela."""
    if len(short.words) != len(long.words) or OSA.distance(short.text, long.text) != 1:
        return False
    ours, theirs = next(pair for pair in zip(short.words, long.words, strict=True) if pair[0] != pair[1])
    if ours[0] != theirs[0] or ours[-1] != theirs[-1] or _SYLLABIC.search(theirs) or not theirs.isalpha():
        return False
    if len(ours) == len(theirs):
        return len(theirs) >= (SAFE_SWAP_OR_DOUBLE if sorted(ours) == sorted(theirs) else SAFE_WRONG_LETTER)
    at = len(commonprefix([ours, theirs]))
    return len(theirs) >= (SAFE_SWAP_OR_DOUBLE if theirs[at] == theirs[at - 1] else SAFE_OMISSION)


def _is_shortened(short: Title, long: Title, same_year: bool) -> bool:
    """Whether `short` is `long` with words left out or its last word cut, and enough remains to notice."""
    if not short.words:
        return False
    remaining = iter(long.words)
    *first, last = short.words
    if not all(word in remaining for word in first):
        return False
    if not any(word == last or (first and len(last) > 2 and word.startswith(last)) for word in remaining):
        return False
    return same_year or len(short.words) > 1 or (len(long.words) == 2 and long.words[0] in ARTICLES)
