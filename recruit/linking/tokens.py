"""A batch of texts as numbered words. Each distinct chunk, or run without spaces, is split only once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count

import numpy as np

from recruit.arrays import Array, Ragged
from recruit.language.words import BREAK, Language

# Stands for the end of a line, after which a capital says nothing. It holds no word and ends no phrase.
NEW_LINE = "\ue000"
END = " "  # No text can have this chunk.


class TokenStream:
    """`words` are distinct. `stream` has each text as their numbers, and ends it with a break, which is 0."""

    def __init__(self, language: Language, texts: Sequence[str]) -> None:
        chunks: defaultdict[str, int] = defaultdict(count(1).__next__, {END: 0})
        self._in_order = np.fromiter(map(chunks.__getitem__, chain.from_iterable(_chunks(texts))), np.int32)
        self._chunks = list(chunks)
        pieces, bounds = [BREAK], [0, 1]
        for chunk in self._chunks[1:]:
            if chunk != NEW_LINE:
                pieces += language.split(chunk)
            bounds.append(len(pieces))
        words: defaultdict[str, int] = defaultdict(count(1).__next__, {BREAK: 0})
        numbers = np.fromiter(map(words.__getitem__, pieces), np.int32)
        read = Ragged(np.array(bounds, np.int32), numbers).take(self._in_order)
        self._chunk_bounds = read.bounds
        self.words = list(words)
        self.stream = Ragged(np.append(0, read.bounds[np.flatnonzero(self._in_order == 0) + 1]), read.values)

    def places(self, test: Callable[[str], bool], among: Array) -> Array:
        """Where the words that pass the test stand. Only those marked in `among` are tried."""
        passed = among.copy()
        passed[among] = [test(self.words[word]) for word in np.flatnonzero(among).tolist()]
        return np.flatnonzero(passed.take(self.stream.values))

    def mid_sentence(self, places: Array) -> Array:
        """Whether each of these words is in the same sentence as the chunk before its own."""
        before = self._in_order[self._chunk_bounds.searchsorted(places, "right") - 2]
        chunks, which = np.unique(before, return_inverse=True)
        return np.array([_continues(self._chunks[chunk]) for chunk in chunks.tolist()], bool).take(which)


def _chunks(texts: Sequence[str]) -> Iterator[list[str]]:
    line_break = f" {NEW_LINE} "
    for text in texts:
        chunks = text.replace("\n", line_break).split()
        chunks.append(END)
        yield chunks


def _continues(chunk: str) -> bool:
    return (chunk[-1].isalnum() or chunk[-1] in ",;&/+") and not chunk.startswith(("@", "http"))
