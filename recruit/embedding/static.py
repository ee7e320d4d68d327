"""Static word vectors: WordLlama's table, read from its installed package."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from itertools import chain
from typing import Any

import numpy as np

from recruit.arrays import Array, Ragged, offsets
from recruit.embedding.quantising import quantise

LANGUAGE = "en"
# The table was trained so that its first columns work alone, and the other 128 add nothing to a crowd.
DIMENSIONS = 128
TEXTS_AT_ONCE = 1000  # Their sums fit in the processor's cache.


class WordVectors:
    """A word's vector is the sum of its tokens', and a text's is the sum of its words'."""

    def __init__(self) -> None:
        self.name = f"wordllama-{distribution('wordllama').version}-{DIMENSIONS}"

    def of_words(self, words: Sequence[str]) -> Array:
        """Return a row for each word. The longer a vector is, the more its word says."""
        tokenizer, table = _load()
        encodings = tokenizer.encode_batch([word.lower() for word in words], add_special_tokens=False)
        tokens = np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), np.int32)
        return _sum_rows(table, Ragged(offsets([len(encoding) for encoding in encodings]), tokens))

    def of_texts(self, words: Sequence[str], texts: Ragged) -> Array:
        """Return a quantised row for each text, which is given as indices into `words`."""
        table, vectors = self.of_words(words), np.empty((len(texts), DIMENSIONS), np.int8)
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            end = start + TEXTS_AT_ONCE
            vectors[start:end] = quantise(_sum_rows(table, texts.rows_between(start, end)))
        return vectors

    def cosine(self, word: str, other: str) -> float:
        first, second = map(_word_vector, (word.lower(), other.lower()))
        return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or 1))


@cache
def _load() -> tuple[Any, Array]:
    """Read the two files directly, because the package's own loader tries to download its tokenizer."""
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    locate = distribution("wordllama").locate_file
    tokenizer = Tokenizer.from_file(str(locate("wordllama/tokenizers/l2_supercat_tokenizer_config.json")))
    weights = load_file(str(locate("wordllama/weights/l2_supercat_256.safetensors")))["embedding.weight"]
    return tokenizer.compile(), weights[:, :DIMENSIONS].astype(np.float32)


def _word_vector(word: str) -> Array:
    tokenizer, table = _load()
    vector: Array = table[tokenizer.encode(word, add_special_tokens=False).ids].sum(axis=0)
    return vector


def _sum_rows(table: Array, rows: Ragged) -> Array:
    """Each sum is taken in its own row's order, so a vector never depends on the rest of the batch."""
    from scipy.sparse import csr_array

    ones = np.ones(len(rows.values), np.float32)
    sums: Array = csr_array((ones, rows.values, rows.bounds), (len(rows), len(table))) @ table
    return sums
