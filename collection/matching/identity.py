"""The strict test of whether two names are equal, and so can be merged without a review."""

import re
import unicodedata
from functools import lru_cache

from collection.matching.normalising import THOUSANDS, TRADE_MARKS, in_one_script, with_article_first

LONGEST_SYMBOL = 3

_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("’‘`´ʼ", "'")
    | dict.fromkeys("‐‑‒–—―", "-")
    | dict.fromkeys("“”„«»「」『』《》", '"')
    | dict.fromkeys("、。·・،", ",")
    | {"&": " and ", "\ufe0e": "", "\ufe0f": ""}
)
_FULL_SIZE = re.compile("[^¹²³⁰-⁾¼-¾⅐-⅞]+")
_LETTER = r"[^\W\d_]"
_INNER_APOSTROPHE = re.compile(rf"(?<={_LETTER})'(?={_LETTER})")
# A hyphen or slash that joins two words, unlike the sign in "AB-", "-40" or "(-)-menthol".
_JOINER = re.compile(r"(?<=[\w).]) ?[-/] ?(?=[\w(])")
# A full stop that does not begin a word, unlike that in ".NET", and the other marks that only separate words.
_SEPARATOR = re.compile(r'(?<=\S)\.|[\s,:;"()\[\]]')
_BETWEEN_DIGITS = re.compile(r"((?<=\d)[^\w]+(?=\d))")


def is_same_name(one: str, other: str) -> bool:
    """Whether two names differ only in case, spacing, the punctuation between words or a moved article."""
    return identity_key(one) == identity_key(other) and not _are_different_symbols(one, other)


@lru_cache(maxsize=4096)
def identity_key(name: str) -> str:
    """Return the name without the differences that `is_same_name` ignores. Accents and signs are kept."""
    text = TRADE_MARKS.sub("", name).translate(_PLAIN_MARKS)
    if not text.isascii():
        text = "".join(character for character in text if unicodedata.category(character) != "Cf")
        # Superscripts and fractions stay as they are, because 2³ is not 23.
        text = _FULL_SIZE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    # Unlike casefold(), lower() keeps Maße and Masse apart.
    words = [in_one_script(word) for word in text.lower().replace("ς", "σ").replace("i̇", "i").split()]
    text = THOUSANDS.sub("", with_article_first(" ".join(words)))
    if len(words) > 1:  # In a lone word, an apostrophe can be all that tells "We're" from "Were".
        text = _INNER_APOSTROPHE.sub("", text)
    return _without_separators(text) or text


def _without_separators(text: str) -> str:
    """Remove spaces and punctuation, except between digits: 1.5 is not 15."""
    parts = _BETWEEN_DIGITS.split(text)  # The odd parts are what stood between digits.
    parts[::2] = [_SEPARATOR.sub("", _JOINER.sub("", part)) for part in parts[::2]]
    parts[1::2] = [re.sub(r"[\s()\[\]]", "", part) or " " for part in parts[1::2]]
    return "".join(parts)


def _are_different_symbols(one: str, other: str) -> bool:
    """Whether capitals may tell two short names or formulas apart, as with CO and Co, or US and Us."""
    ours, theirs = ("".join(filter(str.isalnum, name)) for name in (one, other))
    is_formula = " " not in one + other and any(map(str.isdecimal, ours))
    is_symbol = len(ours) <= LONGEST_SYMBOL or is_formula
    return is_symbol and ours != theirs and ours != ours.lower() and theirs != theirs.lower()
