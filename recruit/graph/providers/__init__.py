"""Concepts from files and from live services, one module for each kind.

    with open_file(path) as file:
        concepts = read_concepts(file, "en", Reading(meter))     # whatever `recognise(file)` takes it for
    found = Wikidata(session, wait).look_up(["k8s"], "en")       # {"k8s": [its senses, then their types]}

`wikidata_live.Wikidata` and `google.Google` are not imported here, since `requests` loads slowly.
A fault in a file, and a service's refusal, raise MusterError.
"""

import re

from muster.errors import MusterError
from muster.files.streams import File
from recruit.graph.providers import skos, table, wikidata_dump
from recruit.graph.providers.drafts import Reading, combine, finish
from recruit.graph.structure import Concept
from recruit.sources.context import head

READERS = {"wikidata": wikidata_dump.read, "skos": skos.read, "table": table.read}
# Only Wikibase keeps labels and claims in objects, under a language or a property.
WIKIBASE = re.compile(r'\s*[\[{].*?"(?:labels|claims)"\s*:\s*\{\s*(?:\}|"[\w-]+"\s*:\s*[\[{])', re.DOTALL)

__all__ = ["Reading", "combine", "read_concepts", "recognise"]


def recognise(file: File) -> str:
    """One of READERS, by what the file holds and not by its name."""
    start = head(file)
    if skos.is_rdf(start):
        return "skos"
    return "wikidata" if WIKIBASE.match(start) else "table"


def read_concepts(file: File, language: str, reading: Reading) -> list[Concept]:
    concepts = finish(READERS[recognise(file)](file, language, reading))
    if not concepts:
        raise MusterError(f"{file.name} names no concept in the language “{language}”.", field="language")
    return concepts
