"""The page that a request gets during an outage."""

import sys
from contextlib import suppress

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from muster.api.errors import problem
from muster.monitoring.outages import cause_of

RETRY_SECONDS = 10


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which unlike a middleware also sees the errors of other middleware."""
    cause = cause_of(sys.exception())
    if cause is None:
        return defaults.server_error(request)
    if request.path_info.startswith("/api/"):
        response = problem(503, f"{cause} Try again shortly.")
    else:
        # It is rendered without the request, because the context processors would query the database.
        context = {"cause": cause, "posted": request.method == "POST", "fields": fields_to_resend(request)}
        response = HttpResponse(render_to_string("503.html", context), status=503)
    with suppress(OSError):
        while request.read(2**16):  # A browser reads no response until it has sent its whole upload.
            pass
    response["Retry-After"] = RETRY_SECONDS
    response["Cache-Control"] = "no-store"
    response["Referrer-Policy"] = "no-referrer"  # A worker's address holds their token.
    return response


def fields_to_resend(request: HttpRequest) -> list[tuple[str, list[str]]]:
    """Return a worker's form fields. A member's form is not resent: it may hold a password, or act twice."""
    if request.content_type != "application/x-www-form-urlencoded" or "csrfmiddlewaretoken" in request.POST:
        return []
    return list(request.POST.lists())
