"""Which sense of a phrase is meant, and which of the graph's phrases under it the pool confirms."""

import math
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array, distinct, locate, without
from recruit.formation.query import Meaning, QueryPhrase
from recruit.formation.sampling import Sample
from recruit.formation.scope import Scope
from recruit.formation.scoring import PostScores, score_posts
from recruit.index import Index
from recruit.index.summaries import rarity
from recruit.language.words import Kind

MOST_CONCEPTS = 1500
# An alias stands for a family of concepts if it means one of them at least this often.
LIKELY = 0.3
# How much likelier a sense is for each other word of the query that points to it.
QUERY_HINT = 3
# What an acronym counts for, against the phrase that it may stand for.
ACRONYM = 0.5
# What is left of a post's score with no sign of the sense that the requester chose, or signs of another.
UNCLEAR, OTHER_SENSE = 0.25, 0.02


class Family(NamedTuple):
    """The phrases of a sense and of the concepts under it or in its domain."""

    keys: Array  # Sorted.
    priors: Array


def family(meaning: Meaning, most: int = MOST_CONCEPTS) -> Family:
    graph = meaning.graph
    aliases, _ = graph.aliases.places(graph.below(np.array([meaning.concept]), most))
    keys, which = np.unique(graph.aliases.values[aliases], return_inverse=True)
    priors = np.bincount(which, graph.alias_priors[aliases])
    return Family(keys[priors >= LIKELY], priors[priors >= LIKELY])


def signs(index: Index, meaning: Meaning, members: Family) -> Array:
    """Phrases that point to a sense: its family, the concepts above it, and the words of its gloss."""
    graph, language = meaning.graph, index.linker.language
    near = np.concatenate(
        [[meaning.concept], graph.broader.row(meaning.concept), graph.related.row(meaning.concept)]
    )
    words = re.findall(r"\w+", graph.glosses.text(meaning.concept))
    gloss = language.keys([word for word in words if language.kind(word) == Kind.CONTENT])
    return distinct(np.concatenate([members.keys, graph.aliases.take(near).values, gloss]))


def choose_sense(phrase: QueryPhrase, sample: Sample, other_words: Collection[int]) -> Meaning | None:
    """The sense with the best mix of prior, support in the phrase's posts, and support in the query."""
    if len(phrase.meanings) < 2:
        return next(iter(phrase.meanings), None)
    # An acronym means what the pool spells it out as.
    spelled_out = [_spelled_out(sample.index, phrase, meaning) for meaning in phrase.meanings]
    if any(spelled_out):
        return phrase.meanings[int(np.argmax(spelled_out))]
    if not phrase.posts:
        return max(phrase.meanings, key=lambda meaning: _presence(sample.index, meaning))
    clues = [_clues(sample.index, phrase, meaning) for meaning in phrase.meanings]
    confirmed = sample.associates(distinct(np.concatenate(clues)))
    hints = np.fromiter(other_words, np.uint64)

    def likelihood(meaning: Meaning, keys: Array) -> float:
        support = sample.support(confirmed, keys)
        return float((1 + support) * math.sqrt(meaning.prior) * QUERY_HINT ** len(locate(keys, hints)[0]))

    return phrase.meanings[int(np.argmax(list(map(likelihood, phrase.meanings, clues))))]


def synonyms(index: Index, phrase: QueryPhrase, meaning: Meaning) -> dict[int, float]:
    """Weights for the sense's other names that need no confirming: long ones, and the phrase's acronym."""
    own, trust = set(phrase.text.lower().split()), {}
    for key, name, prior in _names(meaning):
        if " " in name and prior >= LIKELY and not own <= set(name.lower().split()):
            trust[key] = prior
        elif name == _acronym(phrase.text):
            trust[key] = ACRONYM
    uses = index.frequencies(np.fromiter(trust, np.uint64))
    weights = zip(trust, rarity(index, uses).tolist(), uses, strict=True)
    return {key: trust[key] * weight for key, weight, used in weights if used and key not in phrase.keys}


def _names(meaning: Meaning) -> Iterator[tuple[int, str, float]]:
    graph, concept, _ = meaning
    for alias in range(*graph.aliases.bounds[concept : concept + 2]):
        yield (
            int(graph.aliases.values[alias]),
            graph.alias_texts.text(alias),
            float(graph.alias_priors[alias]),
        )


def _acronym(name: str) -> str:
    words = name.upper().split()
    return "".join(word[0] for word in words) if len(words) > 1 else ""


def _spelled_out(index: Index, phrase: QueryPhrase, meaning: Meaning) -> int:
    keys = [key for key, name, _ in _names(meaning) if _acronym(name) == phrase.text.upper()]
    return int(index.frequencies(np.array(keys, np.uint64)).sum()) if keys else 0


def in_sense(scope: Scope, phrase: QueryPhrase, posts: PostScores) -> PostScores:
    """Mark down the posts that do not use a phrase in the sense that the requester chose."""
    if not (phrase.settled and phrase.meanings and len(phrase.offered) > 1):
        return posts
    own = _clues(scope.index, phrase, phrase.meanings[0])
    rivals = [
        _clues(scope.index, phrase, meaning) for meaning in phrase.offered if meaning not in phrase.meanings
    ]
    support = []
    for keys in own, distinct(np.concatenate(rivals)):
        weights = rarity(scope.index, scope.index.frequencies(keys))
        support.append(score_posts(scope, dict(zip(keys.tolist(), weights, strict=True))).at(posts.posts))
    factors = np.select([support[0] > support[1], support[0] < support[1]], [1, OTHER_SENSE], UNCLEAR)
    return PostScores(posts.posts, posts.scores * factors)


def _presence(index: Index, meaning: Meaning) -> float:
    """For a phrase that nobody uses: the sense's prior, raised by how much the pool says under it."""
    posts = int(index.frequencies(family(meaning).keys).sum())
    return meaning.prior * (0.01 + math.log1p(posts))


def _clues(index: Index, phrase: QueryPhrase, meaning: Meaning) -> Array:
    return without(signs(index, meaning, family(meaning)), np.array(phrase.keys, np.uint64))
