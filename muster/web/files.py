"""Downloads and uploads."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from muster.files.exports import CONTENT_TYPES, FORMATS, Rows


def download(content: Iterable[bytes], name: str, extension: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, f"{slugify(name)[:80] or 'export'}.{extension}")
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return StreamingHttpResponse(content, content_type=CONTENT_TYPES[extension], headers=headers)


def download_table(table: tuple[Sequence[str], Rows], name: str, extension: str) -> StreamingHttpResponse:
    if extension not in FORMATS:
        raise Http404
    return download(FORMATS[extension].write(*table), name, extension)


@contextmanager
def on_disk(upload: "UploadedFile[bytes]") -> Iterator[Path]:
    """Save the upload under its own name in a temporary folder, and yield its path."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(upload.name or "upload").name[-60:])
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        yield path
