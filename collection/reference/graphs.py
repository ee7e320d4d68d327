"""The entries of a graph, or of the part of it that falls under one concept."""

from collections.abc import Iterator, Sequence

import numpy as np

from collection.reference.entries import DESCRIPTION, Entry, tidy_cell
from collection.target import AttributeKind, ListAttribute
from muster.errors import MusterError
from recruit.graph import Graph
from recruit.language.words import Language

OTHER_SENSES_NOTED = 4


class GraphEntries:
    """A concept gets the value of a choice that it falls under, as a kestrel does under "bird of prey"."""

    def __init__(self, graph: Graph, under: str, attributes: Sequence[ListAttribute]) -> None:
        self._graph, self._language = graph, Language(graph.language)
        self.notes: list[str] = []
        self.concepts = sorted(self._narrowed(under)) if under else range(len(graph))
        self._choices = [
            {value.name: self._below(self._senses(value.name)) for value in attribute.values}
            for attribute in attributes
            if attribute.kind == AttributeKind.CHOICE
        ]
        self.headings = [
            DESCRIPTION,
            *(each.name for each in attributes if each.kind == AttributeKind.CHOICE),
        ]

    def __iter__(self) -> Iterator[Entry]:
        for number in self.concepts:
            concept = self._graph.concept(number)
            values = (
                "|".join(name for name, below in each.items() if number in below) for each in self._choices
            )
            # The key of a concept from a table ends in the id that the table gave it, if it gave one.
            identifier = concept.key.removeprefix(f"table:{concept.name.casefold()}:")
            if name := tidy_cell(concept.name):
                cells = [tidy_cell(cell) for cell in (concept.gloss, *values)]
                yield Entry(tidy_cell(identifier), name, list(map(tidy_cell, concept.aliases)), cells)

    def _narrowed(self, under: str) -> set[int]:
        """What falls under the concept with this key, or under the sense of this name with most below it."""
        graph = self._graph
        senses = self._senses(under) or [n for n in range(len(graph)) if graph.keys.text(n) == under]
        below = {sense: found for sense in senses if (found := self._below([sense]))}
        if not below:
            raise MusterError(f"Nothing in that graph falls under “{under[:100]}”.", field="under")
        widest, *others = sorted(below, key=lambda sense: -len(below[sense]))
        self.notes.append(f"It has what falls under {self._described(widest)}.")
        self.notes += [
            f"For {self._described(sense)}, narrow it to {graph.keys.text(sense)} instead."
            for sense in others[:OTHER_SENSES_NOTED]
        ]
        return below[widest]

    def _described(self, concept: int) -> str:
        gloss = tidy_cell(self._graph.glosses.text(concept))
        return f"“{tidy_cell(self._graph.names.text(concept))}”" + (f" ({gloss})" if gloss else "")

    def _senses(self, phrase: str) -> list[int]:
        _, aliases = self._graph.aliases_of(np.array([self._language.key(phrase)], np.uint64))
        return list(map(int, self._graph.alias_concepts[aliases]))

    def _below(self, concepts: Sequence[int]) -> set[int]:
        found, level = set[int](), set(concepts)
        while level:
            level = set(self._graph.narrower.take(np.array(sorted(level))).values.tolist()) - found
            found |= level
        return found
