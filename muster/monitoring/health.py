"""Liveness and readiness probes, for a supervisor or a load balancer."""

import logging
import tempfile

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse

from muster.jobs.services import keeping_up
from muster.workspaces.models import Workspace

logger = logging.getLogger(__name__)


def healthz(request: HttpRequest) -> HttpResponse:
    """Report that the process serves pages, which it does only after the tables are migrated."""
    return HttpResponse("ok\n", content_type="text/plain")


def readyz(request: HttpRequest) -> HttpResponse:
    """Report whether the database and the storage work.

    Stalled jobs are reported, but fail the probe only under `?require=jobs`: pages and answers still work, so
    a load balancer must not take the site away.
    """
    checks = {"database": Workspace.objects.exists, "storage": write_to_storage}
    passed = dict.fromkeys(checks, True)
    for name, check in checks.items():
        try:
            check()
        except (Error, OSError) as error:
            logger.warning("The %s is not ready: %s", name, error)
            passed[name] = False
    ready = all(passed.values())
    passed["jobs"] = passed["database"] and keeping_up()
    if request.GET.get("require") == "jobs":
        ready &= passed["jobs"]
    return JsonResponse(passed, status=200 if ready else 503)


def write_to_storage() -> None:
    with tempfile.TemporaryFile(dir=settings.MUSTER_HOME) as file:
        file.write(b"ready")
