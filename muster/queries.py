"""Reading and writing single rows by ready-made SQL, for the path that every answer takes.

The ORM takes about five times as long to build such a query as the database takes to run it. These take
and return ordinary model instances, but send no signals. Everywhere else, use the ORM.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import orjson
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.base import ModelState
from django.db.models.functions import Cast

Row = TypeVar("Row", bound=models.Model)
Converter = Callable[[Any, Any, BaseDatabaseWrapper], Any]

# The drivers take these as they are.
PLAIN = {int, float, bool, str, type(None)}


class Table(NamedTuple):
    name: str
    fields: dict[str, Any]
    """By attribute name, the primary key first."""
    columns: dict[str, str]
    select: str
    converters: list[tuple[str, Converter, Any]]


@cache
def table_of(model: type[models.Model]) -> Table:
    database, meta = connections[DEFAULT_DB_ALIAS], model._meta
    fields: dict[str, Any] = {field.attname: field for field in meta.concrete_fields}
    converters = [
        (column.target.attname, convert, column)
        for column in (field.get_col(meta.db_table) for field in fields.values())
        for convert in converters_of(column, database)
    ]
    table = database.ops.quote_name(meta.db_table)
    columns = {name: database.ops.quote_name(field.column) for name, field in fields.items()}
    return Table(table, fields, columns, f"SELECT {', '.join(columns.values())} FROM {table}", converters)


def converters_of(column: Any, database: BaseDatabaseWrapper) -> list[Converter]:
    if isinstance(column.target, models.JSONField):
        return [lambda text, *_: orjson.loads(text)]
    return [*database.ops.get_db_converters(column), *column.get_db_converters(database)]


def undecoded(name: str) -> Cast:
    """A JSON column as text, for long reads in which many rows can share one decoding."""
    return Cast(name, models.TextField())


def marks(count: int) -> str:
    """Placeholders for an IN (...), which may be empty."""
    return ", ".join(["%s"] * count) or "NULL"


def fetch(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, parameters)
        rows: list[tuple[Any, ...]] = cursor.fetchall()
    return rows


def select(model: type[Row], condition: str, *parameters: Any) -> list[Row]:
    """The rows that meet a condition in SQL, which holds a %s for each parameter."""
    table, database = table_of(model), connections[DEFAULT_DB_ALIAS]
    found = []
    for values in fetch(f"{table.select} WHERE {condition}", *parameters):
        # Built as unpickling builds it: Model.__init__ would take longer than the query.
        row = model.__new__(model)
        attributes = vars(row)
        attributes.update(zip(table.fields, values, strict=True), _state=saved())
        for name, convert, column in table.converters:
            if attributes[name] is not None:
                attributes[name] = convert(attributes[name], column, database)
        found.append(row)
    return found


def saved() -> ModelState:
    state = ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    return state


def insert(row: Row) -> Row:
    table, database = table_of(type(row)), connections[DEFAULT_DB_ALIAS]
    key, *names = table.fields
    sql = insertion(type(row), tuple(names), 1)
    returns = database.vendor != "sqlite"
    with database.cursor() as cursor:
        cursor.execute(f"{sql} RETURNING {key}" if returns else sql, stored(row, names, database))
        row.pk = cursor.fetchone()[0] if returns else cursor.lastrowid
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def insert_values(
    model: type[models.Model], names: Sequence[str], rows: Sequence[Sequence[int | str]]
) -> None:
    """A few rows of plain numbers and text, in one statement."""
    if rows:
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(insertion(model, tuple(names), len(rows)), [each for row in rows for each in row])


@cache
def insertion(model: type[models.Model], names: tuple[str, ...], rows: int) -> str:
    table = table_of(model)
    columns = ", ".join(table.columns[name] for name in names)
    return f"INSERT INTO {table.name} ({columns}) VALUES {', '.join([f'({marks(len(names))})'] * rows)}"


def update(row: models.Model, *names: str) -> None:
    table, database = table_of(type(row)), connections[DEFAULT_DB_ALIAS]
    changes = ", ".join(f"{table.columns[name]} = %s" for name in names)
    with database.cursor() as cursor:
        cursor.execute(
            f"UPDATE {table.name} SET {changes} WHERE id = %s", [*stored(row, names, database), row.pk]
        )


def stored(row: models.Model, names: Sequence[str], database: BaseDatabaseWrapper) -> list[Any]:
    fields, values = table_of(type(row)).fields, []
    for name in names:
        value = getattr(row, name)
        if value is not None and isinstance(fields[name], models.JSONField):
            value = orjson.dumps(value).decode()
        elif type(value) not in PLAIN:
            value = fields[name].get_db_prep_save(value, database)
        values.append(value)
    return values
