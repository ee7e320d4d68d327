"""The site for a server with several processes: `gunicorn muster.wsgi`."""

import os
import socket

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "muster.settings")

if settings.MUSTER_METRICS_TOKEN and "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
    # A machine's processes add up their request counts through files.
    counts = settings.MUSTER_HOME / "metrics" / socket.gethostname()
    counts.mkdir(parents=True, exist_ok=True)
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(counts)

application = get_wsgi_application()
get_resolver().check()  # Loads every view now, so that a process that replaces a dead one is ready at once.

from muster.commands import prepare_to_fork  # noqa: E402 (it needs the apps loaded)

prepare_to_fork()
