import numpy as np
import pytest

from recruit.graph import Concept, DamagedError, Graph

CONCEPTS = [
    Concept("t:coffee", "coffee", {"coffee": 1, "café": 0.5}, "a drink", related=["t:espresso"]),
    Concept("t:espresso", "espresso", {"espresso": 1}, broader=["t:coffee"]),
    Concept("t:ristretto", "ristretto", {"ristretto": 1}, broader=["t:espresso"]),
]


def test_records_survive_saving_whatever_their_order(tmp_path):
    Graph.build(reversed(CONCEPTS)).save(tmp_path / "graph")
    assert list(Graph.load(tmp_path / "graph")) == CONCEPTS


def test_an_empty_graph_loads(tmp_path):
    Graph.build([]).save(tmp_path / "graph")
    assert len(Graph.load(tmp_path / "graph")) == 0


def test_a_missing_graph_is_reported(tmp_path):
    with pytest.raises(DamagedError):
        Graph.load(tmp_path / "graph")


def test_links_to_nowhere_and_to_itself_are_dropped():
    [concept] = Graph.build([Concept("a", "oak", broader=["a", "b"])])
    assert concept.broader == []


def test_the_senses_of_an_alias_share_its_prior():
    graph = Graph.build([Concept("a", "bank"), Concept("b", "Banks")])
    assert [concept.aliases for concept in graph] == [{"bank": 0.5}, {"Banks": 0.5}]


def test_walking_down_stops_at_cycles_and_at_the_limit():
    graph = Graph.build(CONCEPTS)
    assert graph.below(np.array([0]), 10).tolist() == [0, 1, 2]
    assert graph.below(np.array([0]), 2).tolist() == [0, 1]
