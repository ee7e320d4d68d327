"""Bytes to text, as a stream."""

import codecs
import io
import re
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

# In order of preference: Unicode, then what Excel writes on Western Windows. The detector cannot tell
# other code pages apart on a short file, so those are refused once they read as gibberish.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
GIBBERISH = 0.4
SAMPLE_BYTES = 1 << 15

# A continuation byte of UTF-8, or the second half of a UTF-16 pair.
_MID_CHARACTER = re.compile(rb"[\x80-\xbf]|.?[\xdc-\xdf]", re.DOTALL)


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
        limit = limits.MAX_RECORD_BYTES
        for number, line in enumerate(iter(partial(stream.readline, limit), ""), 1):
            if len(line) == limit:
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


def _encoding(file: File, block: bytes) -> str:
    matches = charset_normalizer.from_bytes(
        _sample(block), cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    fitting = {
        name
        for match in matches
        for name in match.could_be_from_charset
        if name.startswith("utf") or match.chaos < GIBBERISH
    }
    if not fitting:
        raise MusterError(f"{file.name} is not text in a known encoding. Save it as UTF-8, or as .xlsx.")
    return min(fitting, key=ENCODINGS.index)


def _sample(block: bytes) -> bytes:
    """The stretch where ASCII first ends, cut between characters: half of one rules an encoding out."""
    start = max(0, len(re.split(rb"[\x80-\xff]", block, maxsplit=1)[0]) - 100)
    sample = block[start : start + SAMPLE_BYTES]
    ends = range(len(sample) - 4, 0, -4) if len(sample) == SAMPLE_BYTES else ()
    return sample[: next((end for end in ends if not _MID_CHARACTER.match(sample, end)), None)]
