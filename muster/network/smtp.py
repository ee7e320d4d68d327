"""Django's SMTP backend, with EMAIL_TIMEOUT as a total deadline for signing in and for each message."""

import smtplib
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from django.core.mail import EmailMessage
from django.core.mail.backends import smtp

from muster.network import deadlines


class _SmtpClient(smtplib.SMTP):
    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        return deadlines.watch(partial(super()._get_socket, host, port, timeout))  # type: ignore[misc]


class _SecureClient(smtplib.SMTP_SSL, _SmtpClient):
    pass


class EmailBackend(smtp.EmailBackend):
    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return _SecureClient if self.use_ssl else _SmtpClient

    def open(self) -> bool | None:
        return self._in_time(super().open)

    def _send(self, email_message: EmailMessage) -> bool:
        return bool(self._in_time(partial(super()._send, email_message)))  # type: ignore[misc]

    def close(self) -> None:
        with suppress(OSError):  # What the server has accepted stays sent, however the connection ends.
            self._in_time(super().close)

    def _in_time(self, step: Callable[[], deadlines.Result]) -> deadlines.Result:
        def watched_step() -> deadlines.Result:
            if self.connection and (opened := self.connection.sock):
                deadlines.watch(lambda: opened)
            return step()

        assert self.timeout is not None
        return deadlines.within(self.timeout, watched_step)
