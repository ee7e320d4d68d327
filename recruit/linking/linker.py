"""Words to phrases, for a whole batch of texts at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile
from pathlib import Path
from typing import Any

import numpy as np

from muster.errors import MusterError
from recruit.arrays import Array, Ragged, locate, offsets, ranges
from recruit.embedding import Encoder, WordVectors, static
from recruit.graph import Graph
from recruit.language.stems import SUFFIX_BITS, suffix_bit
from recruit.language.words import BREAK, KEY_MULTIPLIER, LONGEST_PHRASE, Kind, Language, is_long_number
from recruit.linking.names import names_in_posts
from recruit.linking.tokens import TokenStream


@dataclass(frozen=True)
class Links:
    """Every phrase in a batch of texts. A spelling is one distinct way in which a phrase was written.

    The first spellings are the words themselves, whether or not they are phrases.
    """

    words: list[str]
    kinds: Array  # Of each word.
    word_keys: Array
    stream: Ragged  # Each text's words, ending in a break.
    spellings: Ragged  # Each spelling's words.
    keys: Array  # Each spelling's phrase key.
    in_graph: Array  # Whether each spelling is an alias in a graph.
    text_of: Array  # The text of each occurrence.
    spelling_of: Array  # The spelling of each occurrence.
    content_words: Array  # For each text.
    stop_words: Array  # For each text.

    def content_stream(self) -> Ragged:
        """Return each text's content words."""
        places = np.flatnonzero((self.kinds == Kind.CONTENT).take(self.stream.values))
        return Ragged(places.searchsorted(self.stream.bounds), self.stream.values.take(places))

    def spell(self, spelling: int) -> str:
        return " ".join(self.words[word] for word in self.spellings.row(spelling))


