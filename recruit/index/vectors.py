"""Posts' vectors. An ONNX model's are slow to make, and so are carried from one segment to the next."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recruit import arrays
from recruit.arrays import Array, DamagedError, locate
from recruit.embedding import Encoder
from recruit.linking import Linker, Links

Report = Callable[[float], object]


class Embedded(NamedTuple):
    model: str
    checksum: int
    vectors: Array


def embed_posts(
    linker: Linker,
    links: Links,
    ids: Array,
    texts: Sequence[str],
    earlier: Iterable[Path],
    report: Report | None,
) -> Embedded:
    if texts and (encoder := linker.encoder):
        return _carried_over(encoder, ids, earlier) or Embedded(
            encoder.model, encoder.checksum, encoder.encode(texts, report)
        )
    if texts and (word_vectors := linker.word_vectors):
        return Embedded(word_vectors.name, 0, word_vectors.of_texts(links.words, links.content_stream()))
    return Embedded("", 0, np.zeros((len(texts), 0), np.int8))


def _carried_over(encoder: Encoder, ids: Array, earlier: Iterable[Path]) -> Embedded | None:
    """From segments that have all the posts. It works without the model, so erasure never waits for one."""
    donors = []
    for folder in earlier:
        with suppress(DamagedError):
            donor = arrays.load(folder)
            if encoder.could_have_made(donor["model"], donor["model_checksum"]):
                donors.append(donor)
    if len({donor["model_checksum"] for donor in donors}) != 1:
        return None
    known = np.concatenate([donor["post_ids"] for donor in donors])
    order = np.argsort(known)
    found, places = locate(known[order], ids)
    if len(found) < len(ids):
        return None
    vectors = np.concatenate([donor["vectors"] for donor in donors])[order[places]]
    return Embedded(encoder.model, donors[0]["model_checksum"], vectors)
