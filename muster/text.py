"""Tidying text that somebody typed or that a file holds."""

import re
from unicodedata import combining, normalize

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def one_line(text: str) -> str:
    """Return the text with one space for each run of white space and control characters."""
    return " ".join(_CONTROL_CHARACTERS.sub(" ", text).split())


def without_accents(text: str) -> str:
    return "".join(each for each in normalize("NFKD", text) if not combining(each))
