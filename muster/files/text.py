"""Bytes to text, as a stream."""

import codecs
import io
from collections.abc import Iterator
from functools import partial
from itertools import chain

from muster.errors import MusterError
from muster.files import limits
from muster.files.streams import File, Meter, as_stream

# A few accents fit many code pages about equally, and Western Windows is by far the likeliest.
HEAD_START = {"cp1252": 0.025}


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
    with io.TextIOWrapper(as_stream(utf8_blocks(file, meter)), "utf-8", newline="") as stream:
        limit = limits.MAX_RECORD_BYTES
        for number, line in enumerate(iter(partial(stream.readline, limit), ""), 1):
            if len(line) == limit:
                raise record_too_long(file, number)
            yield line


def record_too_long(file: File, line: int) -> MusterError:
    limit = limits.MAX_RECORD_BYTES // limits.MB
    return MusterError(f"{file.name}, line {line}: one record is longer than the limit of {limit} MB.")


def _encoding(file: File, block: bytes) -> str:
    text = block.decode(errors="ignore")
    valid = len(text.encode())
    if 2 * (len(block) - valid) <= valid - len(text):  # For one broken character, chardet rules UTF-8 out.
        return "utf-8"
    import chardet

    guesses = chardet.detect_all(
        block,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(block),
        prefer_superset=True,
        compat_names=False,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] + HEAD_START.get(str(guess["encoding"]), 0))
    if best["encoding"] is None:
        raise MusterError(f"{file.name} is not text in a known encoding. Save it as UTF-8, or as .xlsx.")
    return best["encoding"]
