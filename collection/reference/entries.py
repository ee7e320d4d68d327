"""One thing in a reference list, and the names under which it is found."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from collection.matching import name_key
from muster.text import one_line

LONGEST_TEXT = 300
DESCRIPTION = "Description"

_LAST_BRACKETS = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]+)[)\]]")


class Entry(NamedTuple):
    identifier: str
    name: str
    aliases: Sequence[str]
    cells: Sequence[str]

    @property
    def keys(self) -> set[str]:
        """The keys of its name and aliases. "Vertigo (1958)" is also found as "Vertigo"."""
        keys = set()
        for name in (self.name, *self.aliases):
            keys.add(name_key(name))
            while bracketed := name.endswith((")", "]")) and _LAST_BRACKETS.fullmatch(name):
                name = bracketed[1]
                keys.add(name_key(name))
        return keys - {""}


def split_qualifier(name: str) -> tuple[str, str]:
    """Split "Hamlet (1948)" or "Paris, Texas" into a name and its qualifier, which may be empty."""
    if bracketed := _LAST_BRACKETS.fullmatch(name):
        return bracketed[1], bracketed[2]
    before, _, after = name.rpartition(", ")
    return (before, after) if before else (name, "")


def tidy_cell(text: str) -> str:
    return one_line(text)[:LONGEST_TEXT]
