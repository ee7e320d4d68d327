"""Guards against floods and keyword stuffing. Each gives a factor from 0 to 1 for every post."""

import numpy as np

from recruit.arrays import Array, distinct, ranges, sorted_with_order
from recruit.formation.scoring import places_in_groups
from recruit.formation.wise import constants
from recruit.index import Index
from recruit.index.sketches import BINS, similarities


def prose(index: Index, posts: Array) -> Array:
    """How much each post reads like writing, and not like a list of keywords or one word over and over."""
    words, stop_words, distinct_words = (
        index.take(name, posts) for name in ("lengths", "stop_words", "distinct_words")
    )
    return _prose(index, words, stop_words, words, distinct_words)


def credit(index: Index, posts: Array, authors: Array) -> Array:
    """How far each post counts for its author, given the best first. Authors are numbered without gaps."""
    factors, counted = np.zeros(len(posts)), places_in_groups(authors) < constants.POSTS_PER_PERSON
    posts, authors = posts[counted], authors[counted]
    factors[counted] = novelty(index, posts, authors) * _joint_prose(index, posts, authors)
    return factors


def _joint_prose(index: Index, posts: Array, groups: Array) -> Array:
    """`prose` for each group's posts together: one short list passes for a headline, but a set does not."""
    words, stop_words = (np.bincount(groups, index.take(name, posts)) for name in ("lengths", "stop_words"))
    # A sketch holds a sample of its post's words, as 16-bit hashes.
    hashes = index.take("sketches", posts)[:, :BINS]
    sampled = (groups[:, None].astype(np.int64) << 16 | hashes)[hashes > 0]
    uses, different = (np.bincount(each >> 16, minlength=len(words)) for each in (sampled, distinct(sampled)))
    return _prose(index, words, stop_words, uses, different).take(groups)


def novelty(index: Index, posts: Array, groups: Array) -> Array:
    """How new each post is after the earlier ones of its group."""
    _, order = sorted_with_order(groups)
    earlier_posts = places_in_groups(groups).take(order)
    later = np.arange(len(posts)).repeat(earlier_posts)
    earlier = ranges(np.arange(len(posts)) - earlier_posts, earlier_posts)
    sketches = index.take("sketches", posts.take(order))
    nearest = np.zeros(len(posts))
    np.maximum.at(
        nearest, order.take(later), similarities(sketches.take(later, 0), sketches.take(earlier, 0))
    )
    return np.clip(2 * (1 - nearest / constants.COPY_SIMILARITY), 0, 1)


def _prose(index: Index, words: Array, stop_words: Array, uses: Array, different: Array) -> Array:
    expected_stop_words = np.maximum(constants.MIN_STOP_WORDS * index.stop_ratio * words, 1)
    grammar = np.minimum((stop_words + 1) / expected_stop_words, 1)
    variety = np.minimum(np.maximum(different, 1) / np.maximum(uses, 1) ** constants.HEAPS_EXPONENT, 1)
    factors: Array = (grammar * variety) ** 2
    return factors
