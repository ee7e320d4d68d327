"""Files on their way out of the site and into it."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from muster.files.exports import FORMATS, Rows


def download(content: Iterable[bytes], name: str, extension: str) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, f"{slugify(name)[:80] or 'export'}.{extension}")
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return StreamingHttpResponse(content, content_type=FORMATS[extension].content_type, headers=headers)


def download_table(table: tuple[Sequence[str], Rows], name: str, extension: str) -> StreamingHttpResponse:
    if extension not in FORMATS:
        raise Http404
    return download(FORMATS[extension].write(*table), name, extension)


@contextmanager
def on_disk(upload: "UploadedFile[bytes]") -> Iterator[Path]:
    """The upload as a file of the same name, for a reader that is done with it within the request."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(upload.name or "upload").name[-60:])
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        yield path
