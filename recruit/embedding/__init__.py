"""Texts to vectors: rows of int8, of length UNIT. A text's vector never depends on the texts beside it.

    WordVectors()                                         # the default for English; installed with Muster
    encoder = Encoder("Xenova/all-MiniLM-L6-v2", cache)   # or a folder; needs the `embeddings` extra
    encoder.encode(texts)
    Linker("en", graphs, encoder=encoder)                 # segments then hold this model's vectors instead

Both read their files on first use, and can be kept and shared between threads. A missing extra, or a model
that cannot be had or run, raises MusterError, so `encode([])` checks a choice.
"""

from recruit.embedding.encoder import Encoder
from recruit.embedding.quantising import UNIT, quantise
from recruit.embedding.static import WordVectors
