"""Taking people out of a segment, which is many times quicker than linking everybody else's posts again."""

from pathlib import Path

import numpy as np

from recruit import arrays
from recruit.arrays import Array, Ragged
from recruit.index.segment import MOST_REPEATS, Segment


def write_without(folder: Path, segment: Segment, person_ids: list[int]) -> bool:
    """Write the segment without these people's posts, or any word that only they used.

    Return False, and write nothing, if the segment does not record enough and has to be built again.
    """
    kept_people = ~np.isin(segment.person_ids, person_ids)
    kept_posts = kept_people[segment.people]
    kept_postings = kept_posts[segment.postings.values]
    if segment.variants is None or not kept_posts.any() or MOST_REPEATS in segment.counts[~kept_postings]:
        return False
    spelling_counts = _spelling_counts(segment, segment.variants, kept_posts, kept_postings)
    kept_spellings = spelling_counts > 0
    kept_phrases = np.logical_or.reduceat(kept_spellings, segment.spelling_bounds[:-1])
    spellings, contents = _rows(segment.spellings, kept_spellings), _rows(segment.contents, kept_posts)
    kept_words = np.bincount(spellings.values, minlength=len(segment.words)) > 0
    variant_posts, variant_spellings = segment.variants[:, kept_posts[segment.variants[0]]]
    rest = Segment(
        language=segment.language,
        model=segment.model,
        model_checksum=segment.model_checksum,
        person_ids=segment.person_ids[kept_people],
        person_names=_rows(segment.person_names, kept_people),
        person_hashes=segment.person_hashes[kept_people],
        post_ids=segment.post_ids[kept_posts],
        people=_renumbered(segment.people[kept_posts], kept_people),
        times=segment.times[kept_posts],
        lengths=segment.lengths[kept_posts],
        stop_words=segment.stop_words[kept_posts],
        distinct_words=segment.distinct_words[kept_posts],
        link_totals=segment.link_totals[kept_posts],
        fingerprints=segment.fingerprints[kept_posts],
        sketches=segment.sketches[kept_posts],
        vectors=segment.vectors[kept_posts],
        contents=Ragged(contents.bounds, _renumbered(contents.values, kept_phrases)),
        keys=segment.keys[kept_phrases],
        postings=Ragged(
            _bounds(segment.postings.bounds, kept_phrases, kept_postings),
            _renumbered(segment.postings.values[kept_postings], kept_posts),
        ),
        counts=segment.counts[kept_postings],
        suffixes=segment.suffixes[kept_postings],
        spelling_bounds=_bounds(segment.spelling_bounds, kept_phrases, kept_spellings),
        spellings=Ragged(spellings.bounds, _renumbered(spellings.values, kept_words)),
        spelling_counts=spelling_counts[kept_spellings],
        spelling_hashes=segment.spelling_hashes[kept_spellings],
        words=_rows(segment.words, kept_words),
        vector_sum=segment.vector_sum - segment.vectors[~kept_posts].sum(axis=0, dtype=np.int64),
        variants=np.stack(
            [_renumbered(variant_posts, kept_posts), _renumbered(variant_spellings, kept_spellings)]
        ),
    )
    arrays.save(folder, vars(rest))
    return True


def _spelling_counts(segment: Segment, variants: Array, kept_posts: Array, kept_postings: Array) -> Array:
    """Return how often the kept posts use each spelling."""
    posts, spellings = variants
    spelling_count, removed = len(segment.spelling_counts), np.flatnonzero(~kept_postings)
    lost = np.bincount(spellings[~kept_posts[posts]], minlength=spelling_count)
    phrases = segment.postings.bounds.searchsorted(removed, "right") - 1
    lost_by_phrase = np.bincount(phrases, segment.counts[removed], len(segment.keys)).astype(np.int64)
    # A phrase's uses that are not among the variants all have its usual spelling.
    lost_by_phrase -= np.add.reduceat(lost, segment.spelling_bounds[:-1])
    is_usual = np.bincount(spellings, minlength=spelling_count) == 0
    lost += is_usual * lost_by_phrase.repeat(np.diff(segment.spelling_bounds))
    left: Array = segment.spelling_counts - lost.astype(np.int32)
    return left


def _rows(ragged: Ragged, kept_rows: Array) -> Ragged:
    kept_values = kept_rows.repeat(np.diff(ragged.bounds))
    return Ragged(_bounds(ragged.bounds, kept_rows, kept_values), ragged.values[kept_values])


def _bounds(bounds: Array, kept_rows: Array, kept_values: Array) -> Array:
    """Return the bounds of the kept rows among the kept values. No other row may keep a value."""
    left = bounds[np.append(kept_rows, True)]
    moved: Array = left - np.flatnonzero(~kept_values).searchsorted(left).astype(bounds.dtype)
    return moved


def _renumbered(numbers: Array, kept: Array) -> Array:
    """Return the numbers that these rows have once only the kept rows are left."""
    new_numbers: Array = kept.cumsum(dtype=np.int32) - 1
    return new_numbers.take(numbers)
