"""A query as phrases, each with the senses that the graphs offer for it."""

from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from muster.errors import MusterError
from recruit.formation.results import Phrase
from recruit.formation.scope import Scope
from recruit.graph import Graph
from recruit.index import Index
from recruit.linking.words import LONGEST_PHRASE, Kind, phrase_key

LONGEST_QUERY = 500
MOST_PHRASES = 20
MOST_SENSES = 12


class Meaning(NamedTuple):
    graph: Graph
    concept: int
    prior: float

    @property
    def key(self) -> str:
        return self.graph.keys.text(self.concept)


@dataclass(frozen=True)
class QueryPhrase:
    text: str
    key: int
    words: list[int]  # The keys of its content words.
    tag: int  # The key of its words run together, as in a hashtag without capitals.
    posts: int
    offered: list[Meaning]  # The likeliest first.
    meanings: list[Meaning]  # Those still open: all that are offered, unless the requester chose.
    settled: bool

    @property
    def keys(self) -> list[int]:
        return list(dict.fromkeys([self.key, self.tag, *self.words]))

    def describe(self, chosen: Meaning | None) -> Phrase:
        return {
            "text": self.text,
            "posts": self.posts,
            "sense": chosen.key if chosen else None,
            "senses": [
                {"key": graph.keys.text(at), "name": graph.names.text(at), "gloss": graph.glosses.text(at)}
                for graph, at, _ in self.offered
            ],
        }


def read_query(scope: Scope, query: str) -> list[QueryPhrase]:
    """From left to right, the longest phrases that a graph knows or the pool uses."""
    if not query.strip():
        raise MusterError("Type a topic to look for.", field="query")
    if len(query) > LONGEST_QUERY:
        raise MusterError(f"A topic can be at most {LONGEST_QUERY} characters long.", field="query")
    phrases: dict[int, QueryPhrase] = {}
    for is_words, run in groupby(scope.index.linker.language.words(query), bool):
        words = list(run) if is_words else []
        while words:
            length, phrase = _first_phrase(scope, words[:LONGEST_PHRASE])
            if phrase:
                phrases.setdefault(phrase.key, phrase)
            del words[:length]
    if len(phrases) > MOST_PHRASES:
        raise MusterError(f"A topic can have at most {MOST_PHRASES} phrases.", field="query")
    return list(phrases.values())


def _first_phrase(scope: Scope, words: list[str]) -> tuple[int, QueryPhrase | None]:
    index, language = scope.index, scope.index.linker.language
    word_keys = language.keys(words).tolist()
    keys = np.array([phrase_key(word_keys[:end]) for end in range(1, len(words) + 1)], np.uint64)
    tags = language.keys(list(accumulate(words)))
    frequencies, known = index.frequencies(keys), index.linker.knows(keys)
    frequencies[1:] = np.maximum(frequencies[1:], index.frequencies(tags[1:]))
    for length in range(len(words), 0, -1):
        content = [word_keys[at] for at in range(length) if language.kind(words[at]) == Kind.CONTENT]
        if content and (length == 1 or known[length - 1] or frequencies[length - 1]):
            text, key = " ".join(words[:length]).lower(), int(keys[length - 1])
            offered = _meanings(index, key, text)
            choice = scope.options.senses.get(text)
            meanings = [meaning for meaning in offered if choice in (None, meaning.key)]
            if choice and not meanings:
                raise MusterError(f"The pool’s graphs have no such sense of “{text}”.", field="senses")
            tag, posts = int(tags[length - 1]), int(frequencies[length - 1])
            return length, QueryPhrase(text, key, content, tag, posts, offered, meanings, choice is not None)
    return 1, None


def _meanings(index: Index, key: int, text: str) -> list[Meaning]:
    meanings = []
    for graph in index.linker.graphs:
        for alias in graph.aliases_of(np.array([key], np.uint64))[1]:
            # Stems run "electronics" and "electron" together, so the spelling has its say as well.
            written = graph.alias_texts.text(alias).lower()
            likeness = 1 if written == text else 0.5 if text.startswith(written) else 0.1
            prior = float(graph.alias_priors[alias]) * likeness
            meanings.append(Meaning(graph, int(graph.alias_concepts[alias]), prior))
    return sorted(meanings, key=lambda meaning: -meaning.prior)[:MOST_SENSES]
