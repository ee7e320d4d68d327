"""What a supervisor or a load balancer asks."""

import logging
import tempfile

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse

from muster.workspaces.models import Workspace

logger = logging.getLogger(__name__)


def healthz(request: HttpRequest) -> HttpResponse:
    """The process serves pages. It starts to only once the tables are set up."""
    return HttpResponse("ok\n", content_type="text/plain")


def readyz(request: HttpRequest) -> HttpResponse:
    """Requests can succeed. Redis is left out: without it jobs wait, but pages and answers still work."""
    checks = {"database": Workspace.objects.exists, "storage": write_to_storage}
    passed = dict.fromkeys(checks, True)
    for name, check in checks.items():
        try:
            check()
        except (Error, OSError) as error:
            logger.warning("The %s is not ready: %s", name, error)
            passed[name] = False
    return JsonResponse(passed, status=200 if all(passed.values()) else 503)


def write_to_storage() -> None:
    with tempfile.TemporaryFile(dir=settings.MUSTER_HOME) as file:
        file.write(b"ready")
