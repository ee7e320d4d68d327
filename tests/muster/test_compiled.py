"""Compiled querysets, against the same querysets run by the ORM."""

from datetime import timedelta

import pytest
from django.db.models import Sum
from django.utils import timezone

from collection.models import Task
from muster.compiled import compiled
from tests.collection.campaigning import TEN_CENTS, hire, start, task_of


def tasks(workers, expiring_after, *, columns):
    rows = Task.objects.filter(worker__in=workers, expires_at__gt=expiring_after).order_by("pk")
    if columns == "sum":
        return rows.order_by().values_list("campaign").annotate(Sum("reward"))
    return (
        rows.values_list("values", "worker__consented", "expires_at", "reward") if columns == "some" else rows
    )


@pytest.mark.parametrize("columns", ["all", "some", "sum"])
def test_rows_are_those_that_the_orm_gives(actor, columns):
    crowd = hire(start(actor, size=40, reward=TEN_CENTS), 5)
    ids, fast = [task_of(worker).worker_id for worker in crowd], compiled(tasks)

    def contents(rows):
        return [row if isinstance(row, tuple) else vars(row) | {"_state": vars(row._state)} for row in rows]

    for count in range(6):
        for moment in (timezone.now(), timezone.now() + timedelta(hours=1)):
            arguments = ids[:count], moment
            assert contents(fast(*arguments, columns=columns)) == contents(tasks(*arguments, columns=columns))
    assert fast(ids, timezone.now(), columns=columns)
