"""Tidying text that somebody typed or that a file holds."""

import re
from typing import Any
from unicodedata import combining, normalize

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def storable(text: str) -> str:
    """Return the text without NUL and halves of surrogate pairs, which the databases refuse."""
    return text.replace("\0", "").encode(errors="replace").decode()


def storable_json(value: Any) -> Any:
    """As `storable`, for every string within lists and dictionaries."""
    if isinstance(value, dict):
        return {storable(key): storable_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(storable_json, value))
    return storable(value) if isinstance(value, str) else value


def one_line(text: str) -> str:
    """Return the text with one space for each run of white space and control characters."""
    return " ".join(_CONTROL_CHARACTERS.sub(" ", text).split())


def without_accents(text: str) -> str:
    return "".join(each for each in normalize("NFKD", text) if not combining(each))
