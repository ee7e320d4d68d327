import email
import email.policy
import ssl
from contextlib import contextmanager
from types import SimpleNamespace

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.processes import free_port

USER, PASSWORD = "muster@example.org", "p/ss w@rd"


def server_context(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(context)
    return context


@contextmanager
def mail_server(certificate, *, starttls):
    """It takes mail only over TLS, and only from USER. `sign_ins` has every password that it was sent."""
    found = SimpleNamespace(port=free_port(), letters=[], sign_ins=[])

    class Handler:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802 (aiosmtpd's name)
            if not session.authenticated:
                return "530 Sign in first"
            found.letters.append(email.message_from_bytes(envelope.content, policy=email.policy.compat32))
            return "250 OK"

    def authenticate(server, session, envelope, mechanism, sent):
        found.sign_ins.append(sent.password.decode())
        return AuthResult(success=sent == (USER.encode(), PASSWORD.encode()), handled=False)

    if starttls:
        options = {"tls_context": server_context(certificate), "require_starttls": True}
    else:  # aiosmtpd counts only STARTTLS as TLS.
        options = {"ssl_context": server_context(certificate), "auth_require_tls": False}
    server = Controller(
        Handler(), "127.0.0.1", found.port, authenticator=authenticate, ready_timeout=60, **options
    )
    server.start()
    try:
        yield found
    finally:
        server.stop()
