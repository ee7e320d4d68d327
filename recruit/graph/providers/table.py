"""A plain table of names, aliases and types."""

import ast
import re
import warnings
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from muster.files.streams import File
from recruit.graph.providers.drafts import LONGEST_NAME, ConceptDraft, GraphReading, clean
from recruit.graph.providers.table_rows import rows_of
from recruit.sources.cells import MISSING

LISTS = ("aliases", "types", "related")
SEPARATOR = re.compile(r"[|;\n]")
LONGEST_LITERAL = 100_000


class ConceptTable:
    """Rows with one id, or with no id and the same name and description, are one concept."""

    def __init__(self, name: str, reading: GraphReading) -> None:
        self._name, self._reading = name, reading
        self.drafts: dict[str, ConceptDraft] = {}
        self._by_id: dict[str, ConceptDraft] = {}
        self._by_name: dict[str, ConceptDraft] = {}

    def add(self, name: str, identifier: str = "", gloss: str = "") -> ConceptDraft:
        """Return the concept that this row describes, adding it if it is new."""
        namesake = self._by_name.get(name.casefold())
        if identifier in self._by_id:
            draft = self._by_id[identifier]
        elif namesake and not identifier and (gloss == namesake.gloss or not (gloss and namesake.gloss)):
            draft = namesake
        else:
            # The name is in the key because two tables may well use the same ids.
            suffix = identifier or (f"{zlib.crc32(gloss.encode()):08x}" if namesake else "")
            key = f"table:{name.casefold()}:{suffix}".removesuffix(":")
            draft = self.drafts.setdefault(key, ConceptDraft(key, name))
            self._reading.check_size(self._name, len(self.drafts))
        self._by_name.setdefault(name.casefold(), draft)
        if identifier:
            self._by_id[identifier] = draft
        draft.gloss = draft.gloss or gloss
        return draft

    def resolve(self, items: Iterable[Any]) -> list[str]:
        """Return the key of the concept that each id or name means, adding those that have no row."""
        keys = []
        for item in items:
            name, identifier = _text(item), _text(item.get("id")) if isinstance(item, dict) else ""
            # pandas writes the id 7 as 7.0 in a column with gaps, which a column of parents has.
            wanted = identifier or name
            if found := self._by_id.get(wanted) or self._by_id.get(wanted.removesuffix(".0")):
                keys.append(found.key)
            elif name:
                keys.append(self.add(name, identifier).key)
        return keys


def read(file: File, language: str, reading: GraphReading) -> list[ConceptDraft]:
    table, nameless = ConceptTable(file.name, reading), 0
    cells: dict[str, list[tuple[ConceptDraft, Any]]] = {field: [] for field in LISTS}
    for row in rows_of(file, reading):
        if not (name := _text(row.get("name"))):
            nameless += 1
            continue
        draft = table.add(name, _text(row.get("id")), _text(row.get("description"), 1000))
        for field in LISTS:
            if row.get(field) and str(row[field]).casefold() not in MISSING:
                cells[field].append((draft, parsed_list(row[field])))
    for field, column in cells.items():
        # A column that separates with anything else may have commas within its names: “Paris, Texas”.
        commas = not any(isinstance(cell, str) and SEPARATOR.search(cell) for _, cell in column)
        for draft, cell in column:
            items = _items(cell, commas)
            if field == "aliases":
                draft.aliases += map(_text, items)
            else:
                (draft.broader if field == "types" else draft.related).extend(table.resolve(items))
    if nameless:
        reading.notes.append(f"Rows left out for want of a name: {nameless:,}.")
    return list(table.drafts.values())


def parsed_list(cell: Any) -> Any:
    """Parse a cell such as ['a', 'b'], which is how scripts write a list. Any other is returned as it is."""
    if isinstance(cell, str) and cell.startswith("[") and cell.endswith("]") and len(cell) < LONGEST_LITERAL:
        faults = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
        with suppress(*faults), warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(cell)
    return cell


def _items(cell: Any, commas: bool) -> list[Any]:
    if isinstance(cell, str):
        return cell.split(",") if commas else SEPARATOR.split(cell)
    return cell if isinstance(cell, list) else [cell]


def _text(value: Any, longest: int = LONGEST_NAME) -> str:
    if isinstance(value, dict):
        value = value.get("name") or value.get("label")
    # NaN, which scripts write for an empty cell, is not equal to itself.
    return clean(str(value), longest) if isinstance(value, str | int | float) and value == value else ""
