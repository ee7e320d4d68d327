"""Two waitress processes on one port: the front serves workers, and the back serves everybody else.

The front passes a connection's descriptor to the back before reading from it. No setting of waitress can
replace this, because its threads share one interpreter lock, so a requester's heavy page would delay answers.
`benchmarks.latency` measures that delay. Both processes run the whole site, so a request that cannot be
passed on is served by the front.
"""

import re
import socket
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer

from muster.serving.receiving import UploadParser

# The front serves workers' pages and routes, static files and the health check.
FRONT_REQUEST = re.compile(rb"[A-Z]+ /((api/)?(answer|join)/|static/|healthz)")
PEEKED_BYTES = 32
CONNECTIONS = 500


class BaseServer(TcpWSGIServer):
    def __init__(self, application: WSGIHandler, source: socket.socket, threads: int) -> None:
        super().__init__(
            application,
            _sock=source,
            bind_socket=False,
            threads=threads,
            connection_limit=CONNECTIONS,
            asyncore_use_poll=True,
            max_request_body_size=settings.MUSTER_MAX_UPLOAD_BYTES,
            # Django decides which forwarded headers to believe.
            clear_untrusted_proxy_headers=False,
        )


class FrontChannel(HTTPChannel):
    parser_class = UploadParser
    server: "FrontServer"

    def handle_read(self) -> None:
        if self.request is None and self.hand_over():
            self.handle_close()
        else:
            super().handle_read()

    def hand_over(self) -> bool:
        """Pass the connection to the back if its next request belongs there, and return whether it went."""
        if self.socket and self.server.sender:
            with suppress(OSError):
                start = self.socket.recv(PEEKED_BYTES, socket.MSG_PEEK)
                if start and not FRONT_REQUEST.match(start):
                    return bool(socket.send_fds(self.server.sender, [b"."], [self.socket.fileno()]))
        return False


class FrontServer(BaseServer):
    channel_class = FrontChannel

    def __init__(
        self, application: WSGIHandler, listener: socket.socket, threads: int, sender: socket.socket | None
    ) -> None:
        super().__init__(application, listener, threads)
        self.sender = sender
        if sender:
            sender.setblocking(False)


class SingleRequestParser(UploadParser):
    """The back closes each connection after one request, since the next on it could be a worker's."""

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        self.headers["CONNECTION"] = "close"  # type: ignore[index]


class BackChannel(HTTPChannel):
    parser_class = SingleRequestParser


class BackServer(BaseServer):
    channel_class = BackChannel

    def getsockname(self) -> tuple[str, str]:
        """Return a stand-in, as a socket pair has no address. Only requests with no Host header use it."""
        return "localhost", "80"

    def accept_connections(self) -> None:
        self.accepting = True  # Waitress would call listen(), which a socket pair does not support.

    def accept(self) -> tuple[socket.socket, Any] | None:
        assert self.socket
        with suppress(OSError):  # The client may have left meanwhile.
            for descriptor in socket.recv_fds(self.socket, 1, 1)[1]:
                connection = socket.socket(fileno=descriptor)
                return connection, connection.getpeername()
        return None
