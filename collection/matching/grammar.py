"""Articles and plurals in the languages other than English. They raise a question, and never merge names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from collection.matching.normalising import fold, joined, words


@dataclass(frozen=True)
class Grammar:
    article: str
    """A pattern for an article at the start of a name, with what separates it from the next word."""
    inflections: Sequence[tuple[str, str]]
    """Substitutions that give a word, in lower case without accents, the same stem as its plural."""


GRAMMARS = {
    "ar": Grammar(
        "ال(?=\\w{2})",
        [
            ("[أإآ]", "ا"),
            ("ى$", "ي"),
            (r"^(و?)ال(?=\w{2})", r"\1"),
            (r"(?<=\w{2})(?:ات|ون|ين|ة|ه)$", ""),
        ],
    ),
    "de": Grammar(
        "(?:d(?:e[mnrs]|ie|as)|ein(?:e[mnrs]?)?) ",
        [("(?<=[aou])e", ""), (r"(?<=\w{3})(?:e[mr]|um|[ens])+$", "")],
    ),
    "es": Grammar("(?:el|l[ao]s?|un(?:a|[ao]s)?) ", [(r"(?<=\w{2})[es]+$", ""), ("c$", "z")]),
    "fr": Grammar("(?:l[ae]|les|une?|des) |l['’ʼ] ?", [(r"(?<=\w{2})[sx]$", ""), ("ai?l$", "au")]),
    "pt": Grammar(
        "(?:[ao]s?|um|uns|umas?) ",
        [
            ("(?:ao|oe|ae)s$", "ao"),
            (r"(?<=\w{2})[es]+$", ""),
            ("n$", "m"),
            ("(?<=[aou])i$", "l"),
            ("(?:ei|[ei]l)$", "i"),
        ],
    ),
}


def without_article(name: str, language: str) -> str:
    """Return the name without an article at its start, or after a comma at its end as in a catalogue."""
    if language not in GRAMMARS:
        return name
    article = GRAMMARS[language].article
    return re.sub(rf"(?i)^(?:{article})|, ?(?:{article})$", "", f"{name} ").strip() or name


@lru_cache(maxsize=4096)
def base_form(name: str, language: str) -> str | None:
    """Return what a name shares with its plural, with or without an article. Some languages have no rules."""
    if language not in GRAMMARS:
        return None
    stems = words(fold(without_article(name, language)))
    for pattern, replacement in GRAMMARS[language].inflections:
        stems = [re.sub(pattern, replacement, word) for word in stems]
    return joined(stems)
