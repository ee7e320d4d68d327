"""Telling writing from repetition and from lists of keywords."""

import numpy as np

from recruit.arrays import Array

# Between these shares of words in common, a post goes from new to a copy.
DISTINCT, COPIED = 0.35, 0.65
# Prose has at least this part of the pool's usual share of stop words, even in a headline.
FEWEST_STOP_WORDS = 0.25
# Heaps' law: n words of prose hold at least n to this power different ones.
VARIETY = 0.75


def novelty(sketches: Array) -> Array:
    """From 1 to 0, how new each post is after those before it. The last two axes are posts and bins."""
    count = sketches.shape[-2]
    agreed = np.zeros((*sketches.shape[:-1], count), np.uint8)
    either = np.zeros_like(agreed)
    for values in np.ascontiguousarray(np.moveaxis(sketches, -1, 0)):
        filled = values > 0
        agreed += (values[..., :, None] == values[..., None, :]) & filled[..., None]
        either += filled[..., :, None] | filled[..., None, :]
    agreed *= np.tri(count, k=-1, dtype=np.uint8)
    similarity = (agreed.astype(np.float32) / np.maximum(either, 1)).max(axis=-1, initial=0)
    new: Array = np.clip((COPIED - similarity.astype(float)) / (COPIED - DISTINCT), 0, 1)
    return new


def grammar(content_words: Array, stop_words: Array, usual_ratio: float) -> Array:
    """1 for sentences, falling towards 0 for keywords with nothing between them."""
    expected = np.maximum(FEWEST_STOP_WORDS * usual_ratio * content_words, 1)
    score: Array = np.minimum((stop_words + 1) / expected, 1) ** 2
    return score


def variety(content_words: Array, distinct_words: Array) -> Array:
    """1 for sentences, falling towards 0 for a few words said over and over."""
    score: Array = np.minimum(distinct_words / np.maximum(content_words, 1) ** VARIETY, 1) ** 2
    return score
