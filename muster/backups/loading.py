"""Bulk-loading empty tables from the lines that `tables.dump` wrote, in linear time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

import orjson
from django.db import IntegrityError, connection, connections, models
from django.db.models import Field, Model

from muster.backups.tables import columns, convert, run

SQLITE_PARAMETERS = 999  # The most that every version takes in a statement.
# Types that both databases take just as JSON gives them. A JSON column travels as its text.
PLAIN = (models.IntegerField, models.CharField, models.TextField, models.BooleanField, models.JSONField)
# Each index and foreign key that can be dropped: its table, how to drop it, and how to make it again.
INDEXES = {
    "sqlite": """
        SELECT tbl_name, printf('DROP INDEX "%w"', name), sql
        FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL""",
    "postgresql": """
        SELECT indrelid::regclass::text, 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid)
        FROM pg_index WHERE NOT indisunique
        UNION ALL
        SELECT conrelid::regclass::text,
            format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
            format('ALTER TABLE %s ADD CONSTRAINT %I ', conrelid::regclass, conname)
                || pg_get_constraintdef(oid)
        FROM pg_constraint WHERE contype = 'f'""",
}


def value_converter(field: Field[Any, Any]) -> Callable[[Any], Any]:
    database = connections["default"]  # Looking it up for each value would take most of the time.
    return lambda value: field.get_db_prep_save(field.to_python(value), database)


def load(model: type[Model], names: list[str], lines: Iterable[bytes]) -> int:
    """Fill the table from lines that hold these columns, and return its number of rows."""
    by_column = {field.column: field for field in columns(model)}
    fields = [getattr(by_column[name], "target_field", by_column[name]) for name in names]
    converters = {
        place: value_converter(field) for place, field in enumerate(fields) if not isinstance(field, PLAIN)
    }
    batches = (convert(orjson.loads(line), converters) for line in lines)
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(map(quote, names))})"
    run(f"DELETE FROM {quote(model._meta.db_table)}")  # A migration may have put rows there.
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in chain.from_iterable(batches):
                    copy.write_row(row)
        else:
            insert(table, len(names), chain.from_iterable(batches))
    return model._base_manager.count()


def insert(table: str, width: int, rows: Iterator[list[Any]]) -> None:
    """Insert many rows with each statement, because SQLite is slower to start one than to store a row."""
    placeholders = f"({', '.join('?' * width)})"
    while batch := list(islice(rows, SQLITE_PARAMETERS // width)):
        # Without OR FAIL it copies each page that it changes, to be able to undo the one statement.
        statement = f"INSERT OR FAIL INTO {table} VALUES {', '.join([placeholders] * len(batch))}"
        connection.connection.execute(statement, list(chain.from_iterable(batch)))


@contextmanager
def without_indexes(tables: list[type[Model]]) -> Iterator[None]:
    """Drop indexes and foreign keys while the tables are filled. Rebuilding is quicker than updating them."""
    with connection.cursor() as cursor:
        cursor.execute(INDEXES[connection.vendor])
        names = {model._meta.db_table for model in tables}
        parts = [(drop, create) for table, drop, create in cursor.fetchall() if table in names]
    for drop, _ in parts:
        run(drop)
    yield
    for _, create in parts:
        run(create)
    if connection.vendor == "sqlite":
        for model in tables:
            check_foreign_keys(model)
    else:
        connection.check_constraints()  # Adding a foreign key made it immediate, and this defers it again.


def check_foreign_keys(model: type[Model]) -> None:
    """Check each foreign key in the order of its index. SQLite's own check reads at random, and is slower."""
    for field in columns(model):
        if isinstance(field, models.ForeignKey):
            targets = field.related_model._base_manager.values(field.target_field.attname)
            links = model._base_manager.filter(**{f"{field.attname}__isnull": False})
            if links.exclude(**{f"{field.attname}__in": targets}).exists():
                raise IntegrityError(f"{model._meta.db_table}.{field.column} names a row that is not there.")
