import numpy as np
import pytest

from recruit.graph import wordnet
from recruit.linking import Linker
from tests.shared_cache import shared_cache


@pytest.fixture(scope="module")
def graph():
    return wordnet(shared_cache())


def senses(graph, phrase):
    _, aliases = graph.aliases_of(np.array([Linker().language.key(phrase)], np.uint64))
    aliases = aliases[np.argsort(-graph.alias_priors[aliases])]
    return [graph.concept(concept) for concept in graph.alias_concepts[aliases]]


def test_every_noun_is_there(graph):
    assert len(graph) == 82_115


def test_senses_have_priors_glosses_and_links(graph):
    dog = senses(graph, "dogs")[0]
    assert dog.gloss.startswith("a member of the genus Canis")
    assert dog.aliases["dog"] > 0.5
    assert set(dog.broader) & {sense.key for sense in senses(graph, "canine")}
    assert set(senses(graph, "home plate")[0].related) & {sense.key for sense in senses(graph, "baseball")}


def test_adjectives_lead_to_their_nouns(graph):
    assert "moon" in [sense.name.lower() for sense in senses(graph, "lunar")]


def test_a_word_that_is_mostly_a_verb_links_weakly(graph):
    assert max(sense.aliases.get("think", 0) for sense in senses(graph, "think")) < 0.05
