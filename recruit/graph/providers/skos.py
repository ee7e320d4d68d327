"""A SKOS vocabulary, as Turtle, N-Triples or RDF/XML."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any
from xml.parsers import expat

from muster.errors import MusterError
from muster.files.streams import File, as_stream
from muster.files.text import utf8_blocks
from recruit.graph.providers.drafts import ConceptDraft, GraphReading
from recruit.sources.context import opening_text

SKOS = "http://www.w3.org/2004/02/skos/core#"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
NOT_CONCEPTS = {SKOS + name for name in ("Collection", "OrderedCollection", "ConceptScheme")}
TEXTS = {SKOS + name for name in ("prefLabel", "altLabel", "hiddenLabel", "definition", "scopeNote")}
LINKS = {SKOS + name for name in ("broader", "narrower", "related")}

_XML = re.compile(r"\s*<(?:[?!]|[\w:]+\s+(?:xmlns|xml:))")
_TURTLE = re.compile(r"(?:\s|#[^\n]*+)*+(?:@prefix|@base|(?:prefix\s+\S*:|base)\s*<|<[^\s>]*>\s|_:\w)", re.I)


def is_rdf(start: str) -> bool:
    return bool(_XML.match(start) or _TURTLE.match(start))


def read(file: File, language: str, reading: GraphReading) -> list[ConceptDraft]:
    """Return a draft for each concept that has a preferred label in the language."""
    drafts: dict[str, ConceptDraft] = {}
    unwanted, languages = set(), set()

    def draft(node: Any) -> ConceptDraft:
        if node.value not in drafts:
            drafts[node.value] = ConceptDraft(f"skos:{node.value}")
            reading.check_size(file.name, len(drafts))
        return drafts[node.value]

    for subject, predicate, value in _statements(file, reading):
        if predicate in LINKS:
            _link(draft(subject), predicate, draft(value))
        elif predicate in TEXTS:
            tag = getattr(value, "language", None) or ""
            languages.add(tag.partition("-")[0])
            if tag.partition("-")[0] in (language, ""):
                _describe(draft(subject), predicate, value.value, preferred=tag == language)
        elif value.value in (NOT_CONCEPTS if predicate == TYPE else ("true", "1")):
            unwanted.add(subject.value)

    concepts = [found for address, found in drafts.items() if address not in unwanted]
    named = [found for found in concepts if found.name]
    if not named:
        others = ", ".join(sorted(languages - {language, ""})[:30])
        advice = f" It has labels in: {others}." if others else ""
        raise MusterError(f"{file.name} has no skos:prefLabel in “{language}”.{advice}", field="language")
    if len(named) < len(concepts):
        reading.notes.append(f"Left out for want of a label in “{language}”: {len(concepts) - len(named):,}.")
    return named


def _link(subject: ConceptDraft, predicate: str, other: ConceptDraft) -> None:
    if predicate == SKOS + "broader":
        subject.broader.append(other.key)
    elif predicate == SKOS + "narrower":
        other.broader.append(subject.key)
    else:
        subject.related.append(other.key)
        other.related.append(subject.key)


def _describe(draft: ConceptDraft, predicate: str, text: str, preferred: bool) -> None:
    if predicate.endswith("Label"):
        draft.aliases.append(text)
        if predicate == SKOS + "prefLabel" and (preferred or not draft.name):
            draft.name = text.strip()
    elif predicate == SKOS + "definition" or not draft.gloss:
        draft.gloss = text


def _statements(file: File, reading: GraphReading) -> Iterator[tuple[Any, str, Any]]:
    from pyoxigraph import RdfFormat, Triple, parse

    blocks, syntax = utf8_blocks(file, reading.progress), RdfFormat.TURTLE  # N-Triples is a part of Turtle.
    if _XML.match(opening_text(file)):
        blocks, syntax = _checked_xml(file, blocks), RdfFormat.RDF_XML
    wanted = {*TEXTS, *LINKS, TYPE, DEPRECATED}
    try:
        for quad in parse(as_stream(blocks), syntax, base_iri="file:///", lenient=True):
            if (predicate := quad.predicate.value) in wanted and not isinstance(quad.object, Triple):
                yield quad.subject, predicate, quad.object
    except (SyntaxError, expat.ExpatError) as error:
        raise MusterError(f"{file.name} is not valid {syntax.name}: {str(error)[:300]}") from None


def _checked_xml(file: File, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Pass the blocks on, refusing nested entities and a cut-off file. The RDF parser would accept both."""

    def declared(name: str, is_parameter: bool, value: str | None, *origin: object) -> None:
        if value is None or "&" in value or len(value) > 500:
            raise MusterError(
                f"{file.name} has an XML entity that is not a plain address. Save it as Turtle."
            )

    checker = expat.ParserCreate()
    checker.EntityDeclHandler = declared
    # The text is UTF-8 by now, whatever its declaration says.
    for block in chain([re.sub(rb"^\s*<\?xml.*?\?>", b"", next(blocks), flags=re.DOTALL)], blocks):
        checker.Parse(block)
        yield block
    checker.Parse(b"", True)
