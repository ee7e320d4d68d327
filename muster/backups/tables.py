"""Any model's rows as JSON lines, in a form that means the same to SQLite and PostgreSQL."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import orjson
from django.db import connection, models, transaction
from django.db.models import Field, Model
from django.db.models.functions import Cast

ROWS_A_LINE = 1000


def columns(model: type[Model]) -> list[Field[Any, Any]]:
    return [field for field in model._meta.local_concrete_fields if not field.generated]


@contextmanager
def snapshot() -> Iterator[None]:
    """Open a read-only transaction that sees one state of the database, and blocks no writer."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        run("BEGIN DEFERRED")  # Django's own transactions take the write lock here.
        try:
            yield
        finally:
            run("ROLLBACK")


def dump(model: type[Model], file: IO[bytes]) -> int:
    """Write the table, and return its number of rows."""
    # JSON columns are read as text, which tells JSON's null from SQL's and keeps long integers exact.
    wanted = [
        Cast(f.attname, models.TextField()) if isinstance(f, models.JSONField) else f.attname
        for f in columns(model)
    ]
    floats = [place for place, field in enumerate(columns(model)) if isinstance(field, models.FloatField)]
    rows = model._base_manager.order_by("pk").values_list(*wanted).iterator(ROWS_A_LINE)
    count = 0
    while batch := list(islice(rows, ROWS_A_LINE)):
        # JSON has no number for infinity.
        converted = convert(batch, dict.fromkeys(floats, repr))
        file.write(orjson.dumps(converted, default=as_text, option=orjson.OPT_APPEND_NEWLINE))
        count += len(batch)
    return count


def as_text(value: object) -> str:
    """Write bytes, a decimal or a duration in the form that its field's `to_python` reads."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def convert(rows: list[Any], converters: dict[int, Callable[[Any], Any]]) -> list[Any]:
    if not converters:
        return rows
    rows = [list(row) for row in rows]
    for place, converter in converters.items():
        for row in rows:
            if row[place] is not None:
                row[place] = converter(row[place])
    return rows


def last_id(model: type[Model]) -> int | None:
    """Return the highest id ever assigned, even to a deleted row, so that a restore reuses none."""
    if not isinstance(model._meta.pk, models.AutoField):
        return None
    if connection.vendor == "postgresql":
        found = run("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", *sequence(model))
    else:
        found = run("SELECT seq FROM sqlite_sequence WHERE name = %s", model._meta.db_table)
    return found[0] if found else None


def set_last_id(model: type[Model], last: int) -> None:
    if connection.vendor == "postgresql":
        run("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", *sequence(model), last)
    else:
        run("DELETE FROM sqlite_sequence WHERE name = %s", model._meta.db_table)
        run("INSERT INTO sqlite_sequence VALUES (%s, %s)", model._meta.db_table, last)


def sequence(model: type[Model]) -> tuple[str, str | None]:
    return connection.ops.quote_name(model._meta.db_table), model._meta.pk.column


def run(sql: str, *parameters: Any) -> Any:
    """Execute a statement, and return its first row if it has one."""
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters or None)
        return cursor.fetchone() if cursor.description else None
