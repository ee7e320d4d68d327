"""Telling writing from repetition and from lists of keywords."""

import numpy as np

from recruit.arrays import Array, Ragged
from recruit.language.words import KEY_MULTIPLIER, Kind

BINS = 16  # A power of two.
# Between these Jaccard similarities, a post goes from new to a copy.
SHARED_WORDS = (0.35, 0.65)
SHARED_PAIRS = (0.25, 0.5)
# Prose has at least this part of the pool's usual share of stop words, even in a headline.
FEWEST_STOP_WORDS = 0.25
# Heaps' law: n words of prose hold at least n to this power different ones.
VARIETY = 0.75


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


def novelty(sketches: Array) -> Array:
    """From 1 to 0, how new each post is after those before it. The last two axes are posts and bins."""
    new: Array = np.ones(sketches.shape[:-1])
    for part, (distinct, copied) in zip(np.split(sketches, 2, -1), (SHARED_WORDS, SHARED_PAIRS), strict=True):
        new = np.clip((copied - _nearest_earlier(part)) / (copied - distinct), 0, new)
    return new


def _nearest_earlier(sketches: Array) -> Array:
    """Each post's greatest estimated Jaccard similarity to one before it."""
    # Transposed, so that NumPy's inner loops run over many people and not over one person's few posts.
    count, bins = sketches.shape[-2], np.ascontiguousarray(sketches.T)
    agreed = np.zeros((count, *bins.shape[1:]), np.uint8)
    for values in bins:
        agreed += (values[:, None] == values).view(np.uint8)
    empty = np.ascontiguousarray(np.packbits(sketches == 0, axis=-1)).view(np.uint16).T[0].copy()
    both_empty = np.bitwise_count(empty[:, None] & empty)
    agreed -= both_empty
    agreed[np.tri(count, dtype=bool)] = 0
    similarity: Array = (agreed.astype(np.float32) / np.maximum(BINS - both_empty, 1)).max(axis=0, initial=0)
    return similarity.T.astype(float)


def joint_variety(sketches: Array) -> Array:
    """`variety` for each row's posts taken together, judged by the words that their sketches sample."""
    words = np.sort(sketches[..., :BINS], axis=-2)
    distinct = np.count_nonzero(np.diff(words, axis=-2, prepend=0), axis=(-2, -1))
    return variety(np.count_nonzero(words, axis=(-2, -1)), np.maximum(distinct, 1))


def grammar(content_words: Array, stop_words: Array, usual_ratio: float) -> Array:
    """1 for sentences, falling towards 0 for keywords with nothing between them."""
    expected = np.maximum(FEWEST_STOP_WORDS * usual_ratio * content_words, 1)
    score: Array = np.minimum((stop_words + 1) / expected, 1) ** 2
    return score


def variety(content_words: Array, distinct_words: Array) -> Array:
    """1 for sentences, falling towards 0 for a few words said over and over."""
    score: Array = np.minimum(distinct_words / np.maximum(content_words, 1) ** VARIETY, 1) ** 2
    return score
