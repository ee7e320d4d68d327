import pytest
from pyoxigraph import RdfFormat, parse, serialize

from muster.errors import MusterError
from recruit.graph.providers import GraphReading
from tests.recruit.graph_providers.helpers import outline, read

TURTLE = """# A made-up vocabulary
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix : <http://example.org/> .
:coffee a skos:Concept ; skos:prefLabel "java"@en-US, "coffee"@en, "Kaffee"@de ; skos:narrower :espresso .
:espresso skos:prefLabel "espresso" ; skos:altLabel "caffè"@en ; skos:definition "strong"@en ;
  skos:related :cup .
:cup skos:prefLabel "cup"@en-GB ; skos:broader :unknown .
:all a skos:ConceptScheme ; skos:prefLabel "everything"@en .
:old skos:prefLabel "mocha"@en ; <http://www.w3.org/2002/07/owl#deprecated> true .
"""
XML = serialize(parse(TURTLE, RdfFormat.TURTLE), format=RdfFormat.RDF_XML).decode()
SPELLINGS = {
    "turtle": TURTLE.encode("utf-8-sig"),
    "n-triples": serialize(parse(TURTLE, RdfFormat.TURTLE), format=RdfFormat.N_TRIPLES),
    "xml": XML.encode(),
    "latin xml": XML.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "xml with entities": XML.replace("http://example.org/", "&ex;")
    .replace("?>", '?><!DOCTYPE r [<!ENTITY ex "http://example.org/">]>')
    .encode(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_syntax_gives_the_same_concepts(tmp_path, spelling):
    (tmp_path / "file").write_bytes(SPELLINGS[spelling])
    concepts = read(tmp_path / "file")
    assert outline(concepts) == {
        "coffee": ({"java"}, set()),
        "espresso": ({"caffè"}, {"coffee"}),
        "cup": (set(), set()),
    }
    espresso, cup = (next(each for each in concepts if each.name == name) for name in ("espresso", "cup"))
    assert (espresso.gloss, espresso.related, cup.related) == ("strong", [cup.key], [espresso.key])


def test_labels_come_in_the_language_asked_for(tmp_path):
    (tmp_path / "file").write_text(TURTLE)
    assert set(outline(read(tmp_path / "file", "de"))) == {"Kaffee", "espresso"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TURTLE.replace("@en", "@fr").replace('"espresso"', '"e"@fr'), "It has labels in: de, fr"),
        (TURTLE[:-20], "not valid Turtle.* line 9"),
        (XML.replace("</rdf:RDF>", ""), "not valid RDF/XML"),
        (XML.replace("?>", '?><!DOCTYPE r [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>'), "XML entity"),
        (TURTLE + ':more skos:prefLabel "more" .', "more than the limit of 6"),
    ],
    ids=["language", "turtle cut off", "xml cut off", "nested entities", "limit"],
)
def test_a_fault_is_named(tmp_path, content, message):
    (tmp_path / "file").write_text(content)
    with pytest.raises(MusterError, match=message):
        read(tmp_path / "file", reading=GraphReading(limit=6))
