"""Faults that pass without a change to Muster: a full disk, and a database that is away or busy."""

import errno
import sqlite3

from django.db import InterfaceError, OperationalError
from django.utils.translation import gettext_noop

DISK = gettext_noop("The server’s disk is full, or cannot be written to.")
DATABASE = gettext_noop("The database is restarting, busy or out of reach.")

NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS}
POSTGRES_DISK_FULL = "53100"
# SQLite's other operational errors, such as a missing table, are permanent, and so are not outages.
SQLITE_CAUSES = {
    sqlite3.SQLITE_FULL: DISK,
    sqlite3.SQLITE_IOERR: DISK,
    sqlite3.SQLITE_CANTOPEN: DISK,
    sqlite3.SQLITE_READONLY: DISK,
    sqlite3.SQLITE_BUSY: DATABASE,
}


def cause_of(error: BaseException | None) -> str | None:
    """Return a message for users that names the outage behind an error, or None if it is not an outage."""
    if isinstance(error, OSError):
        return DISK if error.errno in NO_ROOM else None
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    if code := getattr(error.__cause__, "sqlite_errorcode", None):
        return SQLITE_CAUSES.get(code & 0xFF)  # The higher bits only add detail.
    return DISK if getattr(error.__cause__, "sqlstate", None) == POSTGRES_DISK_FULL else DATABASE
