"""The rows of a table of concepts: under a header, as JSON objects, or as bare statements."""

import io
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from muster.errors import MusterError
from muster.files.delimited import SEPARATORS, MalformedRow, delimited_rows
from muster.files.headers import WantedColumns, label_key
from muster.files.streams import File
from muster.files.tables import Table, tables_in
from muster.files.text import text_lines
from recruit.graph.providers.drafts import GraphReading
from recruit.sources.context import opening_text
from recruit.sources.json_rows import value_text
from recruit.sources.json_values import LIST_KEYS, document_values, is_json_lines, line_values

COLUMNS = {
    "name": ["name", "label", "display name", "pref label", "term", "concept", "entity", "title", "topic"],
    "id": ["id", "key", "qid", "uri", "slug", "topic"],
    "aliases": [
        *("aliases", "alias", "synonyms", "synonym", "alt labels", "alt label", "also known as", "aka"),
        *("other names", "other name", "alternative names", "alternate names", "alt names", "variants"),
    ],
    "types": [
        *("types", "type", "broader", "categories", "category", "parents", "parent", "class", "is a"),
        *("kind of", "kind", "type of", "instance of", "subclass of", "broader term", "broader terms"),
    ],
    "related": ["related", "see also", "related to", "related terms"],
    "description": ["description", "short description", "definition", "gloss"],
}
REQUIRED = ("name",)
RELATIONS = {label_key(name): field for field in ("aliases", "types", "related") for name in COLUMNS[field]}
RELATIONS["rdftype"] = "types"
SAMPLE_OBJECTS = 100

Rows = Iterator[dict[str, Any]]


def rows_of(file: File, reading: GraphReading) -> Rows:
    """Each row's fields. From JSON they may be lists, numbers or None."""
    start, wanted = opening_text(file), WantedColumns(COLUMNS, REQUIRED, reading.choices.columns)
    if is_json_lines(start) or "".join(start[:1000].split()).startswith(("{", "[{", "[]")):
        return _objects(file, wanted, reading, is_json_lines(start))
    if not any(wanted.chosen.values()) and (separator := _statement_separator(start)):
        return _statements(file, separator, reading)
    return _rows(file, wanted, reading)


def _rows(file: File, wanted: WantedColumns, reading: GraphReading) -> Rows:
    for table in tables_in(file, wanted, reading.progress, has_header=reading.choices.has_header):
        reading.layouts.append(table.layout(wanted))
        yield from (row.fields for row in table.fields())


def _objects(file: File, wanted: WantedColumns, reading: GraphReading, in_lines: bool) -> Rows:
    """Yield the fields of each JSON object, looking inside an object that only wraps a list."""

    @lru_cache(maxsize=1000)
    def keys_by_field(keys: tuple[str, ...]) -> dict[str, str]:
        return {field: keys[place] for field, place in wanted.positions(keys).items()}

    def objects() -> Rows:
        for line, value in (line_values if in_lines else document_values)(file, reading.progress):
            is_wrapper = isinstance(value, dict) and "name" not in keys_by_field(tuple(value))
            lists = (value[key] for key in LIST_KEYS if is_wrapper and isinstance(value.get(key), list))
            for item in next(lists, [value]):
                if not isinstance(item, dict):
                    raise MusterError(f"{file.name}, line {line}: this is not a JSON object.")
                yield item

    rest = objects()
    if first := list(islice(rest, SAMPLE_OBJECTS)):
        headings = list(dict.fromkeys(chain.from_iterable(first)))
        rows = enumerate([item.get(heading) for heading in headings] for item in first)
        table = Table(file, headings, wanted.positions(headings), rows, value_text)
        reading.layouts.append(table.layout(wanted))
    for item in chain(first, rest):
        yield {field: item[key] for field, key in keys_by_field(tuple(item)).items()}


def _statement_separator(start: str) -> str | None:
    """Return the separator if the first lines are triples, such as “Alabama, type, region”."""
    for separator in SEPARATORS:
        with suppress(MusterError):
            lines = filter(str.strip, io.StringIO(start, newline=""))
            rows = [cells for _, cells in islice(delimited_rows("", lines, separator), 5)]
            if len(rows) > 1 and all(len(row) == 3 and label_key(row[1]) in RELATIONS for row in rows):
                return separator
    return None


def _statements(file: File, separator: str, reading: GraphReading) -> Rows:
    for line, cells in delimited_rows(file.name, text_lines(file, reading.progress), separator):
        if isinstance(cells, MalformedRow):
            raise MusterError(f"{file.name}, line {line}: {cells.cause}.")
        if len(cells) == 3:
            subject, relation, value = (cell.replace("_", " ") for cell in cells)
            yield {"name": subject, RELATIONS.get(label_key(relation), "related"): [value]}
        elif "".join(cells).strip():
            cause = f"there are {len(cells)} cells, where the other lines have 3"
            raise MusterError(f"{file.name}, line {line}: {cause}.")
