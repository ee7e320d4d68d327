"""Writing many rows in short transactions, without an ORM object for each."""

import gc
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain
from typing import Any, TypeVar

from django.db import IntegrityError, connection, transaction
from django.db.models import Model

Item = TypeVar("Item")

BATCH = 5000
SQLITE_ROWS = 500
# PostgreSQL's statistics lag behind a growing table, so it may read all of it for each batch, or even for
# each row. Ruling those plans out inflates its estimates, and it would then compile each statement.
POSTGRESQL_AVOIDS = ("enable_seqscan", "enable_hashjoin", "enable_mergejoin", "jit")
# No plan is slow on so few rows, so small writes are spared the check of their table's statistics.
FEW_ROWS = 100


@contextmanager
def less_garbage_collection() -> Iterator[None]:
    """Run the cycle collector less often. Rows hold no cycles, but making millions keeps it busy."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def slices(items: Sequence[Item], size: int = 0) -> Iterator[Sequence[Item]]:
    size = size or BATCH
    return (items[start : start + size] for start in range(0, len(items), size))


def paced_slices(items: Sequence[Item], size: int = 0) -> Iterator[Sequence[Item]]:
    """Yield slices to write, pausing between them so that SQLite's other writers get the lock."""
    gap = 0.0
    for part in slices(items, size):
        time.sleep(gap)
        began = time.monotonic()
        yield part
        gap = (time.monotonic() - began) / 2 if connection.vendor == "sqlite" else 0


def insert(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> int:
    """Add the rows that break no unique constraint, and count them."""
    into = _table_and_columns(model, columns)
    # SQLite needs the WHERE to tell this ON from a join's.
    sql = f"INSERT INTO {into} SELECT * FROM {{given}} WHERE true ON CONFLICT DO NOTHING"
    added = execute(sql, model, columns, rows)
    note_growth(model, added)
    return added


def insert_likely_new(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> int:
    """As `insert`, but PostgreSQL first tries COPY, which is quicker and fails if any row is not new."""
    if connection.vendor == "postgresql" and rows:
        _prefer_indexes()
        with suppress(IntegrityError), transaction.atomic():
            _copy(model, columns, rows)
            note_growth(model, len(rows))
            return len(rows)
    return insert(model, columns, rows)


def note_growth(model: type[Model], added: int) -> None:
    """Have PostgreSQL count the table's rows again, if it believes that there are fewer than were added.

    It takes a table that it last found nearly empty to be so still, until autovacuum comes round. A join
    that it plans meanwhile compares every row with every other, and can run for hours.
    """
    if connection.vendor == "postgresql" and added > FEW_ROWS:
        transaction.on_commit(lambda: _analyze_if_fewer(model, added), robust=True)


def _analyze_if_fewer(model: type[Model], rows: int) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute("SELECT reltuples FROM pg_class WHERE oid = %s::regclass", [table])
        if cursor.fetchone()[0] < rows:
            # One column is enough for a count. Whoever has the lock is vacuuming, which also counts.
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {table} ({model._meta.pk.column})")


def _copy(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    # The format is binary, so that an error cannot quote a row's text in the server's log.
    sql = f"COPY {_table_and_columns(model, columns)} FROM STDIN (FORMAT BINARY)"
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(sql) as copy:
        # psycopg knows a type by its bare name, without a length such as (255).
        copy.set_types([each.partition("(")[0] for each in _column_types(model, columns)])
        for row in rows:
            copy.write_row(row)


def _prefer_indexes() -> None:
    """Keep PostgreSQL to its indexes for the rest of the transaction, and in checking its foreign keys."""
    with connection.cursor() as cursor:
        cursor.execute("; ".join(f"SET LOCAL {setting} = off" for setting in POSTGRESQL_AVOIDS))


def _table_and_columns(model: type[Model], columns: Sequence[str]) -> str:
    return f"{model._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"


def _column_types(model: type[Model], columns: Sequence[str]) -> list[str]:
    types = {field.column: field.cast_db_type(connection) for field in model._meta.concrete_fields}
    return [str(types[column]) for column in columns]


def execute(sql: str, model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> int:
    """Run a statement in which {given} is a table of the rows, as column1, column2 and so on."""
    changed = 0
    with connection.cursor() as cursor:
        for table, values in _given_tables(model, columns, rows):
            cursor.execute(sql.format(given=table), values)
            changed += cursor.rowcount
    return changed


def select(sql: str, model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[Any]:
    """As `execute`, for a statement that returns rows."""
    found: list[Any] = []
    # PostgreSQL's planner settings need a transaction, whereas on SQLite one would hold up every writer.
    scope = transaction.atomic() if connection.vendor == "postgresql" else nullcontext()
    with scope, connection.cursor() as cursor:
        for table, values in _given_tables(model, columns, rows):
            cursor.execute(sql.format(given=table), values)
            found += cursor.fetchall()
    return found


def _given_tables(
    model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> Iterator[tuple[str, list[Any]]]:
    """Yield the SQL and parameters of a table of the rows, in as many parts as the database needs."""
    if connection.vendor == "postgresql" and rows:
        _prefer_indexes()
        arrays = ", ".join(f"%s::{each}[]" for each in _column_types(model, columns))
        names = ", ".join(f"column{number + 1}" for number in range(len(columns)))
        yield f"unnest({arrays}) AS given ({names})", list(map(list, zip(*rows, strict=True)))
        return
    row = f"({','.join(['%s'] * len(columns))})"
    for start in range(0, len(rows), SQLITE_ROWS):
        part = rows[start : start + SQLITE_ROWS]
        yield f"(VALUES {','.join([row] * len(part))}) AS given", list(chain.from_iterable(part))
