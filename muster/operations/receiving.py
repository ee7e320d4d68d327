"""Waitress keeps a large request in a temporary file, and left alone it hangs up if the disk is full."""

import logging
from contextlib import suppress

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from muster.operations.outages import DISK

logger = logging.getLogger(__name__)


class UnavailableError(Error):
    code = 503
    reason = "Service Unavailable"


class Body(OverflowableBuffer):
    """Drops what it cannot keep, since a browser reads no response until it has sent everything."""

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
            self.request.error = UnavailableError(f"{DISK} Go back, and send it again once there is room.")
            with suppress(OSError):
                self.close()


class Request(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = Body(self)


class Channel(HTTPChannel):
    parser_class = Request
