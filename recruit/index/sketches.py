"""MinHash sketches, from which near-duplicate posts can be told without their texts."""

import numpy as np

from recruit.arrays import Array, Ragged
from recruit.language.words import KEY_MULTIPLIER, Kind

BINS = 16  # One for each bit of a uint16.


def sketch(stream: Ragged, word_keys: Array, kinds: Array) -> Array:
    """Two one-permutation MinHashes of each text (Li et al., 2012), with 0 for an empty bin.

    That of its content words catches shuffled copies, and that of its pairs of words catches padded ones.
    """
    hashes = (word_keys.astype(np.uint32) | 1).take(stream.values)
    kind_at, cells = kinds.take(stream.values), stream.owners() * np.int32(2 * BINS)
    is_word = (kind_at == Kind.STOP) | (kind_at == Kind.CONTENT)
    pairs = (hashes[:-1] * np.uint32(KEY_MULTIPLIER >> 32) + hashes[1:]) * (is_word[:-1] & is_word[1:])
    sketches = np.zeros(len(stream) * 2 * BINS, np.uint16)
    for first_bin, values in (0, hashes * (kind_at == Kind.CONTENT)), (BINS, pairs):
        bins = ((values >> 8).astype(np.uint8) & BINS - 1) + first_bin
        np.maximum.at(sketches, cells[: len(values)] + bins, (values >> 16).astype(np.uint16))
    return sketches.reshape(len(stream), 2 * BINS)


def similarities(first: Array, second: Array) -> Array:
    """Estimate the Jaccard similarity of each pair of rows: by words or by word pairs, whichever is more."""
    filled = (first | second) != 0
    agreed = (first == second) & filled
    agreed_bins, filled_bins = (
        np.bitwise_count(np.packbits(bins).view(np.uint16)) for bins in (agreed, filled)
    )
    shares = agreed_bins / np.maximum(filled_bins, 1)
    greater: Array = np.maximum(shares[::2], shares[1::2])
    return greater
