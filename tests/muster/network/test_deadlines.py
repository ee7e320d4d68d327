"""Each server here would keep its caller for ever, though no single wait for it is long."""

import socket
import threading
from contextlib import contextmanager, suppress

import pytest
import requests
from django.core.mail import EmailMessage

from muster.network import deadlines, outbound
from muster.network.smtp import EmailBackend

OK = b"HTTP/1.1 200 OK\r\n"


@contextmanager
def dripping_server(start, drip=b"a"):
    """Yields its port. On leaving, the caller must have hung up."""

    def serve():
        with suppress(OSError), listener.accept()[0] as client:
            client.sendall(start)
            while not leaving.wait(0.01):
                client.sendall(drip)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        leaving, server = threading.Event(), threading.Thread(target=serve, daemon=True)
        server.start()
        yield listener.getsockname()[1]
        server.join(60)
        hung_up = not server.is_alive()
        leaving.set()
    assert hung_up


@pytest.fixture
def deadline_passes_once_connected(monkeypatch):
    """The clock stands still until then, so that a slow machine cannot end the call before it begins."""
    connected, fromfd = threading.Event(), socket.fromfd
    monkeypatch.setattr(deadlines, "CHECK_SECONDS", 0.1)
    monkeypatch.setattr(socket, "fromfd", lambda *arguments: connected.set() or fromfd(*arguments))
    readings = iter(range(0, 10**9, 100))
    clock = type("Clock", (), {"monotonic": lambda: next(readings) if connected.is_set() else 0})
    monkeypatch.setattr(deadlines, "time", clock)


@pytest.mark.parametrize(
    ("scheme", "start", "drip"),
    [
        ("http", OK + b"X-Slow: ", b"a"),
        ("http", OK + b"Content-Length: 999999\r\n\r\n", b"a"),
        ("http", b"", b"HTTP/1.1 100 Continue\r\n\r\n"),
        ("https", b"\x16\x03\x03\x40\x00", b"a"),
    ],
    ids=["headers", "body", "interim replies", "TLS handshake"],
)
def test_a_dripping_web_server_is_hung_up_on(deadline_passes_once_connected, scheme, start, drip):
    with dripping_server(start, drip) as port, pytest.raises(requests.ReadTimeout):
        outbound.session(allow_private=True, timeout=450).get(f"{scheme}://127.0.0.1:{port}/")


@pytest.mark.parametrize(
    "start", [b"220-", b"220 Ready\r\n250 Hello\r\n250-"], ids=["greeting", "reply to a message"]
)
def test_a_dripping_mail_server_is_hung_up_on(deadline_passes_once_connected, start):
    with dripping_server(start, b"a\r\n250-") as port, pytest.raises(deadlines.DeadlineError):
        EmailBackend("127.0.0.1", port, timeout=450).send_messages([EmailMessage(to=["ada@example.org"])])


def test_a_call_that_connects_after_its_deadline_sends_nothing(monkeypatch):
    resolved, resolve = threading.Event(), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda *name: resolved.wait() and resolve(*name))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with pytest.raises(requests.ConnectTimeout):
            outbound.session(allow_private=True, timeout=0.1).post(
                f"http://127.0.0.1:{listener.getsockname()[1]}/"
            )
        resolved.set()
        listener.settimeout(2)
        with suppress(TimeoutError), listener.accept()[0] as client:
            assert client.recv(1) == b""