class Linker:
    """Finds the phrases in texts: content words, pairs of them, and the graphs' aliases.

    Graphs in another language are left out. `pipeline` names an installed spaCy pipeline, whose noun chunks
    and named entities become phrases too. An `encoder` makes posts' vectors in place of the word vectors.
    """

    def __init__(
        self,
        language: str = "en",
        graphs: Iterable[Graph] = (),
        pipeline: str | None = None,
        *,
        cache: Path | None = None,
        encoder: Encoder | None = None,
    ) -> None:
        self.language = Language(language, cache)
        self.graphs = tuple(graph for graph in graphs if graph.language == language)
        self.pipeline = pipeline
        self.encoder = encoder
        self.word_vectors = WordVectors() if language == static.LANGUAGE else None

    def knows(self, keys: Array) -> Array:
        """Which phrases are aliases in a graph."""
        return _among(keys, [graph.phrase_keys for graph in self.graphs])

    def is_form_of(self, word: str, other: str, min_cosine: float) -> bool:
        """Whether a word that is searched for also means this other word with the same stem."""
        own, theirs = (suffix_bit(self.language.code, each) for each in (word, other))
        if own == theirs or self.word_vectors is None:
            return True
        # Interpretability and transformers are subjects of their own, whatever their vectors say.
        if SUFFIX_BITS["abl"] in (own, theirs) or own == SUFFIX_BITS["er"]:
            return False
        return self.word_vectors.cosine(word, other) >= min_cosine

    def link(self, texts: Sequence[str]) -> Links:
        tokens = TokenStream(self.language, texts)
        words, stream = tokens.words, tokens.stream
        word_keys = self.language.keys(words)
        word_kinds = np.fromiter(map(self.language.kind, words), np.uint8, len(words))
        kinds, text_at = word_kinds.take(stream.values), stream.owners()
        names = names_in_posts(self.language, tokens, word_kinds)
        kinds[names] = Kind.CONTENT
        content = np.flatnonzero(kinds == Kind.CONTENT)
        numbers = tokens.places(is_long_number, among=word_kinds == Kind.NUMBER)
        lone_keys = word_keys.copy()
        for name in np.unique(stream.values[names]).tolist():
            lone_keys[name] = self.language.key_of([words[name]], [int(word_keys[name])])

        starts, spelling_of = [content, numbers], [stream.values[content], stream.values[numbers]]
        keys, spellings = [lone_keys], [np.arange(len(words), dtype=np.int32)[:, None]]
        named = self._named(texts, words, stream)
        for length, found in self._longer_phrases(stream.values, word_keys, kinds):
            at = np.union1d(found, named[length]) if named.get(length) else found
            distinct, which = _distinct_runs(stream.values, at, length, len(words))
            starts.append(at)
            spelling_of.append((which + sum(map(len, keys))).astype(np.int32))
            spellings.append(distinct)
            keys.append(_phrase_keys(word_keys[distinct]))

        sizes = np.repeat([rows.shape[1] for rows in spellings], [len(rows) for rows in spellings])
        all_keys = np.concatenate(keys)
        return Links(
            words=words,
            kinds=word_kinds,
            word_keys=word_keys,
            stream=stream,
            spellings=Ragged(offsets(sizes), np.concatenate([rows.ravel() for rows in spellings])),
            keys=all_keys,
            in_graph=self.knows(all_keys),
            text_of=text_at[np.concatenate(starts)],
            spelling_of=np.concatenate(spelling_of),
            content_words=np.diff(content.searchsorted(stream.bounds)),
            stop_words=np.add.reduceat(kinds == Kind.STOP, stream.bounds[:-1], dtype=np.int32),
        )

    def _longer_phrases(self, stream: Array, word_keys: Array, kinds: Array) -> Iterator[tuple[int, Array]]:
        """Each length from two up, with the places where a phrase of that length starts."""
        wholes = [graph.phrase_keys for graph in self.graphs]
        beginnings = [graph.prefix_keys for graph in self.graphs]
        at = np.flatnonzero(_among(word_keys, beginnings).take(stream[:-1]) & (kinds[1:] != Kind.BREAK))
        keys = word_keys.take(stream.take(at))
        for length in range(2, LONGEST_PHRASE + 1):
            keys = keys * np.uint64(KEY_MULTIPLIER) + word_keys.take(stream.take(at + length - 1))
            found = at[_among(keys, wholes)]
            places = ranges(found, np.full(len(found), length))
            found = found[(kinds[places] == Kind.CONTENT).reshape(-1, length).any(axis=1)]
            if length == 2:
                pairs = (kinds[:-1] == Kind.CONTENT) & (kinds[1:] >= Kind.NUMBER)
                pairs[found] = True
                found = np.flatnonzero(pairs)
            yield length, found
            going_on = _among(keys, beginnings) & (kinds[at + length] != Kind.BREAK)
            at, keys = at[going_on], keys[going_on]

    def _named(self, texts: Sequence[str], words: list[str], stream: Ragged) -> dict[int, list[int]]:
        """Where the pipeline's noun chunks and named entities start, by their length in words."""
        starts: defaultdict[int, list[int]] = defaultdict(list)
        for number, document in enumerate(self._nlp.pipe(texts) if self.pipeline else ()):
            written = [words[word] for word in stream.row(number)]
            for span in [*document.ents, *(document.noun_chunks if document.has_annotation("DEP") else ())]:
                name = list(
                    dropwhile(
                        lambda word: self.language.kind(word) < Kind.NUMBER, self.language.words(span.text)
                    )
                )
                if BREAK not in name and any(self.language.kind(word) == Kind.CONTENT for word in name):
                    places = (at for at in range(len(written)) if written[at : at + len(name)] == name)
                    starts[len(name)] += (stream.bounds[number] + at for at in places)
        return starts

    @cached_property
    def _nlp(self) -> Any:
        import spacy

        # spacy.load would also take a path, or import any package that it is given the name of.
        if self.pipeline not in spacy.util.get_installed_models():
            raise MusterError(f"No spaCy pipeline named “{self.pipeline}” is installed.", field="pipeline")
        return spacy.load(self.pipeline)


def _phrase_keys(word_keys: Array) -> Array:
    keys: Array = word_keys[:, 0]
    for column in word_keys.T[1:]:
        keys = keys * np.uint64(KEY_MULTIPLIER) + column
    return keys


def _distinct_runs(stream: Array, starts: Array, length: int, words: int) -> tuple[Array, Array]:
    """The distinct runs of words at these starts, and which of them each start has."""
    which = stream[starts].astype(np.int64)
    for step in range(1, length):
        distinct, which = np.unique(which * words + stream[starts + step], return_inverse=True)
    example = np.empty(len(distinct), np.int64)
    example[which] = starts
    return stream[example[:, None] + np.arange(length)], which


def _among(keys: Array, tables: Sequence[Array]) -> Array:
    """Which keys are in any of the sorted tables."""
    found = np.zeros(len(keys), bool)
    for table in tables:
        maybe = np.arange(len(keys))
        if len(keys) > len(table):
            # Keys are hashes, so their low bits rule most of them out faster than a search can.
            mask = np.uint64(2 ** (16 * len(table)).bit_length() - 1)
            sieve = np.zeros(int(mask) + 1, bool)
            sieve[(table & mask).view(np.int64)] = True
            maybe = np.flatnonzero(sieve.take((keys & mask).view(np.int64)))
        found[maybe[locate(table, keys[maybe])[0]]] = True
    return found
