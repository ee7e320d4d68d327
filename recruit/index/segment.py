"""A segment: facts about one batch of posts, which no other batch can change."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recruit import arrays
from recruit.arrays import Array, DamagedError, Ragged, changes, offsets, runs
from recruit.index.sketches import sketch
from recruit.index.vectors import Report, embed_posts
from recruit.language.stems import suffix_bit
from recruit.language.words import Kind, stable_hash
from recruit.linking import Linker, Links

MOST_REPEATS = 255


class IndexedPost(NamedTuple):
    id: int
    person_id: int
    source: str
    author: str
    text: str
    time: float | None = None  # Seconds since 1970.


@dataclass(frozen=True, eq=False)
class Segment:
    language: str
    model: str  # The embedding model, or "".
    model_checksum: int
    # By person:
    person_ids: Array
    person_names: Ragged  # Source and author id, with a NUL between them.
    person_hashes: Array
    # By post:
    post_ids: Array
    people: Array
    times: Array  # Seconds since 1970, or NaN.
    lengths: Array  # Content words.
    stop_words: Array
    distinct_words: Array
    link_totals: Array  # Uses of phrases that a graph knows.
    fingerprints: Array  # Equal for posts with the same phrases.
    sketches: Array  # For telling near-duplicates.
    vectors: Array  # With no columns if there is no model.
    contents: Ragged  # The post's phrases.
    # By phrase:
    keys: Array  # Sorted.
    postings: Ragged  # The phrase's posts.
    counts: Array  # How often it occurs in each of them.
    suffixes: Array  # The bits of the suffixes that it has in each of them.
    spelling_bounds: Array
    # By spelling:
    spellings: Ragged
    spelling_counts: Array
    spelling_hashes: Array
    words: Ragged
    vector_sum: Array
    # The post and the spelling of each use of a phrase that is not in its usual spelling, in two rows.
    # With these, posts can be taken out of `spelling_counts`. Version 0.1 did not record them.
    variants: Array | None = None
    outdated: bool = False  # It can be searched, but would give better crowds if it were written again.


def open_segment(folder: Path, linker: Linker) -> Segment:
    fields = arrays.load(folder)
    if "suffixes" not in fields:
        # Version 0.1 recorded neither of these.
        vector_sum = fields["vectors"].sum(axis=0, dtype=np.int64)
        fields |= {"suffixes": np.empty(0, np.uint16), "vector_sum": vector_sum, "outdated": True}
    segment = Segment(**fields)
    if not _suits(segment, linker):
        raise DamagedError(folder)
    word_vectors = None if linker.encoder else linker.word_vectors
    if word_vectors and len(segment.post_ids) and segment.model != word_vectors.name:
        return replace(segment, vectors=segment.vectors[:, :0], outdated=True)
    return segment


def _suits(segment: Segment, linker: Linker) -> bool:
    if segment.language != linker.language.code:
        return False
    if linker.encoder is None or not len(segment.post_ids):
        return True
    return linker.encoder.could_have_made(segment.model, segment.model_checksum)


def write_segment(
    folder: Path,
    posts: Iterable[IndexedPost],
    linker: Linker,
    earlier: Iterable[Path] = (),
    report: Report | None = None,
) -> None:
    """Link the posts and write them as a new folder, which appears whole or not at all.

    Vectors come from the `earlier` segments if those have them, or else `report` follows their making.
    """
    arrays.save(folder, vars(build_segment(list(posts), linker, earlier, report)))


def build_segment(
    posts: list[IndexedPost], linker: Linker, earlier: Iterable[Path] = (), report: Report | None = None
) -> Segment:
    from scipy.sparse import csc_array

    post_ids, texts = np.array([post.id for post in posts], np.int64), [post.text for post in posts]
    links = linker.link(texts)
    embedded = embed_posts(linker, links, post_ids, texts, earlier, report)
    spelling_counts = np.bincount(links.spelling_of, minlength=len(links.keys))
    used = np.flatnonzero(spelling_counts)
    used = used[np.argsort(links.keys[used])]
    keys, first, sizes = runs(links.keys[used])
    phrase_of = np.zeros(len(links.keys), np.int32)
    phrase_of[used] = np.repeat(np.arange(len(keys)), sizes)
    widths = np.diff(links.spellings.bounds)[used[first]]
    # Numbers can be searched for, but changing one does not make a new post.
    openers = links.spellings.values[links.spellings.bounds[used[first]]]
    worded = (widths > 1) | (links.kinds[openers] != Kind.NUMBER)

    postings, counts, suffixes = _invert(links, phrase_of, len(keys), linker.language.code)
    by_post = csc_array((counts, postings.values, postings.bounds), (len(posts), len(keys))).tocsr()
    contents = Ragged(by_post.indptr, by_post.indices)

    person_ids, examples, people = np.unique(
        np.array([post.person_id for post in posts], np.int64), return_index=True, return_inverse=True
    )
    spellings = links.spellings.take(used)
    names = [f"{posts[example].source}\0{posts[example].author}" for example in examples.tolist()]
    return Segment(
        language=linker.language.code,
        model=embedded.model,
        model_checksum=embedded.checksum,
        person_ids=person_ids,
        person_names=Ragged.of_texts(names),
        person_hashes=np.fromiter(map(stable_hash, names), np.uint64, len(names)),
        post_ids=post_ids,
        people=people.astype(np.int32),
        times=np.array([post.time for post in posts], float),
        lengths=links.content_words.astype(np.int32),
        stop_words=links.stop_words,
        distinct_words=_row_sums(contents, (worded & (widths == 1))[contents.values], np.int32),
        link_totals=_row_sums(
            contents, by_post.data * links.in_graph[used[first]][contents.values], np.int32
        ),
        fingerprints=_row_sums(contents, (keys * worded)[contents.values], np.uint64),
        sketches=sketch(links.stream, links.word_keys, links.kinds),
        vectors=embedded.vectors,
        contents=contents,
        keys=keys,
        postings=postings,
        counts=np.minimum(counts, MOST_REPEATS).astype(np.uint8),
        suffixes=suffixes,
        spelling_bounds=offsets(sizes).astype(np.int32),
        spellings=spellings,
        spelling_hashes=_spelling_hashes(spellings, links.words),
        spelling_counts=spelling_counts[used].astype(np.int32),
        words=Ragged.of_texts(links.words),
        variants=_variants(links, used, spelling_counts[used], first),
        vector_sum=embedded.vectors.sum(axis=0, dtype=np.int32).astype(np.int64),
    )


def _invert(links: Links, phrase_of: Array, phrases: int, language: str) -> tuple[Ragged, Array, Array]:
    """Return each phrase's posts, and how often and with which suffixes each of those has it."""
    # One number holds an occurrence's phrase, post and suffix, so that a single sort groups them all.
    codes = phrase_of.astype(np.int64) << 36
    codes[: len(links.words)] |= np.array([suffix_bit(language, word) for word in links.words])
    codes = codes.take(links.spelling_of) | links.text_of.astype(np.int64) << 4
    codes.sort()
    first = np.flatnonzero(changes(codes >> 4))
    suffixes = np.bitwise_or.reduceat(np.uint16(1) << (codes.astype(np.uint16) & 15), first)
    cells = codes.take(first) >> 4
    bounds = offsets(np.bincount(cells >> 32, minlength=phrases)).astype(np.int32)
    return (
        Ragged(bounds, cells.astype(np.int32)),
        np.diff(first, append=len(codes)).astype(np.int32),
        suffixes,
    )


