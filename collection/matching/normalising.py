"""Removing accents, punctuation and "the" from names, so that variants of one name get the same key."""

import hashlib
import re
import unicodedata
from functools import lru_cache

KEY_LENGTH = 200

ARTICLES = frozenset(
    {"the", "a", "an", "le", "la", "les", "l", "un", "une", "el", "los", "las", "una", "il", "lo", "gli", "i"}
    | {"der", "die", "das", "ein", "eine", "de", "het", "den", "det", "o", "os", "as"}
)

TRADE_MARKS = re.compile("[™®©℠]")
_SUPERSCRIPT_OR_FRACTION = re.compile("(?=[¹²³¼½¾⅐-⅞])(?<=[0-9])")
# Marks on Latin and Greek letters, and Hebrew and Arabic vowel points, are often left out in typing.
# Elsewhere (Devanagari vowels, Japanese voicing, Cyrillic short i) a mark makes another letter.
_OPTIONAL_MARKS = re.compile(
    "(?<=[a-z\u0370-\u03ff])[\u0300-\u036f]+|(?<=\u0435)\u0308|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]"
    "|[\u0640\u064b-\u0652]|[\ufe00-\ufe0f]"
)
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_LOOK_ALIKES = str.maketrans("аевкмнорстухіјѕαβεικορτχ", "aebkmhopctyxijsabeikoptx")
_APOSTROPHES = re.compile("['’‘`´ʼʻ]")
_TRAILING_ARTICLE = re.compile(rf"^([^(]+),\s*({'|'.join(sorted(ARTICLES))})\s*(\(.*)?$")
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_PUNCTUATION_HASH = re.compile(r"(?<![^\W\d])#")  # In "#1" it is punctuation; in "C#" it is part of the name.
_MINUS = re.compile(r"^-(?=\d)|(?:(?<=^\w)|(?<=^\w\w))-$")  # -40, or the blood group AB-.
_NOT_PLAIN = re.compile("[^a-z0-9 ]")
_SPACE_NOT_BETWEEN_DIGITS = re.compile(r"(?<!\d) | (?!\d)")
_WORD = re.compile(r"\d+|[^\d\s]+")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Return a key that ignores case, accents, spacing, punctuation and "the" at either end.

    It is empty only for a name with no visible character.
    """
    key = joined(words(fold(name)))
    if len(key) > KEY_LENGTH:
        return hashlib.sha256(key.encode(errors="replace")).hexdigest()
    return key


def fold(name: str) -> str:
    """Return the name in lower case without accents or apostrophes, unless it has nothing else."""
    text = _APOSTROPHES.sub("", TRADE_MARKS.sub("", name)).strip() or name
    if text.isascii():
        return " ".join(text.lower().split())
    text = unicodedata.normalize("NFKD", _SUPERSCRIPT_OR_FRACTION.sub(" ", text)).casefold()
    text = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", text)).translate(_PLAIN_LETTERS)
    return " ".join(map(in_one_script, text.split()))


def in_one_script(word: str) -> str:
    """Replace Cyrillic and Greek look-alike letters in a word that is otherwise Latin."""
    latin = word.translate(_LOOK_ALIKES)
    return latin if latin.isascii() and re.search("[a-z]", word) else word


def with_article_first(lower_case: str) -> str:
    """Turn a catalogue's "birds, the" into "the birds"."""
    return _TRAILING_ARTICLE.sub(r"\2 \1 \3", lower_case) if "," in lower_case else lower_case


def words(folded: str) -> list[str]:
    """Split a folded name into words and numbers, without "the" at either end."""
    text = folded
    if _NOT_PLAIN.search(text):
        text = with_article_first(text)
        text = _PUNCTUATION_HASH.sub(" ", _MINUS.sub("−", THOUSANDS.sub("", text)))
        text = "".join(map(_normalise_character, text))
    found: list[str] = _WORD.findall(text)
    if all(word == "and" for word in found) and "and" not in folded:
        # A name such as "!!!" is nothing but its punctuation.
        marks = "".join(character for character in folded if unicodedata.category(character)[0] in "PS")
        return [marks] if marks else []
    if len(found) > 1 and found[0] == "the":
        return found[1:]
    return found[:-1] if len(found) > 1 and found[-1] == "the" else found


def joined(parts: list[str]) -> str:
    """Join words without spaces, except between numbers: "9 1/2" is not "912"."""
    return _SPACE_NOT_BETWEEN_DIGITS.sub("", " ".join(parts))


@lru_cache(maxsize=4096)
def _normalise_character(character: str) -> str:
    category = unicodedata.category(character)
    if character == "&":
        return " and "
    if character == "⁄":  # The slash that normalising puts into ½.
        return " "
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category == "Cf":  # Invisible: soft hyphens, joiners and direction marks.
        return ""
    if character == "#" or category[0] in "LMNS" or category == "Cn":  # Cn: emoji newer than this Python.
        return character
    return " "
