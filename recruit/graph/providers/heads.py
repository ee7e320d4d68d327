"""The start of a file, by which its kind is told."""

from muster.files.streams import BLOCK, File, as_stream
from muster.files.text import utf8_blocks


def head_of(file: File) -> str:
    if file.is_workbook:
        return ""
    with as_stream(utf8_blocks(file)) as stream:
        return stream.read(BLOCK).decode(errors="ignore")
