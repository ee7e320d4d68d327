"""A query as PIN represents it: scored concepts and weighted types (section 4 of the paper)."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from recruit.arrays import Array, distinct
from recruit.formation.explain import Label
from recruit.formation.query import Meaning, QueryPhrase
from recruit.formation.results import Expansion, Phrase
from recruit.formation.scope import Scope

# An alias links to a concept if it has that sense at least this often.
LIKELY = 0.25
MOST_TYPES = 12
TYPES_CONSIDERED = 48
CONCEPTS_PER_TYPE = 16
# A concept with this many narrower ones is broad.
BROAD = 3


@dataclass(frozen=True)
class PinQuery:
    phrases: list[Phrase]
    expansions: list[Expansion]
    terms: dict[int, str]
    worth: dict[int, float]  # For each phrase w, the sum over concepts y of s(w, y) s(y, q).
    types: list[Label]
    weights: Array  # p(z, q).
    type_phrases: list[Array]


def represent(scope: Scope, phrases: list[QueryPhrase]) -> PinQuery:
    """A link's score is how likely the sense is, times the phrase's idf."""
    index = scope.index
    links: defaultdict[int, float] = defaultdict(float)
    terms = {phrase.key: phrase.text for phrase in phrases}
    meanings = []
    for phrase in phrases:
        score = float(index.idf(np.array(phrase.posts)))
        total = sum(meaning.prior for meaning in phrase.meanings)
        likely = [
            meaning for meaning in phrase.meanings if meaning.prior >= LIKELY * phrase.meanings[0].prior > 0
        ]
        # Without a graph's help, a phrase is a concept of its own.
        links[phrase.key] += 0 if likely else score
        for graph, concept, prior in likely:
            meanings.append(Meaning(graph, concept, prior / total))
            for alias in range(*graph.aliases.bounds[concept : concept + 2]):
                key = int(graph.aliases.values[alias])
                if key == phrase.key or graph.alias_priors[alias] >= LIKELY:
                    links[key] += float(graph.alias_priors[alias]) * score * prior / total
                    terms.setdefault(key, graph.alias_texts.text(alias))
    frequencies = index.frequencies(np.fromiter(links, np.uint64))
    scores = np.fromiter(links.values(), float) * index.idf(frequencies)
    worth = {key: score for key, score, used in zip(links, scores.tolist(), frequencies, strict=True) if used}

    synonyms = sorted(worth.keys() - {phrase.key for phrase in phrases}, key=lambda key: (-worth[key], key))
    expansions: list[Expansion] = [
        {"phrase": terms[key], "weight": round(worth[key] / worth[synonyms[0]], 4), "origin": "graph"}
        for key in synonyms
    ]
    described = [phrase.describe(next(iter(phrase.meanings), None)) for phrase in phrases]
    return PinQuery(described, expansions, terms, worth, *_types(scope, meanings))


def _types(scope: Scope, meanings: list[Meaning]) -> tuple[list[Label], Array, list[Array]]:
    """A broad concept's types are its narrower concepts; another's are its parents and topic domains."""
    found: dict[str, tuple[Label, float, Array]] = {}
    for graph, concept, likelihood in meanings:
        kinds = graph.narrower.row(concept)
        if len(kinds) < BROAD:
            kinds = np.union1d(graph.broader.row(concept), graph.related.row(concept))
        branches = graph.narrower.bounds[kinds + 1] - graph.narrower.bounds[kinds]
        for kind in kinds[np.argsort(-branches, kind="stable")[:TYPES_CONSIDERED]]:
            aliases, _ = graph.aliases.places(np.append(kind, graph.narrower.row(kind)[:CONCEPTS_PER_TYPE]))
            aliases = aliases[graph.alias_priors[aliases] >= LIKELY]
            label = Label(
                graph.keys.text(kind),
                graph.names.text(kind),
                [graph.alias_texts.text(at) for at in aliases[:5]],
            )
            found.setdefault(label.key, (label, likelihood, distinct(graph.aliases.values[aliases])))

    candidates = [entry for key, entry in found.items() if key not in scope.options.dropped]
    keys = [keys for *_, keys in candidates]
    used = scope.index.frequencies(np.concatenate([np.empty(0, np.uint64), *keys])) > 0
    used_by_type = np.split(used, np.cumsum([len(row) for row in keys], dtype=int))
    # Equation 2: a type weighs as much as it has linked phrases, here those that the pool uses.
    weights = np.array([entry[1] * row.sum() for entry, row in zip(candidates, used_by_type, strict=False)])
    kept = [at for at in np.argsort(-weights, kind="stable")[:MOST_TYPES] if weights[at] > 0]
    phrases = [keys[at][used_by_type[at]] for at in kept]
    return [candidates[at][0] for at in kept], weights[kept] / weights[kept].sum(), phrases
