"""Faults that pass without a change to Muster: a full disk, and a database that is away or busy."""

import errno
import sqlite3
import sys
from contextlib import suppress

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

DISK = "The server’s disk is full, or cannot be written to."
DATABASE = "The database is restarting, busy or out of reach."

NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS}
POSTGRES_DISK_FULL = "53100"
# Any other of SQLite's operational errors, such as a missing table, is there to stay.
SQLITE_CAUSES = {
    sqlite3.SQLITE_FULL: DISK,
    sqlite3.SQLITE_IOERR: DISK,
    sqlite3.SQLITE_CANTOPEN: DISK,
    sqlite3.SQLITE_READONLY: DISK,
    sqlite3.SQLITE_BUSY: DATABASE,
}
RETRY_SECONDS = 10


def cause_of(error: BaseException | None) -> str | None:
    """The outage behind an error, in words for anyone, or None if it is something else."""
    if isinstance(error, OSError):
        return DISK if error.errno in NO_ROOM else None
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    if code := getattr(error.__cause__, "sqlite_errorcode", None):
        return SQLITE_CAUSES.get(code & 0xFF)  # The higher bits only add detail.
    return DISK if getattr(error.__cause__, "sqlstate", None) == POSTGRES_DISK_FULL else DATABASE


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which unlike a middleware also sees the errors of other middleware."""
    from muster.api.errors import problem  # Ninja is slow to import, and jobs do not need it.

    cause = cause_of(sys.exception())
    if cause is None:
        return defaults.server_error(request)
    if request.path_info.startswith("/api/"):
        response = problem(503, f"{cause} Try again shortly.")
    else:
        # Without the request, whose context processors would ask the database.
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
    """What a worker sent. Members' forms, which have a CSRF token, may hold passwords or be unsafe twice."""
    if request.content_type != "application/x-www-form-urlencoded" or "csrfmiddlewaretoken" in request.POST:
        return []
    return list(request.POST.lists())
