"""The one way to count and then write without another writer coming between."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

from django.db import models, transaction

from muster.compiled import compiled

Row = TypeVar("Row", bound=models.Model)

# SQLite makes waiting writers sleep and poll; threads that queue here instead are woken at once.
sqlite_turn = threading.RLock()


@contextmanager
def locked(model: type[Row], pk: int) -> Iterator[Row]:
    """Open a transaction that has the row to itself, and yield the row as it now stands.

    PostgreSQL locks the row. SQLite's immediate transactions lock the whole database.
    """
    database = transaction.get_connection()
    on_sqlite = database.vendor == "sqlite"
    queues = on_sqlite and not database.in_atomic_block
    with sqlite_turn if queues else nullcontext(), transaction.atomic():
        rows = _row_for_update(pk, model=model)
        if not rows:
            raise model.DoesNotExist  # type: ignore[attr-defined]
        yield rows[0]


@compiled
def _row_for_update(pk: int, *, model: type[models.Model]) -> models.QuerySet[Any]:
    return model._default_manager.select_for_update(no_key=True).filter(pk=pk)
