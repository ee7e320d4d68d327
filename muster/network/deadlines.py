"""A total deadline for a call to an outside party.

A socket's timeout starts again with every byte, and does not cover looking up a name. So the call runs in a
thread of its own, and the caller shuts its sockets when the time is up or the job is cancelled.
"""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

CHECK_SECONDS = 0.5

Result = TypeVar("Result")


class DeadlineError(TimeoutError):
    """The call did not end in time. If `connected` is false, nothing was sent."""

    def __init__(self, seconds: float, connected: bool) -> None:
        super().__init__(f"No whole answer came within {seconds:g} seconds.")
        self.connected = connected


class _Abandoned(BaseException):
    """Ends the thread of a call that nobody waits for. It is no Exception, so that no library retries it."""


class _Call:
    def __init__(self) -> None:
        self.sockets: list[socket.socket] = []
        self.abandoned = False
        self.lock = threading.Lock()

    def abandon(self) -> None:
        with self.lock:
            self.abandoned = True
            for each in self.sockets:
                with suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)


_call: ContextVar[_Call | None] = ContextVar("call", default=None)
_check: ContextVar[Callable[[], None]] = ContextVar("check", default=lambda: None)


@contextmanager
def interruptible(check: Callable[[], None]) -> Iterator[None]:
    """Call `check` now and then while waiting for an outside party. It ends the wait by raising."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def within(seconds: float, function: Callable[[], Result]) -> Result:
    """Run the function, or raise DeadlineError. It must `watch` its sockets, and not use the database."""
    call, outcome = _Call(), Future[Result]()

    def run() -> None:
        _call.set(call)
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    deadline = time.monotonic() + seconds
    threading.Thread(target=run, daemon=True).start()
    try:
        while not wait([outcome], min(CHECK_SECONDS, deadline - time.monotonic())).done:
            if time.monotonic() >= deadline:
                call.abandon()  # First, so that the call cannot connect after it is reported unconnected.
                raise DeadlineError(seconds, connected=bool(call.sockets))
            _check.get()()
    except BaseException:
        call.abandon()
        raise
    finally:
        for each in call.sockets:
            each.close()
    return outcome.result()


def watch(connect: Callable[[], socket.socket]) -> socket.socket:
    """Return the socket from `connect`, and register it to be shut if the current call is abandoned."""
    if (call := _call.get()) is None:
        return connect()
    if call.abandoned:
        raise _Abandoned
    connection = connect()
    with call.lock:
        if call.abandoned:
            connection.close()
            raise _Abandoned
        # A copy, because starting TLS detaches the original from its descriptor.
        call.sockets.append(socket.fromfd(connection.fileno(), connection.family, connection.type))
    return connection
