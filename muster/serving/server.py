"""Serving pages and running jobs from one command.

The command's own process only supervises, so that the site outlives a crash of any other. One child accepts
connections and serves workers. It hands all other requests to a second child, where a heavy page can hold
neither the threads nor the interpreter lock that an answer needs.
"""

import gc
import os
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import get_resolver

from muster.config import home
from muster.errors import MusterError
from muster.jobs import runner
from muster.serving.supervisor import exit_on_sigterm, lower_priority, supervised

THREADS = 8


def listen(host: str, port: int) -> socket.socket:
    """Bind the port, and make the site's links point at it unless MUSTER_URL is set."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise MusterError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error
    if not os.environ.get("MUSTER_URL"):
        name = f"[{host}]" if ":" in host else host
        if host in ("0.0.0.0", "::"):
            name = socket.gethostname()
        # Child processes read these from the environment.
        settings.MUSTER_URL = os.environ["MUSTER_URL"] = f"http://{name}:{listener.getsockname()[1]}"
        os.environ["MUSTER_ALLOWED_HOSTS"] = ",".join(filter(None, [*settings.ALLOWED_HOSTS, name]))
    with suppress(OSError):  # A full disk is no reason not to serve.
        home.save_url(settings.MUSTER_HOME, settings.MUSTER_URL)
    share_request_counts()  # The demo imports the views before it serves.
    return listener


def serve(listener: socket.socket, announce: Callable[[], None]) -> None:
    exit_on_sigterm()
    load_application()
    announce()
    connection.close()  # A forked process must not share it.
    if hasattr(socket, "send_fds"):
        sender, receiver = socket.socketpair()
        servers = [partial(serve_requesters, listener, receiver), partial(serve_workers, listener, sender)]
    else:  # On Windows, one process serves everybody.
        servers = [partial(serve_workers, listener, None)]
    queues = ["short", "short", "outside", *["long"] * runner.LONG_PROCESSES]
    # A forked server has the views loaded, so it is ready at once. Only Linux forks safely.
    start_method = "fork" if sys.platform == "linux" else "spawn"
    with suppress(KeyboardInterrupt), supervised(servers, start_method), runner.job_processes(queues):
        while True:
            time.sleep(3600)


def serve_workers(listener: socket.socket, sender: socket.socket | None) -> None:
    application = load_application()
    from muster.serving.handover import FrontServer

    FrontServer(application, listener, THREADS, sender).run()


def serve_requesters(listener: socket.socket, receiver: socket.socket) -> None:
    listener.close()  # Otherwise a slow page would hold the port while the site restarts.
    application = load_application()
    from muster.serving.handover import BackServer

    lower_priority()
    BackServer(application, receiver, 2 * THREADS).run()


@cache
def load_application() -> WSGIHandler:
    """Return the WSGI application, with all its views imported."""
    share_request_counts()
    application = get_wsgi_application()
    get_resolver().check()  # Loads every view now, rather than during the first request.
    # Full collections would otherwise go through all that has been loaded, a twentieth of an answer's time.
    gc.freeze()
    return application


def share_request_counts() -> None:
    """Make this machine's processes share their metrics through files. Call it before importing any view."""
    if settings.MUSTER_METRICS_TOKEN and "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        counts = settings.MUSTER_HOME / "metrics" / socket.gethostname()
        counts.mkdir(parents=True, exist_ok=True)
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(counts)
