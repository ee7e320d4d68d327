"""What scripts and databases write in a table's cell for a missing value, and for a list."""

import re

# “NA” and “None” are not here, since they can be a region or a party.
MISSING = {"", "-", "nan", "null", "n/a", "#n/a", "<na>", "\\n", "[]", "{}"}

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_BARE = r"""[^\s,;'"\[\](){}]++"""
_OPENING = re.compile(r"(?:c?\(|[\[{])\s*")
_FIRST_ITEMS = re.compile(rf"""(?:{_BARE},\s*)*+(?:{_QUOTED})\s*(?:[,;'"]|[\])}}]?$|\])""")
# An item without quotes is one word, so that a remark such as “... 3 more” ends the list.
_ITEM = re.compile(rf"""(?:({_QUOTED})|({_BARE})(?=\s*[,;\])}}]))[\s,;]*""")
_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([\\'"/])|[nrt])""")


def quoted_list(cell: str) -> list[str] | None:
    """Return the items of a list that quotes its texts, or None if the cell is not such a list.

    This covers JSON, Python's ['a', 'b'], NumPy's ['a' 'b'], R's c("a", "b") and PostgreSQL's {a,"b c"}.
    """
    opening = _OPENING.match(cell)
    if not (opening and _FIRST_ITEMS.match(cell, opening.end())):
        return None
    items, place = [], opening.end()
    while item := _ITEM.match(cell, place):
        (quoted, bare), place = item.groups(), item.end()
        items.append(_unescaped(quoted[1:-1]) if quoted else "" if bare in ("None", "...") else bare)
    return items


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1] or escape[2]
        return chr(int(code, 16)) if code else escape[3] or " "

    # JSON writes a rare character as two escapes, which the round trip through UTF-16 joins.
    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
