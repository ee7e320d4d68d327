"""A query as phrases, each with the senses that the graphs offer for it."""

from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np

from muster.errors import MusterError
from recruit.formation.results import Phrase
from recruit.formation.scope import Scope
from recruit.formation.wise import constants
from recruit.graph import Graph
from recruit.index import Index
from recruit.language.words import LONGEST_PHRASE, Kind, is_long_number, phrase_key
from recruit.linking import Linker
from recruit.linking.names import names_in_query

MOST_SENSES = 12


class Word(NamedTuple):
    text: str  # In lower case, unless it is a stop word meant as a name.
    searched: bool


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
    words: dict[int, str]  # Its content words, by key.
    tag: int  # The key of its words run together, as in a hashtag without capitals.
    posts: int
    offered: list[Meaning]  # The likeliest first.
    meanings: list[Meaning]  # Those still open: all that are offered, unless the requester chose.
    settled: bool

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


def is_paragraph(linker: Linker, text: str) -> bool:
    words = {word.lower() for word in linker.language.words(text)}
    return sum(linker.language.kind(word) >= Kind.NUMBER for word in words) > constants.SHORT_TOPIC


def read_query(scope: Scope, query: str) -> list[QueryPhrase]:
    """From left to right, the longest phrases that a graph knows or the pool uses."""
    phrases: dict[int, QueryPhrase] = {}
    for is_words, run in groupby(_words(scope.index, query), lambda word: bool(word.text)):
        words = list(run) if is_words else []
        while words:
            length, phrase = _first_phrase(scope, words[:LONGEST_PHRASE])
            if phrase:
                phrases.setdefault(phrase.key, phrase)
            del words[:length]
    return list(phrases.values())


def _words(index: Index, query: str) -> list[Word]:
    language = index.linker.language
    written = language.words(query)
    alone = sum(map(bool, written)) == 1
    words = []
    for text, is_name in zip(written, names_in_query(language, written), strict=True):
        if language.kind(text) == Kind.CONTENT:
            words += [Word(part.lower(), True) for part in _taken_apart(index, text, f"#{text}" in query)]
        elif is_name or (alone and language.may_be_name(text.upper())):
            # As typed if the pool has that, or else in whichever capitals the pool uses more.
            ways = [text, text.upper(), text.capitalize()][text.islower() :]
            uses = index.frequencies(np.array(list(map(language.key, ways)), np.uint64))
            best = 0 if is_name and uses[0] else int(uses.argmax())
            words.append(Word(ways[best], is_name or bool(uses[best])))
        else:
            words.append(Word(text.lower(), is_long_number(text)))
    return words


def _taken_apart(index: Index, word: str, is_tag: bool) -> list[str]:
    """Reads #bigdata as "big data" if the pool writes it so, and a plain word if the pool mostly does."""
    language = index.linker.language
    if not is_tag and index.linker.knows(language.keys([word]))[0]:
        return [word]
    ways = [[word], *([word[:cut], word[cut:]] for cut in range(2, len(word) - 1))]
    keys = np.array([phrase_key(language.keys(way).tolist()) for way in ways], np.uint64)
    uses = index.frequencies(keys)
    if is_tag:
        uses[0] = 0
    return ways[int(uses.argmax())]


def _first_phrase(scope: Scope, words: list[Word]) -> tuple[int, QueryPhrase | None]:
    index, language = scope.index, scope.index.linker.language
    texts = [word.text for word in words]
    word_keys = language.keys(texts).tolist()
    ends = range(1, len(words) + 1)
    keys = np.array([language.key_of(texts[:end], word_keys[:end]) for end in ends], np.uint64)
    tags = np.append(keys[:1], language.keys(list(accumulate(texts))[1:]))
    frequencies = index.frequencies(np.append(keys, tags)).reshape(2, -1).max(axis=0)
    known = index.linker.knows(keys)
    for length in reversed(ends):
        searched = [at for at in range(length) if words[at].searched]
        if searched and (length == 1 or known[length - 1] or frequencies[length - 1]):
            text, key = " ".join(texts[:length]), int(keys[length - 1])
            offered = _meanings(index, key, text.lower())
            choice = scope.options.senses.get(text)
            meanings = [meaning for meaning in offered if choice in (None, meaning.key)]
            if choice and not meanings:
                raise MusterError(f"The pool’s graphs have no such sense of “{text}”.", field="senses")
            return length, QueryPhrase(
                text=text,
                key=key,
                words={language.key_of([texts[at]], [word_keys[at]]): texts[at] for at in searched},
                tag=int(tags[length - 1]),
                posts=int(frequencies[length - 1]),
                offered=offered,
                meanings=meanings,
                settled=choice is not None,
            )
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
