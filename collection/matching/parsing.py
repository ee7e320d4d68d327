"""Parsing a name into its title, any other titles or notes in brackets, its year and its numbers."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from anyascii import anyascii

from collection.matching.normalising import fold, joined, name_key, words

_YEAR = re.compile(r"(?<=\S)\s*[(\[]\s*([12][0-9]{3})\s*[)\]]\W*$")
_BRACKETS = re.compile(r"(?<=\S) ?\((?:a\.?k\.?a\b\.?)?([^()]+)\)")
_DOTTED = re.compile(r"(\w+)\.")
_SUBTITLE = re.compile(r": | [-–—] ")

_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINAL_SUFFIXES = {1: "st", 2: "nd", 3: "rd"}
_NUMERALS = (
    {"x" * (number // 10) + _ROMAN_UNITS[number % 10]: str(number) for number in range(1, 40)}
    | {word: str(number) for number, word in enumerate(_UNITS.split() + _TEENS.split(), 1)}
    | {word: str(10 * number) for number, word in enumerate(_TENS.split(), 2)}
    | {word: f"{n} {_ORDINAL_SUFFIXES.get(n, 'th')}" for n, word in enumerate(_ORDINALS.split(), 1)}
)
_TENS_AND_UNITS = re.compile(
    rf"\b({'|'.join(_TENS.split())}) ({'|'.join(_UNITS.split() + _ORDINALS.split()[:9])})\b"
)

# Letters that a person spelling by ear confuses. Consonants are English; other alphabets pass through.
_DIGRAPHS = re.compile("ph|ck|qu|sch|c(?=[eiy])|^kn|^gn|^wr|^pt|dg|x")
_DIGRAPH_SOUNDS = {"ph": "f", "ck": "k", "qu": "k", "c": "s", "kn": "n", "gn": "n", "wr": "r", "pt": "t"}
_DIGRAPH_SOUNDS |= {"sch": "k", "dg": "j", "x": "ks"}
_LETTER_SOUNDS = str.maketrans("cqzweiouy", "kksvaaaaa", "h")
_REPEATS = re.compile(r"(\D)\1+")


@dataclass(frozen=True)
class Title:
    words: tuple[str, ...]
    """Without a leading English article, and with "II" and "two" written as 2."""
    text: str  # The words run together.
    phonetic: str
    numbers: tuple[str, ...]


@dataclass(frozen=True)
class ParsedName:
    key: str
    romanised: str
    """The key in Latin letters, which is the same for 東京 and 东京, or for Москва and Moskva."""
    title: Title
    bracketed: tuple[Title, ...]
    """What stands in brackets: another title, or a note that tells two things apart."""
    heading: Title | None
    """The part before a subtitle."""
    year: int | None
    dotted_words: frozenset[str]
    """The words that end in a full stop."""
    upper_case: bool
    ends_in_lower_case: bool


@lru_cache(maxsize=4096)
def parse(name: str) -> ParsedName:
    text = fold(name)
    year = _YEAR.search(text)
    if year:
        text = text[: year.start()]
    main = _BRACKETS.sub(" ", text).strip()
    heading, *subtitles = _SUBTITLE.split(main)
    key = name_key(name)
    return ParsedName(
        key=key,
        romanised=key if name.isascii() else name_key(anyascii(name)) or key,
        title=_parse_title(words(main)),
        bracketed=tuple(_parse_title(words(part.strip())) for part in _BRACKETS.findall(text)),
        heading=_parse_title(words(heading)) if subtitles else None,
        year=int(year[1]) if year else None,
        dotted_words=frozenset(_DOTTED.findall(main)),
        upper_case=name.isupper(),
        ends_in_lower_case=name.rpartition(" ")[2].islower(),
    )


def _parse_title(parts: list[str]) -> Title:
    if len(parts) > 1 and parts[0] in ("a", "an") and len(parts[1]) > 2 and parts[1].isalpha():
        parts = parts[1:]
    parts = _numbers_as_digits(parts)
    text = joined(parts)
    numbers = [word.lstrip("0") for word in parts if word.isdecimal()]
    if not text.isascii():
        numbers += [sign for sign in text if not sign.isdecimal() and unicodedata.numeric(sign, -1) >= 0]
    return Title(tuple(parts), text, _phonetic_key(text), tuple(numbers))


def _phonetic_key(text: str) -> str:
    sounds = _DIGRAPHS.sub(lambda found: _DIGRAPH_SOUNDS[found[0]], text).translate(_LETTER_SOUNDS)
    return _REPEATS.sub(r"\1", sounds)


def _numbers_as_digits(parts: list[str]) -> list[str]:
    """Write "twenty one" and "xxi" as "21", and "first" as "1", "st"."""
    text = _TENS_AND_UNITS.sub(lambda found: _NUMERALS[found[1]][0] + _NUMERALS[found[2]], " ".join(parts))
    return " ".join(_NUMERALS.get(word, word) for word in text.split()).split()
