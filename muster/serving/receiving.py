"""Clear responses to the uploads that waitress refuses before Django sees them.

Waitress enforces the size limit itself, but offers no hook for its response. Unchanged, version 3.0 answers
"exceeds max_body of 20971520" in plain text, although the API promises JSON for every error. When the disk is
full, it closes the connection without any response.
"""

import logging
from contextlib import suppress
from http import HTTPStatus

from waitress.buffers import OverflowableBuffer
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error, RequestEntityTooLarge

from muster.api.errors import problem, upload_limit_message
from muster.monitoring.outages import DISK

logger = logging.getLogger(__name__)


class RefusalError(Error):
    def __init__(self, request: HTTPRequestParser, status: int, message: str) -> None:
        super().__init__(message)
        self.code, self.to_api = status, request.path.startswith("/api/")  # type: ignore[attr-defined]

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:  # type: ignore[override]
        status = f"{self.code} {HTTPStatus(self.code).phrase}"
        if self.to_api:
            return status, [("Content-Type", "application/json")], problem(self.code, self.body).content
        return status, [("Content-Type", "text/plain; charset=utf-8")], self.body.encode()


class UploadBuffer(OverflowableBuffer):
    """Discards the upload after a disk error, since a browser reads no response until it has sent all."""

    def __init__(self, request: HTTPRequestParser) -> None:
        super().__init__(request.adj.inbuf_overflow)
        self.request = request

    def append(self, s: bytes) -> None:
        if self.request.error:
            return
        try:
            super().append(s)
        except OSError as error:
            logger.error("An upload cannot be kept: %s", error)
            self.request.error = RefusalError(self.request, 503, f"{DISK} Send it again once there is room.")
            with suppress(OSError):
                self.close()


class UploadParser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = UploadBuffer(self)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error = RefusalError(self, 413, upload_limit_message())
        return consumed
