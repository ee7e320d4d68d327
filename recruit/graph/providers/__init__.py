"""Concepts from files and from live services, one module for each kind.

    with open_file(path) as file:
        concepts = read_concepts(file, "en", GraphReading(progress))    # of any kind in READERS
    found = Wikidata(session, wait).look_up(["k8s"], "en")       # {"k8s": [its senses, then their types]}

`wikidata_live.Wikidata` and `google.Google` are not imported here, since `requests` loads slowly.
A fault in a file, and a service's refusal, raise MusterError.
"""

import re
from dataclasses import replace

from muster.errors import MusterError
from muster.files.layouts import ColumnsNotFoundError, Layout, TableChoices
from muster.files.streams import File
from recruit.graph.providers import skos, table, wikidata_dump
from recruit.graph.providers.drafts import GraphReading, combine, to_concepts
from recruit.graph.providers.table_rows import rows_of
from recruit.graph.structure import Concept
from recruit.sources.context import opening_text

READERS = {"wikidata": wikidata_dump.read, "skos": skos.read, "table": table.read}
# Only Wikibase keeps labels and claims in objects, under a language or a property.
WIKIBASE = re.compile(r'\s*[\[{].*?"(?:labels|claims)"\s*:\s*\{\s*(?:\}|"[\w-]+"\s*:\s*[\[{])', re.DOTALL)


def recognise(file: File) -> str:
    """Return the key in READERS for this file, going by its content and not its name."""
    start = opening_text(file)
    if skos.is_rdf(start):
        return "skos"
    return "wikidata" if WIKIBASE.match(start) else "table"


def preview_table(file: File, choices: TableChoices) -> Layout | None:
    """How the file's first table would be read. Other kinds of file have no columns to choose."""
    file, reading = replace(file, encoding=choices.encoding), GraphReading(choices=choices)
    try:
        if recognise(file) == "table":
            next(rows_of(file, reading), None)
    except ColumnsNotFoundError as error:
        return error.layout
    return next(iter(reading.layouts), None)


def read_concepts(file: File, language: str, reading: GraphReading) -> list[Concept]:
    file = replace(file, encoding=reading.choices.encoding)
    concepts = to_concepts(READERS[recognise(file)](file, language, reading))
    if not concepts:
        raise MusterError(f"{file.name} names no concept in the language “{language}”.", field="language")
    return concepts
