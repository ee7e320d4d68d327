"""Bytes to text, as a stream."""

import codecs
import io
from collections.abc import Iterator
from functools import partial
from itertools import chain

from muster.errors import MusterError
from muster.files import limits
from muster.files.streams import File, ProgressCallback, as_stream

# What the pages offer. A command takes any encoding that Python knows.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB18030)",
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}


def utf8_blocks(file: File, on_progress: ProgressCallback | None = None) -> Iterator[bytes]:
    """Yield the file as UTF-8 without a byte-order mark, whatever its encoding."""
    blocks = file.blocks(on_progress)
    for block in blocks:
        # Plain ASCII says nothing of the encoding, so the first block with more in it decides.
        if block.isascii() and not file.encoding:
            yield block
            continue
        block += next(blocks, b"")
        text = codecs.iterdecode(chain([block], blocks), file.encoding or _detect(file, block), "replace")
        try:
            yield next(text, "").removeprefix("\ufeff").encode()
            yield from map(str.encode, text)
        except UnicodeError:
            raise MusterError(f"{file.name} is not in the encoding {file.encoding}.") from None


def text_lines(file: File, on_progress: ProgressCallback | None = None) -> Iterator[str]:
    """Yield lines with their own endings, as the csv module needs them."""
    with io.TextIOWrapper(as_stream(utf8_blocks(file, on_progress)), "utf-8", newline="") as stream:
        limit = limits.MAX_RECORD_BYTES
        for number, line in enumerate(iter(partial(stream.readline, limit), ""), 1):
            if len(line) == limit:
                raise record_too_long(file, number)
            yield line


def encoding_of(file: File) -> str:
    """Return the encoding in which the file's start is read, or "" for ASCII and for a workbook."""
    if file.is_workbook:
        return ""
    blocks = file.blocks()
    start = next(blocks, b"")
    return file.encoding or ("" if start.isascii() else _detect(file, start + next(blocks, b"")))


def check_encoding(name: str) -> None:
    try:
        b"a".decode(name or "utf-8", "replace")
    except (LookupError, ValueError):
        raise MusterError(
            f"There is no encoding “{name}”. Usual ones are utf-8, utf-16 and cp1252.", field="encoding"
        ) from None


def record_too_long(file: File, line: int) -> MusterError:
    limit = limits.MAX_RECORD_BYTES // limits.MB
    return MusterError(f"{file.name}, line {line}: one record is longer than the limit of {limit} MB.")


def _detect(file: File, block: bytes) -> str:
    import chardet  # It loads slowly, and plain ASCII does not need it.

    encoding = chardet.detect(
        block,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(block),
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise MusterError(f"{file.name} is not text in a known encoding. Save it as UTF-8, or as .xlsx.")
    return encoding
