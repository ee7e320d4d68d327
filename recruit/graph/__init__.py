"""Concept graphs: one structure, and one module per provider.

A provider yields `Concept` records:

    espresso = Concept(
        key="table:espresso", name="espresso", aliases={"short black": 0.8}, gloss="strong coffee",
        broader=["table:coffee"], related=["table:barista"],
    )
    graph = Graph.build([espresso, ...], language="en")
    graph.save(folder)            # a new folder, whole or not at all; one that exists is left as it is
    graph = Graph.load(folder)    # memory-mapped; raises DamagedError if missing or altered
    len(graph), list(graph)       # its size, and its records again
    graph = wordnet(cache)        # compiled once into the cache folder, safely if processes race

A type needs a record of its own, since links to unknown keys are dropped. Where the priors of one alias add
up to more than 1 over its concepts, they are scaled down. A pool's graphs are combined by giving them all
to its `Linker`; it may have none.
"""

from recruit.arrays import DamagedError
from recruit.graph.structure import Concept, Graph
from recruit.graph.wordnet import wordnet
