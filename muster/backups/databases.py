"""Working on a database other than the site's: the one that it is moving from, or a backup's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.utils import ConnectionHandler

from muster.backups import tables

Database = dict[str, Any]  # As in Django's DATABASES setting.


def sqlite_at(path: Path) -> Database:
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": path}


def abandoned_in_home() -> Database | None:
    """Return the home folder's SQLite database, if it exists and DATABASE_URL names another."""
    path = settings.MUSTER_HOME / "muster.sqlite3"
    database = sqlite_at(path)
    return database if path.exists() and not is_current(database) else None


def is_current(database: Database) -> bool:
    current = connection.settings_dict
    if database["ENGINE"].endswith("sqlite3"):
        return Path(database["NAME"]).resolve() == Path(current["NAME"]).resolve()
    return all(database.get(part, "") == current[part] for part in ("ENGINE", "HOST", "PORT", "NAME"))


@contextmanager
def using(database: Database) -> Iterator[None]:
    """Send all of this thread's queries to this database."""
    own = connections[DEFAULT_DB_ALIAS]
    other = connections[DEFAULT_DB_ALIAS] = ConnectionHandler({DEFAULT_DB_ALIAS: database})[DEFAULT_DB_ALIAS]
    try:
        yield
    finally:
        other.close()
        connections[DEFAULT_DB_ALIAS] = own


def own_tables() -> list[str]:
    """Return the quoted names of Muster's existing tables. The database may also hold others."""
    own = {*connection.introspection.django_table_names(), "django_migrations"}
    return sorted(map(connection.ops.quote_name, own.intersection(connection.introspection.table_names())))


def drop_tables() -> None:
    for name in own_tables():
        tables.run(connection.SchemaEditorClass.sql_delete_table % {"table": name})


def delete(database: Database) -> None:
    """Remove all of Muster's data from a database that the site has left."""
    if database["ENGINE"].endswith("sqlite3"):
        for suffix in ("", "-wal", "-shm", "-journal"):
            Path(f"{database['NAME']}{suffix}").unlink(missing_ok=True)
    else:
        with using(database):
            drop_tables()
