"""What one person, or a whole pool, posts about."""

from collections import defaultdict
from typing import TypedDict

import numpy as np

from recruit.arrays import Array
from recruit.graph import Graph
from recruit.index.pool import Index

# A phrase that is used this much is likely to be worth a look-up, and to be nobody's private remark.
FEWEST_USES = 2


class Interest(TypedDict):
    key: str
    name: str
    gloss: str
    weight: float


class Profile(TypedDict):
    concepts: list[Interest]
    types: list[Interest]


def rarity(index: Index, frequencies: Array) -> Array:
    """BM25's inverse document frequency."""
    weights: Array = np.log1p((index.post_count - frequencies + 0.5) / (frequencies + 0.5))
    return weights


def profile(index: Index, person_id: int, limit: int = 20) -> Profile:
    """A person's strongest concepts and types. A phrase that no graph knows is a concept of its own."""
    posts = np.flatnonzero(np.isin(index.authors, index.people([person_id])))
    keys, uses = np.unique(index.contents(posts)[1], return_counts=True)
    frequencies = index.frequencies(keys)
    # How much more the person uses the phrase than the pool does, and nothing for a phrase used once in all.
    scores = uses * np.log1p(uses / max(len(posts), 1) * index.post_count / frequencies) * (frequencies > 1)
    best = np.argsort(-scores, kind="stable")[: 10 * limit]
    keys, scores = keys[best[scores[best] > 0]], scores[best[scores[best] > 0]]

    concepts: defaultdict[tuple[str, str, str], float] = defaultdict(float)
    types: defaultdict[tuple[str, str, str], float] = defaultdict(float)
    linked = np.zeros(len(keys), bool)
    spellings = index.spell(keys)
    for graph in index.linker.graphs:
        for phrase, spelling in enumerate(spellings):
            if (concept := _meant(graph, keys[phrase], spelling)) is not None:
                linked[phrase] = True
                kinds = [*graph.broader.row(concept), *graph.related.row(concept)]
                for tally, number in [(concepts, concept), *((types, kind) for kind in kinds)]:
                    label = (graph.keys.text(number), graph.names.text(number), graph.glosses.text(number))
                    tally[label] += float(scores[phrase])
    for phrase in np.flatnonzero(~linked).tolist():
        concepts[mined_key(keys[phrase]), spellings[phrase], ""] = float(scores[phrase])
    return {"concepts": _strongest(concepts, limit), "types": _strongest(types, limit)}


def frequent_phrases(index: Index, limit: int) -> list[str]:
    """The phrases in most posts, with those that the graphs lack first."""
    keys, which = np.unique(index.column("keys"), return_inverse=True)
    frequencies = np.bincount(
        which, np.concatenate([np.diff(part.postings.bounds) for part in index.segments])
    )
    keys, frequencies = keys[frequencies >= FEWEST_USES], frequencies[frequencies >= FEWEST_USES]
    return index.spell(keys[np.lexsort((-frequencies, index.linker.knows(keys)))[:limit]])


def mined_key(phrase_key: int) -> str:
    return f"phrase:{phrase_key:016x}"


def _meant(graph: Graph, key: int, spelling: str) -> int | None:
    """The concept that a phrase more likely than not means, given the capitals that it is written with."""
    aliases = graph.aliases_of(np.array([key], np.uint64))[1]
    texts = [graph.alias_texts.text(alias) for alias in aliases]
    is_common_noun = any(map(str.islower, texts))

    def fits(alias: int, text: str) -> bool:
        if text.isupper():
            return spelling.startswith(text)
        if text.islower() or not is_common_noun:
            return True
        return not spelling.islower() and text in graph.names.text(graph.alias_concepts[alias])

    priors, fitting = graph.alias_priors[aliases], np.array(list(map(fits, aliases, texts)), bool)
    likely = aliases[fitting & (priors > (1 - priors[~fitting].sum()) / 2)]
    return int(graph.alias_concepts[likely[0]]) if len(likely) else None


def _strongest(tally: dict[tuple[str, str, str], float], limit: int) -> list[Interest]:
    total = sum(tally.values())
    ranked = sorted(tally.items(), key=lambda item: (-item[1], item[0]))[:limit]
    return [
        {"key": key, "name": name, "gloss": gloss, "weight": round(score / total, 4)}
        for (key, name, gloss), score in ranked
    ]
