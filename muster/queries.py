"""Reading and writing single rows by ready-made SQL, for the path that every answer takes.

The ORM takes about five times as long to build such a query as the database takes to run it. These take
and return ordinary model instances, but send no signals. Everywhere else, use the ORM.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper

Row = TypeVar("Row", bound=models.Model)


class Table(NamedTuple):
    name: str
    fields: dict[str, Any]
    """By attribute name, the primary key first."""
    columns: dict[str, str]
    converters: list[tuple[int, Callable[..., Any], Any]]


@cache
def table_of(model: type[models.Model]) -> Table:
    database, meta = connections[DEFAULT_DB_ALIAS], model._meta
    fields: dict[str, Any] = {field.attname: field for field in meta.concrete_fields}
    converters = [
        (place, convert, column)
        for place, column in enumerate(field.get_col(meta.db_table) for field in fields.values())
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
    ]
    columns = {name: database.ops.quote_name(field.column) for name, field in fields.items()}
    return Table(database.ops.quote_name(meta.db_table), fields, columns, converters)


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
    for row in fetch(
        f"SELECT {', '.join(table.columns.values())} FROM {table.name} WHERE {condition}", *parameters
    ):
        values = list(row)
        for place, convert, column in table.converters:
            values[place] = convert(values[place], column, database)
        found.append(model.from_db(DEFAULT_DB_ALIAS, table.fields, values))
    return found


def insert(row: Row) -> Row:
    table, database = table_of(type(row)), connections[DEFAULT_DB_ALIAS]
    key, *names = table.fields
    columns = ", ".join(table.columns[name] for name in names)
    sql = f"INSERT INTO {table.name} ({columns}) VALUES ({marks(len(names))})"
    returns = database.features.can_return_columns_from_insert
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
        table = table_of(model)
        columns = ", ".join(table.columns[name] for name in names)
        tuples = ", ".join([f"({marks(len(names))})"] * len(rows))
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {table.name} ({columns}) VALUES {tuples}", [v for row in rows for v in row]
            )


def update(row: models.Model, *names: str) -> None:
    table, database = table_of(type(row)), connections[DEFAULT_DB_ALIAS]
    changes = ", ".join(f"{table.columns[name]} = %s" for name in names)
    with database.cursor() as cursor:
        cursor.execute(
            f"UPDATE {table.name} SET {changes} WHERE id = %s", [*stored(row, names, database), row.pk]
        )


def stored(row: models.Model, names: Sequence[str], database: BaseDatabaseWrapper) -> list[Any]:
    fields = table_of(type(row)).fields
    return [fields[name].get_db_prep_save(getattr(row, name), database) for name in names]
