"""Texts to vectors, by a small sentence-embedding model. This needs the `embeddings` extra.

    encoder = Encoder("Xenova/all-MiniLM-L6-v2", cache)   # or a folder; nothing is read until it is used
    encoder.encode(texts)                                 # a row of int8 for each text, of length UNIT
    Linker("en", graphs, encoder=encoder)                 # segments then hold vectors, and `wise` uses them

A text's vector never depends on the texts encoded with it. An encoder can be kept and shared between threads.
A missing extra, or a model that cannot be had or run, raises MusterError, so `encode([])` checks a choice.
"""

from recruit.embedding.encoder import UNIT, Encoder
