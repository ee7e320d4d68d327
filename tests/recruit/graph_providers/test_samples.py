"""Real files, against counts that are worked out here in the plainest way."""

import bz2
import gzip
import json
import re

import pytest

from benchmarks.common import DATA
from muster.errors import MusterError
from muster.network import outbound
from recruit.graph.providers.wikidata_live import Wikidata
from tests.recruit.graph_providers.helpers import outline, read

pytestmark = pytest.mark.realdata
GRAPHS = DATA / "graphs"


def lines(name):
    return gzip.decompress((GRAPHS / name).read_bytes()).decode().removesuffix("\n").split("\n")


@pytest.mark.parametrize("language", ["en", "fi", "sv"])
@pytest.mark.parametrize("syntax", ["nt", "ttl"])
def test_skos(syntax, language):
    triples = (GRAPHS / "skos/yso-archaeology.nt").read_text()
    concepts = read(GRAPHS / f"skos/yso-archaeology.{syntax}", language)
    assert len(concepts) == triples.count("core#Concept>")
    assert sum(len(each.broader) for each in concepts) == triples.count("core#broader>")
    assert sum(len(each.related) for each in concepts) == triples.count("core#related>")


def test_a_dump():
    path = GRAPHS / "wikidata/sample_wikidata_items.json.bz2"
    entities = [
        json.loads(line.rstrip(b",")) for line in bz2.decompress(path.read_bytes()).splitlines()[1:-1]
    ]
    assert {each.key: each.name for each in read(path, "de")} == {
        f"wikidata:{each['id']}": each["labels"]["de"]["value"] for each in entities if "de" in each["labels"]
    }


def test_a_dump_without_labels_is_refused():
    assert not any('"labels":{"' in line for line in lines("wikidata/sample-dump-20150815.json.gz"))
    with pytest.raises(MusterError, match="names no concept in the language “en”"):
        read(GRAPHS / "wikidata/sample-dump-20150815.json.gz")


def test_saved_replies():
    assert list(outline(read(GRAPHS / "wikidata/wbgetentities-Q6-Q42-P31.json"))) == ["Douglas Adams"]
    assert "September" in outline(read(GRAPHS / "wikidata/wbgetentities_response.json.gz"))


def test_items_with_typed_objects():
    rows = [json.loads(line) for line in lines("wikidata-fb15k.jsonl.gz")]
    concepts = read(GRAPHS / "wikidata-fb15k.jsonl.gz")
    assert len(concepts) == len({each["id"] for row in rows for each in [row, *row["types"]]})
    links = {(row["id"], kind["id"]) for row in rows for kind in row["types"] if kind["id"] != row["id"]}
    assert sum(len(each.broader) for each in concepts) == len(links)


def test_topics():
    rows = [json.loads(line) for line in lines("github-topics.jsonl.gz")]
    concepts = read(GRAPHS / "github-topics.jsonl.gz")
    assert sum(bool(each.gloss) for each in concepts) == sum(bool(row["short_description"]) for row in rows)
    assert "k8s" in outline(concepts)["Kubernetes"][0]


def test_statements():
    rows = [re.sub("_+", " ", line).casefold().split("\t") for line in lines("dbpedia-instance-types.tsv.gz")]
    concepts = read(GRAPHS / "dbpedia-instance-types.tsv.gz")
    assert len(concepts) == len({name.strip()[:200] for row in rows for name in row[::2]})
    assert outline(concepts)["Abraham Lincoln"][1] == {"office holder"}


def test_recorded_replies_of_the_api(service):
    def recorded(name):
        return 200, (GRAPHS / f"wikidata/{name}.json").read_bytes(), {}

    replies = [
        recorded("error-maxlag-full"),
        recorded("wbsearchentities-empty"),
        recorded("wbsearchentities-abc"),
        recorded("wbgetentities-bogus"),
        recorded("wbgetentities-1234567890-missing"),
        recorded("wbgetentities-1234567890-missing"),
    ]
    service.respond = lambda request: replies.pop(0)
    client = Wikidata(outbound.session(allow_private=True), lambda seconds: None)
    assert client.look_up(["nothing", "abc"], "en") == {"nothing": [], "abc": []}
    assert service.requests[3].query["ids"][0].startswith("Q169889|Q286874|")
    assert not replies
