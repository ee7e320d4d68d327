"""Bytes to text, as a stream."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

import charset_normalizer

from muster.errors import MusterError
from muster.files import limits
from muster.files.streams import File, Meter, as_stream, open_file

# Unicode, and what Excel writes on Western Windows. Offered every code page, the detector
# mistakes short Western files for Baltic or Central European ones.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def utf8_blocks(file: File, meter: Meter | None = None) -> Iterator[bytes]:
    """The file as UTF-8 without a byte-order mark, whatever it was saved as."""
    blocks = file.blocks(meter)
    for block in blocks:
        # Plain ASCII says nothing of the encoding, so the first block with more in it decides.
        if block.isascii():
            yield block
        else:
            block += next(blocks, b"")
            text = codecs.iterdecode(chain([block], blocks), _encoding(file, block), "replace")
            yield next(text, "").removeprefix("\ufeff").encode()
            yield from map(str.encode, text)


def text_lines(file: File, meter: Meter | None = None) -> Iterator[str]:
    """Lines with their own endings, as the csv module wants them."""
    with _text_stream(file, meter) as stream:
        for number, line in enumerate(iter(partial(stream.readline, limits.MAX_RECORD_BYTES), ""), 1):
            if len(line) == limits.MAX_RECORD_BYTES:
                raise record_too_long(file, number)
            yield line


@contextmanager
def open_text(path: Path | str) -> Iterator[IO[str]]:
    with open_file(path) as file, _text_stream(file) as stream:
        yield stream


def record_too_long(file: File, line: int) -> MusterError:
    limit = limits.MAX_RECORD_BYTES // limits.MB
    return MusterError(f"{file.name}, line {line}: one record is longer than the limit of {limit} MB.")


def _text_stream(file: File, meter: Meter | None = None) -> IO[str]:
    return io.TextIOWrapper(as_stream(utf8_blocks(file, meter)), "utf-8", newline="")


def _encoding(file: File, sample: bytes) -> str:
    match = charset_normalizer.from_bytes(
        _whole_characters(sample), cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False
    ).best()
    if match is None:
        raise MusterError(f"{file.name} is not text in a known encoding. Save it as UTF-8.")
    return match.encoding


def _whole_characters(sample: bytes) -> bytes:
    """A block can end in the middle of a character, which would rule its encoding out."""
    if len(sample) < 1 << 18:
        return sample
    ends = range(len(sample) // 4 * 4, 0, -4)
    return sample[: next((end for end in ends if sample[end - 2 : end].isascii()), None)]
