"""How alike two names are, by rules that hold for any kind of thing."""

import re
from typing import NamedTuple

from collection.matching.abbreviations import is_abbreviation, is_acronym, is_shortened
from collection.matching.grammar import base_form, without_article
from collection.matching.parsing import ParsedName, Title, parse
from collection.matching.typos import is_plural, spelling_distance

_YEAR = re.compile("(19|20)[0-9][0-9]")


class Similarity(NamedTuple):
    distance: float
    """Ranks the candidates. It is 0 for the same name spelled another way."""
    reason: str


INFLECTED = Similarity(0.02, "The names differ only in an article or a plural")


def similarity_in(language: str, one: str, other: str) -> Similarity | None:
    """As `similarity`, also allowing for the language's own articles and plurals."""
    found = similarity(parse(one), parse(other))
    base = base_form(one, language)
    if not base or (found and found.distance <= INFLECTED.distance):
        return found
    if base == base_form(other, language):
        return INFLECTED
    return found or similarity(parse(without_article(one, language)), parse(without_article(other, language)))


def similarity(one: ParsedName, other: ParsedName) -> Similarity | None:
    """Say how and how closely two names resemble each other, or return None if they are plainly different."""
    if one.key == other.key:
        return Similarity(0, "The names differ only in accents, capitals, signs or “the”")
    if one.romanised == other.romanised:
        return Similarity(0.01, "The names read the same in Latin letters")
    years_apart = abs(one.year - other.year) if one.year and other.year else None
    if years_apart is not None and years_apart > 1:
        return None
    compare = _compare_with_brackets if one.bracketed or other.bracketed else _compare_titles
    found = compare(one, other)
    if not found and _all_words(one) == _all_words(other) and one.title.numbers == other.title.numbers:
        found = Similarity(0.1, "The names have the same words in another order")
    if found and years_apart == 1:  # Sources often disagree by a year.
        return Similarity(found.distance + 0.1, "The names are alike, and their years are one apart")
    return found


def _all_words(name: ParsedName) -> list[str]:
    return sorted(word for title in (name.title, *name.bracketed) for word in title.words)


def _compare_with_brackets(one: ParsedName, other: ParsedName) -> Similarity | None:
    if len(one.bracketed) < len(other.bracketed):
        one, other = other, one
    if other.bracketed and not any(
        spelling_distance(ours, theirs) is not None
        for ours in one.bracketed
        for theirs in (other.title, *other.bracketed)
    ):
        # Unrelated brackets may tell two things apart (Mercury the planet and the element), or be mere notes.
        numbered = any(title.numbers for title in (*one.bracketed, *other.bracketed))
        if numbered or one.title.text != other.title.text:
            return None
        return Similarity(0.2, "The names differ only in what stands in brackets")
    if other.title.text in {title.text for title in (one.title, *one.bracketed)}:
        return Similarity(0.03, "One name has more in brackets")
    if found := _compare_titles(one, other):
        return found
    for title in one.bracketed:
        if (distance := spelling_distance(title, other.title)) is not None:
            return Similarity(distance, "One name is like what the other has in brackets")
    return None


def _compare_titles(one: ParsedName, other: ParsedName) -> Similarity | None:
    if len(one.title.text) > len(other.title.text):
        one, other = other, one
    short, long = one.title, other.title
    if short.text == long.text:
        return Similarity(0.01, "The names differ only in an article, a year or how a number is written")
    if short.numbers != long.numbers:
        if long.words[:-1] == short.words and (long.words[-1] == "1" or _YEAR.fullmatch(long.words[-1])):
            return Similarity(0.2, f"One name adds “{long.words[-1]}”")
        return None
    if _differ_only_in_lone_letters(short, long):
        return None
    if is_plural(short.text, long.text):
        return Similarity(0.02, "One name is the plural of the other")
    if is_abbreviation(one, other):
        return Similarity(0.05, "One name abbreviates the other")
    if (distance := spelling_distance(short, long)) is not None:
        return Similarity(distance, "The names are spelled almost alike")
    if is_acronym(one, other):
        return Similarity(0.3, "One name is the initials of the other")
    if (other.heading and other.heading.text == short.text) or is_shortened(one, other):
        return Similarity(0.4 - len(short.text) / len(long.text) / 5, "One name is part of the other")
    return None


def _differ_only_in_lone_letters(one: Title, other: Title) -> bool:
    """Whether letters serve as numbers in the titles, as in Vitamin A and Vitamin C."""
    if not len(one.words) == len(other.words) > 1:
        return False
    differing = [pair for pair in zip(one.words, other.words, strict=True) if pair[0] != pair[1]]
    return all(len(ours) == len(theirs) == 1 for ours, theirs in differing)
