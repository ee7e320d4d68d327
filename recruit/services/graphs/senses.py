"""What a graph makes of a phrase."""

from typing import TypedDict

import numpy as np

from muster.errors import MusterError
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.graph import DamagedError, Graph
from recruit.language.words import Language
from recruit.models import Crowd, Pool, StoredGraph
from recruit.services.pools.linkers import WORDNET, cache_folder, current_linking, linker_for, load_graph

LONGEST_PHRASE = 200
MOST_SHOWN = 20
MAIN_TYPES = 12


class GraphSense(TypedDict):
    key: str
    name: str
    gloss: str
    prior: float  # How likely the phrase is to mean this.
    aliases: list[str]
    types: list[str]
    related: list[str]
    narrower: list[str]


def try_phrase(actor: Actor, graph: StoredGraph | None, phrase: str) -> list[GraphSense]:
    """The phrase's likeliest senses in the graph, or in WordNet for None."""
    if len(phrase) > LONGEST_PHRASE:
        raise MusterError(f"A phrase can have {LONGEST_PHRASE} characters at most.", field="phrase")
    opened = open_graph(actor, graph)
    aliases = _aliases(opened, Language(opened.language, cache_folder()), phrase)
    likeliest = sorted(aliases, key=lambda alias: -opened.alias_priors[alias])[:MOST_SHOWN]
    return [_sense(opened, alias) for alias in likeliest]


def main_types(actor: Actor, graph: StoredGraph | None) -> list[str]:
    """The names of the concepts with most under them."""
    opened = open_graph(actor, graph)
    sizes = np.diff(opened.narrower.bounds) + np.diff(opened.members.bounds)
    return list(dict.fromkeys(map(opened.names.text, np.argsort(-sizes, kind="stable")[:MAIN_TYPES])))


def drop_unavailable_senses(pool: Pool) -> None:
    """Remove crowds' chosen senses that the pool's graphs now lack, so that they can be formed again."""
    linker = linker_for(current_linking(pool))

    def offered(phrase: str) -> list[str]:
        return [
            graph.keys.text(graph.alias_concepts[alias])
            for graph in linker.graphs
            for alias in _aliases(graph, linker.language, phrase)
        ]

    for pk, choices in pool.crowds.values_list("pk", "choices"):
        senses = choices.get("senses", {})
        kept = {phrase: key for phrase, key in senses.items() if not key or key in offered(phrase)}
        if kept != senses:
            Crowd.objects.filter(pk=pk, choices=choices).update(choices={**choices, "senses": kept})


def open_graph(actor: Actor, graph: StoredGraph | None) -> Graph:
    actor.require(Role.VIEWER, graph.workspace_id if graph else None)
    if graph is None:
        return load_graph(WORDNET)
    if not graph.ready:
        raise MusterError(f"The graph {graph} is not ready.")
    try:
        return load_graph(graph.folder)
    except DamagedError:
        message = f"The files of {graph} are missing or damaged. Delete it, and add it again."
        raise MusterError(message) from None


def _aliases(graph: Graph, language: Language, phrase: str) -> list[int]:
    return [int(alias) for alias in graph.aliases_of(np.array([language.key(phrase)], np.uint64))[1]]


def _sense(graph: Graph, alias: int) -> GraphSense:
    number = graph.alias_concepts[alias]
    concept = graph.concept(number)
    types, related, narrower = (
        [graph.names.text(other) for other in links.row(number)[:MOST_SHOWN]]
        for links in (graph.broader, graph.related, graph.narrower)
    )
    return GraphSense(
        key=concept.key,
        name=concept.name,
        gloss=concept.gloss,
        prior=round(float(graph.alias_priors[alias]), 4),
        aliases=[name for name in concept.aliases if name != concept.name][:MOST_SHOWN],
        types=types,
        related=related,
        narrower=narrower,
    )
