"""What became of a webhook's messages. Each is a job, whose checkpoint records its attempts."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Self

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from muster.jobs.models import Job


class Attempt(NamedTuple):
    at: datetime
    error: str


@dataclass(frozen=True)
class Delivery:
    id: int
    message: dict[str, Any]
    state: str
    attempts: list[Attempt]
    next_try_at: datetime | None
    error: str
    created_at: datetime

    @classmethod
    def of(cls, job: Job) -> Self:
        attempts = job.checkpoint.get("attempts", [])
        return cls(
            id=job.pk,
            message=json.loads(job.arguments["body"]),
            state=job.state,
            attempts=[Attempt(datetime.fromisoformat(each["at"]), each["error"]) for each in attempts],
            next_try_at=job.due_at if job.state == Job.State.QUEUED else None,
            error=job.error,
            created_at=job.created_at,
        )

    @property
    def is_due(self) -> bool:
        return self.next_try_at is not None and self.next_try_at <= timezone.now()


def backlog(deliveries: QuerySet[Job]) -> dict[str, Any]:
    """Count the messages that are being sent, waiting for a retry or given up, with the next retry's time."""
    waiting = Q(state=Job.State.QUEUED, due_at__gt=timezone.now())
    return deliveries.aggregate(
        sending=Count("pk", filter=Q(state__in=Job.UNFINISHED) & ~waiting),
        waiting=Count("pk", filter=waiting),
        next_try_at=Min("due_at", filter=waiting),
        undelivered=Count("pk", filter=Q(state__in=Job.STOPPED)),
    )
