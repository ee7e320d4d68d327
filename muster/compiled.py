"""Querysets that are turned into SQL once, for the reads that every answer makes.

Django takes about ten times as long to build such a query as the database takes to run it. This module
relies on Django's query compiler, so use it only where a profile shows that building a query matters.
"""

from collections.abc import Callable, Hashable
from functools import cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")


class Placeholder(NamedTuple):
    argument: int
    item: int | None = None


def compiled(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Make a function that returns a queryset return its rows: whole model instances, or plain tuples.

    Positional arguments are values, or lists of them, that the function may only pass to lookups. Keyword
    arguments may shape the query, which is compiled once for each set of them.
    """

    @cache
    def compile_once(vendor: str, lengths: tuple[int | None, ...], **options: Hashable) -> Any:
        placeholders: Any = [_placeholder(place, length) for place, length in enumerate(lengths)]
        queryset: Any = build(*placeholders, **options)  # type: ignore[arg-type]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        model: type[Model] | None = None if queryset.query.selected else queryset.model
        return sql, parameters, converters, model

    @wraps(build)
    def run(*arguments: Any, **options: Any) -> list[Any]:
        lengths = tuple(_padded_length(each) if isinstance(each, list) else None for each in arguments)
        database = connections[DEFAULT_DB_ALIAS]
        sql, parameters, converters, model = compile_once(database.vendor, lengths, **options)
        with database.cursor() as cursor:
            cursor.execute(
                sql,
                [_value(each, arguments) if isinstance(each, Placeholder) else each for each in parameters],
            )
            rows = [_converted(list(row), converters, database) for row in cursor.fetchall()]
        return [model.from_db(database.alias, None, row) if model else tuple(row) for row in rows]

    return run


def _padded_length(items: list[Any]) -> int:
    """Lists are padded with NULL to a power of two, so that few lengths have to be compiled."""
    return 1 << max(len(items) - 1, 0).bit_length()


def _placeholder(argument: int, length: int | None) -> RawSQL:
    marks = (
        [Placeholder(argument)] if length is None else [Placeholder(argument, item) for item in range(length)]
    )
    return RawSQL(", ".join(["%s"] * len(marks)), marks)


def _value(placeholder: Placeholder, arguments: tuple[Any, ...]) -> Any:
    given = arguments[placeholder.argument]
    if placeholder.item is None:
        return connection.ops.adapt_unknown_value(given)
    return given[placeholder.item] if placeholder.item < len(given) else None


def _converted(row: list[Any], converters: dict[int, Any], database: BaseDatabaseWrapper) -> list[Any]:
    for position, (functions, column) in converters.items():
        for convert in functions:
            row[position] = convert(row[position], column, database)
    return row
