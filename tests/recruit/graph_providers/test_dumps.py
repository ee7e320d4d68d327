import bz2
import gzip
import json
import lzma
import tracemalloc

import pytest

from muster.errors import MusterError
from recruit.graph.providers import GraphReading
from tests.recruit.graph_providers.helpers import claim, item, outline, read


def dump(path, entities, compress=bytes):
    path.write_bytes(compress(("[\n" + ",\n".join(map(json.dumps, entities)) + "\n]\n").encode()))
    return path


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_items_get_their_types_except_deprecated_or_empty_ones(tmp_path, compress):
    old_style = {"mainsnak": {"datavalue": {"value": {"numeric-id": 3}}}}
    claims = {
        "P31": [claim(2), claim(4, "deprecated"), {"mainsnak": {"snaktype": "novalue"}}],
        "P279": [old_style],
    }
    entities = [
        item(1, "Kubernetes", aliases=["k8s"], language="mul", claims=claims),
        *(item(number, name) for number, name in enumerate(["software", "tool", "ship"], 2)),
        item(5, "nur deutsch", language="de"),
        item(6, "Kubernetes (disambiguation)", types=[4167410]),
        item(7, "instance of", type="property"),
    ]
    reading = GraphReading(progress=(heard := []).append)
    found = outline(read(dump(tmp_path / "dump", entities, compress), reading=reading))
    assert set(found) == {"Kubernetes", "software", "tool", "ship"}
    assert found["Kubernetes"] == ({"k8s"}, {"software", "tool"})
    assert reading.notes[0].endswith(": 3.")
    assert heard[-1] == 1


def test_the_better_known_namesake_is_likelier(tmp_path):
    concepts = read(dump(tmp_path / "dump", [item(1, "Paris", sitelinks=2), item(2, "Paris")]))
    assert {each.key: each.aliases["Paris"] for each in concepts} == {"wikidata:Q1": 0.9, "wikidata:Q2": 0.1}


def test_past_the_limit_the_best_known_items_and_classes_stay(tmp_path):
    entities = [item(number, f"item {number}", sitelinks=number * 7 % 10) for number in range(10)]
    entities.append(item(99, "a class", claims={"P279": [claim(1)]}))
    reading = GraphReading(limit=3)
    assert set(outline(read(dump(tmp_path / "dump", entities), reading=reading))) == {
        "a class",
        "item 7",
        "item 4",
    }
    assert reading.notes == ["Of 11 items, the best-known 3 were kept."]


def test_memory_does_not_grow_with_the_dump(tmp_path):
    def peak(count):
        path = dump(tmp_path / "dump", (item(number, f"item {number}" * 20) for number in range(count)))
        tracemalloc.start()
        read(path, reading=GraphReading(limit=10))
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(6000) < 1.3 * peak(2000)


def test_a_fault_is_named(tmp_path):
    path = dump(tmp_path / "dump", [item(1, "one"), {"labels": {"en": "two"}}])
    with pytest.raises(MusterError, match="entry 2 is not a Wikidata entity"):
        read(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(MusterError, match="cut off"):
        read(path)
