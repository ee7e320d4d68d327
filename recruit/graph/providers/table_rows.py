"""The rows of a table of concepts: under a header, as JSON objects, or as bare statements."""

import io
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

from muster.errors import MusterError
from muster.files.delimited import SEPARATORS, Fault, delimited_rows
from muster.files.headers import ColumnsNotFoundError, Wanted, name_key
from muster.files.streams import File, Meter
from muster.files.tables import table_rows
from muster.files.text import text_lines
from recruit.sources.context import head
from recruit.sources.json_values import document_values, is_json_lines, line_values

COLUMNS = {
    "name": ["name", "label", "display name", "pref label", "term", "concept", "entity", "title", "topic"],
    "id": ["id", "key", "qid", "uri", "slug", "topic"],
    "aliases": ["aliases", "alias", "synonyms", "synonym", "alt labels", "alt label", "also known as"],
    "types": ["types", "type", "broader", "categories", "category", "parents", "parent", "class", "is a"],
    "related": ["related", "see also"],
    "description": ["description", "short description", "definition", "gloss"],
}
RELATIONS = {name_key(name): field for field in ("aliases", "types", "related") for name in COLUMNS[field]}
RELATIONS |= dict.fromkeys(["instanceof", "subclassof", "rdftype"], "types")

Rows = Iterator[tuple[int, dict[str, Any] | Fault]]


def rows_of(file: File, meter: Meter | None) -> Iterator[dict[str, Any]]:
    """Each row's fields. From JSON they may be lists, numbers or None."""
    start, wanted = head(file), Wanted(COLUMNS, ["name"], None)
    rows: Rows
    if is_json_lines(start) or "".join(start[:1000].split()).startswith(("{", "[{", "[]")):
        rows = _objects(file, wanted, meter, is_json_lines(start))
    elif separator := _statement_separator(start):
        rows = _statements(file, separator, meter)
    else:
        rows = table_rows(file, wanted, meter)
    try:
        for line, fields in rows:
            if isinstance(fields, Fault):
                raise MusterError(f"{file.name}, line {line}: {fields.cause}.")
            if not str(fields.get("name")).startswith("```"):  # A table copied from Markdown is fenced.
                yield fields
    except ColumnsNotFoundError as error:
        found = ", ".join(f"“{cell[:40]}”" for cell in error.header[:30])
        raise MusterError(
            f"{file.name} is not a Wikidata dump, SKOS, or a table with a “name” column. It has {found}."
        ) from None


def _objects(file: File, wanted: Wanted, meter: Meter | None, in_lines: bool) -> Rows:
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    for line, value in (line_values if in_lines else document_values)(file, meter):
        if not isinstance(value, dict):
            yield line, Fault("this is not a JSON object")
            continue
        if (keys := tuple(value)) not in layouts:
            layouts[keys] = wanted.positions(keys)
            if len(layouts) == 1 and "name" not in layouts[keys]:
                raise wanted.missing(file.name, list(keys), [])
        yield line, {field: value[keys[place]] for field, place in layouts[keys].items()}


def _statement_separator(start: str) -> str | None:
    """For lines such as “Alabama, type, region”. One alone could be a header."""
    for separator in SEPARATORS:
        with suppress(MusterError):
            lines = filter(str.strip, io.StringIO(start, newline=""))
            rows = [cells for _, cells in islice(delimited_rows("", lines, separator), 5)]
            if len(rows) > 1 and all(len(row) == 3 and name_key(row[1]) in RELATIONS for row in rows):
                return separator
    return None


def _statements(file: File, separator: str, meter: Meter | None) -> Rows:
    for line, cells in delimited_rows(file.name, text_lines(file, meter), separator):
        if isinstance(cells, Fault):
            yield line, cells
        elif len(cells) == 3:
            subject, relation, value = (cell.replace("_", " ") for cell in cells)
            yield line, {"name": subject, _field(relation): [value]}
        elif "".join(cells).strip():
            yield line, Fault(f"there are {len(cells)} cells, where the other lines have 3")


@lru_cache
def _field(relation: str) -> str:
    return RELATIONS.get(name_key(relation), "related")
