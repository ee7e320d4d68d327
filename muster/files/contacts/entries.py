"""Finding the addresses in one line of free text, and the name that goes with each."""

import re
from collections.abc import Sequence
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from typing import NamedTuple

from muster.files.cells import unprotect

QUOTES = "\"'“”‘’„«»`"
WORD = re.compile(r"""[^\s,;:|/<>()\[\]"“”„«»，；、،؛]+""")
CELL = re.compile(r'\s*"(?:[^"]|"")*"|[^\t,;|，；、،؛]+')
# A mail program's label for a list of recipients, and the bullet or number of an item in a list.
LABEL = re.compile(r"^\s*(?:(?:to|cc|bcc|from|para|an|à)\s?:|[-*•·]\s|\d+[.)]\s)", re.IGNORECASE)
ADDRESS_AS_NAME = re.compile(r"""["']?(?<![^\s,;"'])[^\s,;<>"@]+@[^\s,;<>"]+"?\ *(?=<[^<>]*@)""")
LINK = re.compile(r"https?://[^\s,;|]+|mailto:", re.IGNORECASE)
CONJUNCTION = re.compile(r"^[\s>)\],;]*\s(?:and|&|y|et|und|e)\s")


class Contact(NamedTuple):
    """One entry of a list. The address may be malformed. If there is none, `name` has the entry's text."""

    line: int
    name: str
    address: str


def contacts_in_line(number: int, line: str) -> list[Contact]:
    """Return an entry for each address in the line, or one without an address if it has only other text."""
    text = ADDRESS_AS_NAME.sub("", LINK.sub("", LABEL.sub("", line)))
    words = _address_words(text)
    if not words:
        return [Contact(number, " ".join(line.split()), "")] if _has_letters(line) else []
    starts, ends = [0, *(word.end() for word in words)], [*(word.start() for word in words), len(text)]
    gaps = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    before = [gaps[0], *(CONJUNCTION.sub("", gap) for gap in gaps[1:-1])]
    beside = gaps[1:] if _names_follow(gaps) else before
    return [Contact(number, _name_in(gap), _address(word)) for gap, word in zip(beside, words, strict=True)]


def _names_follow(gaps: list[str]) -> bool:
    """Whether the text around a line's addresses has each name after it, as in "ann@example.org (Ann)"."""
    if _has_letters(gaps[0]) or any(gap.rstrip().endswith("<") for gap in gaps[1:]):
        return False
    return _has_letters(gaps[-1]) or any("(" in gap for gap in gaps[1:])


def has_address(text: str) -> bool:
    return bool(_address_words(LINK.sub("", text)))


def name_among(cells: Sequence[str]) -> str:
    """Return the first cell that could be a name. A single word takes the next cell as its surname."""
    tidied = map(tidy_name, cells)
    names = [name for name in tidied if _has_letters(name) and not re.search(r"[@\d]", name)]
    return " ".join(names[: 1 if names and " " in names[0] else 2])


def tidy_name(text: str) -> str:
    if "=?" in text:
        with suppress(HeaderParseError, LookupError, ValueError):
            text = str(make_header(decode_header(text.strip(f" {QUOTES}"))))
    name = " ".join(unprotect(text.strip()).replace('""', '"').replace('\\"', '"').split())
    name = name.lstrip(" ,;:|/<>)]-–—=*،؛").rstrip(" ,;:|/<>([-–—=*،؛")
    while len(name) > 1 and name[0] in f"{QUOTES}([" and name[-1] in f"{QUOTES})]":
        name = name[1:-1].strip()
    return name.strip('"') if name.count('"') % 2 else name


def _address_words(text: str) -> list[re.Match[str]]:
    """Return the words with an @ inside. One that begins with it is a handle on a social network."""
    return [word for word in WORD.finditer(text) if "@" in word[0] and not word[0].startswith("@")]


def _address(word: re.Match[str]) -> str:
    return word[0].strip(f"{QUOTES}.*!?")


def _name_in(gap: str) -> str:
    """Return the name in the text beside an address."""
    if gap.rstrip().endswith("<") and not re.search(r"\t", gap.strip("\t<> ,;")):
        # Outlook writes "Lee, Ann <ann@example.org>" without quotation marks, so a comma ends nothing here.
        name = tidy_name(gap)
        return name if _has_letters(name) else ""
    return name_among(CELL.findall(gap))


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
