"""Abbreviations, initials and names with words left out."""

import re

from collection.matching.normalising import ARTICLES
from collection.matching.parsing import ParsedName, Title

SHORTEST_CLIPPING = 5
CONNECTORS = frozenset({"and", "n", "+", "et", "und", "y", "e", "en", "и"})
MINOR_WORDS = ARTICLES | CONNECTORS | {"of", "for", "on", "in", "at", "du", "des", "del", "di", "für"}
# Legal forms and kinds of organisation, which people leave off its name.
DESIGNATORS = frozenset(
    {"inc", "incorporated", "corp", "corporation", "co", "company", "ltd", "limited", "llc", "plc", "gmbh"}
    | {"ag", "sa", "spa", "nv", "bv", "ab", "oy", "com", "group", "holdings", "systems", "technologies"}
    | {"motor", "motors", "university", "college", "institute", "museum", "hotel", "restaurant", "cafe", "fc"}
)
_NO_VOWELS = re.compile("[b-df-hj-np-tv-xz]{2,4}")


def is_abbreviation(one: ParsedName, other: ParsedName) -> bool:
    """Whether the names have the same words, but for some cut short in either: "St. Louis", "E. coli"."""
    ours, theirs = _without_connectors(one.title), _without_connectors(other.title)
    if len(ours) != len(theirs) or set(ours).isdisjoint(theirs):
        return False
    return all(
        our == their or _abbreviates(our, their, one) or _abbreviates(their, our, other)
        for our, their in zip(ours, theirs, strict=True)
    )


def _without_connectors(title: Title) -> list[str]:
    last = len(title.words) - 1
    return [word for place, word in enumerate(title.words) if place in (0, last) or word not in CONNECTORS]


def _abbreviates(short: str, long: str, name: ParsedName) -> bool:
    """Whether `short`, a word of `name`, looks abbreviated and takes its letters in order from `long`."""
    marked = short in name.dotted_words or len(short) == 1 or bool(_NO_VOWELS.fullmatch(short))
    letters = iter(long)
    return marked and short.isalpha() and short[0] == long[0] and all(letter in letters for letter in short)


def acronyms(title: Title) -> set[str]:
    """Return the title's initials, both with and without those of its minor words."""
    if len(title.words) < 2 or title.numbers:
        return set()
    major = "".join(word[0] for word in title.words if word not in MINOR_WORDS)
    return {each for each in (major, "".join(word[0] for word in title.words)) if len(each) > 1}


def is_acronym(short: ParsedName, long: ParsedName) -> bool:
    """Whether `short` is the initials of `long`. Two letters could be a word, so they must be capitals."""
    return (len(short.title.text) > 2 or short.upper_case) and short.title.text in acronyms(long.title)


def is_shortened(short: ParsedName, long: ParsedName) -> bool:
    """Whether `short` is `long` with words left out or its last word cut, yet still recognisable."""
    if not short.title.words:
        return False
    words = long.title.words
    if len(words) == 1:  # Only common nouns are clipped (hippo). Daniel and Danielsson are two names.
        clipped = short.title.text
        return short.ends_in_lower_case and len(clipped) >= SHORTEST_CLIPPING and words[0].startswith(clipped)
    remaining = iter(words)
    *first, last = short.title.words
    if not all(word in remaining for word in first):
        return False
    if not any(word == last or (first and len(last) > 2 and word.startswith(last)) for word in remaining):
        return False
    if first or (short.year is not None and short.year == long.year):
        return True
    if words[0] != last:  # A later word alone usually names a wider class: a bear is not a sun bear.
        return len(words) == 2 and (words[0] in ARTICLES or words[0] in DESIGNATORS)
    # One more word makes another proper name (Chicago Heights), unless it only says what the thing is.
    return len(words) > 2 or words[-1] in DESIGNATORS or long.ends_in_lower_case
