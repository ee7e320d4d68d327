"""How alike two names are, by rules that hold for any kind of thing."""

import re
from typing import NamedTuple

from collection.matching.abbreviations import is_abbreviation, is_acronym, is_shortened
from collection.matching.parsing import Name, Title
from collection.matching.typos import is_plural, spelling_distance

_YEAR = re.compile("(19|20)[0-9][0-9]")


class Likeness(NamedTuple):
    distance: float
    """For ranking candidates: 0 for the same name spelled another way."""
    reason: str


def likeness(one: Name, other: Name) -> Likeness | None:
    """None when they are plainly different names."""
    if one.key == other.key:
        return Likeness(0, "The names differ only in accents, capitals, signs or “the”")
    if one.romanised == other.romanised:
        return Likeness(0.01, "The names read the same in Latin letters")
    years_apart = abs(one.year - other.year) if one.year and other.year else None
    if years_apart is not None and years_apart > 1:
        return None
    found = _with_asides(one, other) if one.asides or other.asides else _titles(one, other)
    if not found and _all_words(one) == _all_words(other) and one.title.numbers == other.title.numbers:
        found = Likeness(0.1, "The names have the same words in another order")
    if found and years_apart == 1:  # Sources often disagree by a year.
        return Likeness(found.distance + 0.1, "The names are alike, and their years are one apart")
    return found


def _all_words(name: Name) -> list[str]:
    return sorted(word for title in (name.title, *name.asides) for word in title.words)


def _with_asides(one: Name, other: Name) -> Likeness | None:
    if len(one.asides) < len(other.asides):
        one, other = other, one
    if other.asides and not any(
        spelling_distance(ours, theirs) is not None
        for ours in one.asides
        for theirs in (other.title, *other.asides)
    ):
        # Mercury (planet) and Mercury (element) were told apart on purpose, or are notes of two kinds.
        numbered = any(aside.numbers for aside in (*one.asides, *other.asides))
        if numbered or one.title.text != other.title.text:
            return None
        return Likeness(0.2, "The names differ only in what stands in brackets")
    if other.title.text in {title.text for title in (one.title, *one.asides)}:
        return Likeness(0.03, "One name has more in brackets")
    found = _titles(one, other)
    if found:
        return found
    for aside in one.asides:
        if (distance := spelling_distance(aside, other.title)) is not None:
            return Likeness(distance, "One name is like what the other has in brackets")
    return None


def _titles(one: Name, other: Name) -> Likeness | None:
    if len(one.title.text) > len(other.title.text):
        one, other = other, one
    short, long = one.title, other.title
    if short.text == long.text:
        return Likeness(0.01, "The names differ only in an article, a year or how a number is written")
    if short.numbers != long.numbers:
        if long.words[:-1] == short.words and (long.words[-1] == "1" or _YEAR.fullmatch(long.words[-1])):
            return Likeness(0.2, f"One name adds “{long.words[-1]}”")
        return None
    if _is_lettered(short, long):
        return None
    if is_plural(short.text, long.text):
        return Likeness(0.02, "One name is the plural of the other")
    if is_abbreviation(one, other):
        return Likeness(0.05, "One name abbreviates the other")
    if (distance := spelling_distance(short, long)) is not None:
        return Likeness(distance, "The names are spelled almost alike")
    if is_acronym(one, other):
        return Likeness(0.3, "One name is the initials of the other")
    if (other.heading and other.heading.text == short.text) or is_shortened(one, other):
        return Likeness(0.4 - len(short.text) / len(long.text) / 5, "One name is part of the other")
    return None


def _is_lettered(one: Title, other: Title) -> bool:
    """Vitamin A and Vitamin C are numbered by letter."""
    if not len(one.words) == len(other.words) > 1:
        return False
    differing = [pair for pair in zip(one.words, other.words, strict=True) if pair[0] != pair[1]]
    return all(len(ours) == len(theirs) == 1 for ours, theirs in differing)
