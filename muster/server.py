"""Serving pages and running jobs from one command."""

import os
import socket
from collections.abc import Callable

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from waitress.server import create_server

from muster.errors import MusterError
from muster.jobs.models import Job
from muster.jobs.runner import LONG_PROCESSES, exit_on_sigterm, runner
from muster.operations.receiving import Channel

THREADS = 8


def listen(host: str, port: int) -> socket.socket:
    """Take the port, and make the site's links point at it unless MUSTER_URL says otherwise."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise MusterError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error
    if not os.environ.get("MUSTER_URL"):
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        # The runner's processes read it from the environment.
        settings.MUSTER_URL = os.environ["MUSTER_URL"] = f"http://{name}:{listener.getsockname()[1]}"
        settings.ALLOWED_HOSTS.append(name)
    return listener


def serve(listener: socket.socket, announce: Callable[[], None]) -> None:
    get_resolver().check()  # Loads every view now, rather than during the first request.
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,
        max_request_body_size=settings.MUSTER_MAX_UPLOAD_BYTES,
        # Django decides which forwarded headers to believe.
        clear_untrusted_proxy_headers=False,
    )
    server.channel_class = Channel  # type: ignore[union-attr]
    exit_on_sigterm()
    with runner([Job.Queue.SHORT.value] * 2 + [Job.Queue.LONG.value] * LONG_PROCESSES):
        announce()
        server.run()