def _row_sums(rows: Ragged, values: Array, dtype: type) -> Array:
    sums: Array = np.zeros(len(rows), dtype)
    filled = np.diff(rows.bounds) > 0
    sums[filled] = np.add.reduceat(values, rows.bounds[:-1][filled], dtype=dtype)
    return sums


def _variants(links: Links, used: Array, counts: Array, phrase_starts: Array) -> Array:
    """Return the post and spelling of each use of a phrase, except those in its commonest spelling."""
    rows = np.arange(len(used))
    # The row is in the low bits, so the greatest of a phrase's numbers names one commonest spelling.
    usual = np.maximum.reduceat(counts << 32 | rows, phrase_starts) & 2**32 - 1
    row_of = np.empty(len(links.keys), np.int32)
    row_of[used] = rows
    row_of[used[usual]] = -1
    spellings = row_of.take(links.spelling_of)
    uses = np.flatnonzero(spellings >= 0)
    return np.stack([links.text_of.take(uses), spellings.take(uses)])


def _spelling_hashes(spellings: Ragged, words: list[str]) -> Array:
    """Enough to tell the spellings of one phrase apart, and to match them across segments."""
    hashes = np.fromiter((zlib.crc32(word.encode()) for word in words), np.uint32, len(words))
    return _row_sums(spellings, hashes[spellings.values], np.uint32)
