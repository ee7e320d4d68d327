"""What a table's author cell says: nobody, somebody, or several people."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from recruit.sources.cells import quoted_list
from recruit.sources.markup import decode_entities

DELETED = {"[deleted]", "[removed]", "deleted", "deleted user", "deleted account"}
PLACEHOLDERS = {
    *("none", "null", "nil", "undefined", "unknown", "n/a", "missing", "redacted", "withheld", "hidden"),
    *("anonymous", "anonymous user", "anonymous member", "anonymous participant", "anon", "guest"),
    *("anonymized", "anonymised", "no author", "no author name available", "no author id available"),
    *("facebook user", "instagram user", "linkedin member", "unknown user", "guest user", "former member"),
    *("name?", "value!", "ref!", "others", "et al"),
}
# In other letter cases these are names.
EXACT_PLACEHOLDERS = {"NA", "<NA>", "NaN", "nan", "\\N"}

_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_SEMICOLON = re.compile(";")
_BAR = re.compile(r"\|")
_AND = re.compile(r"(?:, )?(?<=\s)(?:and|&)\s")
# The commas in “Fen, M., Rye, T.” that stand before initials are within a name.
_COMMA = re.compile(rf"{_AND.pattern}|,(?!\s*(?:\w\.[\s-]*|Jr\.?|Sr\.?)+(?:,|$))")
# Medical journals list authors as “Fen M, Rye TJ; A Study Group.”
_VANCOUVER_NAME = re.compile(r"\w [A-Z]{1,3}, ")
_VANCOUVER_SEPARATOR = re.compile(r"[,;]|\.$")
_OBJECT = re.compile(r"""\{['"]\w+['"]: """)
_OBJECT_KEYS = [
    re.compile(rf"""['"](?:{keys})['"]: (?:'([^']+)'|"([^"]+)"|(\d+))""")
    for keys in ("id_str|id|did|authorId", "screen_name|username|handle|login|acct", "name")
]
_ENTITY = re.compile(r"&#?\w+;")
_MASKED_SEMICOLON = "\uffff"  # Unicode keeps this code point out of text.
_LIST_OF_NUMBERS = re.compile(r"\[[\d\s,]+\]")
_IN_BRACKETS = re.compile(r"\[[^\[\]]+\]|\{[^{}]+\}")


def is_nobody(author: str) -> bool:
    """Whether this is what a tool writes when it has no author, or hides them."""
    bare = author.strip("[]<>()#*_-?. ").casefold()
    return not bare or bare in PLACEHOLDERS or author in EXACT_PLACEHOLDERS


def is_object(cell: str) -> bool:
    """Whether the cell holds a serialised account, or a list of them, as pandas writes one."""
    return bool(_OBJECT.search(cell))


def is_display_name(author: str) -> bool:
    return " " in author or (author.isalpha() and not author.islower())


class Byline(NamedTuple):
    """The people in an author cell, and their places among its `entries`, which include placeholders."""

    people: list[str]
    places: tuple[int, ...]
    entries: int

    def own_details(self, details: list[str]) -> list[str]:
        """Return each person's item of a list, or blanks unless it has one for each entry or person."""
        if len(details) == self.entries:
            return [details[place] for place in self.places]
        return details if len(details) == len(self.people) else [""] * len(self.people)


class AuthorLists:
    """Splits the cells of one column into the people whom they list.

    Under a heading such as “Authors” a list is expected, and the first rows show how it is written. Under
    any other, a cell is split only if it could not be one name.
    """

    def __init__(self, is_plural: bool, sample: Sequence[str]) -> None:
        self._is_plural = is_plural
        sample = list(map(_mask_entities, sample))
        self._separator = next((each for each in (_SEMICOLON, _BAR) if any(map(each.search, sample))), None)
        self._is_vancouver = is_plural and any(map(_VANCOUVER_NAME.search, sample))

    def split(self, cell: str) -> list[str]:
        """Return the people whom the cell lists, or the cell itself if it names one person."""
        if "&" not in cell:
            return self._split(cell)
        return [name.replace(_MASKED_SEMICOLON, ";") for name in self._split(_mask_entities(cell))]

    def _split(self, cell: str) -> list[str]:
        if is_object(cell):
            matches = next(filter(None, (pattern.findall(cell) for pattern in _OBJECT_KEYS)), [])
            ids = ["".join(groups) for groups in matches]
            return ids if cell.startswith("[") else ids[:1]
        if (items := quoted_list(cell)) is not None:
            return items
        if _LIST_OF_NUMBERS.fullmatch(cell):
            return re.findall(r"\d+", cell)
        if self._is_plural and _IN_BRACKETS.fullmatch(cell):
            cell = cell[1:-1].strip()
        if self._is_vancouver:
            return _split_names(_VANCOUVER_SEPARATOR, cell)
        if _SEMICOLON.search(cell):
            names = _split_names(_SEMICOLON, cell)
            return names if len(names) > 1 or cell.endswith(";") else [cell]
        if self._is_plural and self._separator:
            return _split_names(self._separator, cell)
        for separator in (_AND, _COMMA) if _is_surname_first(cell) else (_COMMA,):
            if len(names := _split_names(separator, cell)) > 1 and self._are_people(names, cell):
                return names
        return [cell]

    def _are_people(self, names: list[str], cell: str) -> bool:
        if all("@" in name[1:] or name.startswith("@") for name in names):
            return True
        if all(" " in name for name in names):
            # “van Dyke, Mary Ann” is one person.
            return self._is_plural or len(names) > 2 or bool(_AND.search(cell))
        # “Fen, Mira” is one person too. A pair of ids or handles differs by not being capitalised.
        return self._is_plural and ("," not in cell or len(names) > 2 or not cell.istitle())


def _mask_entities(cell: str) -> str:
    """Hide the semicolon that ends an HTML entity, as in “Jos&eacute; Ruiz”, but not that in “AT&T; IBM”."""

    def masked(match: re.Match[str]) -> str:
        return match[0] if decode_entities(match[0]) == match[0] else match[0][:-1] + _MASKED_SEMICOLON

    return _ENTITY.sub(masked, cell)


def _is_surname_first(cell: str) -> bool:
    return all(name.count(",") == 1 for name in _AND.split(cell))


def _split_names(separator: re.Pattern[str], cell: str) -> list[str]:
    return [part.strip() for part in separator.split(cell) if _LETTER_OR_DIGIT.search(part)]
