"""A worker's request: who they are, whether they may work, and what they see next."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.utils import timezone

from collection.estimation import Tally
from collection.models import Campaign, Review, Task, Worker
from collection.policies import Wait
from collection.policies.base import NOTHING_LEFT
from collection.services.locked_campaign import LockedCampaign, lock_campaign
from collection.services.working import planning
from muster import queries

CLOSED_DOORS = {
    Worker.State.UNQUALIFIED: "The warm-up did not work out this time. Thank you for trying.",
    Worker.State.PAUSED: (
        "Nobody here has been able to confirm your answers, which also happens with rare knowledge. "
        "The requester will look at them, and they are credited if accepted."
    ),
    Worker.State.BLOCKED: "The requester has ended your part in this list.",
    Worker.State.LEFT: "You have opted out, and will not hear from this team again.",
}
AT_CAP = Wait("You have added as many as one person can. Thank you!", final=True)
FAREWELLS = (NOTHING_LEFT.reason, AT_CAP.reason)
FIELDS_SAVED = [
    "tally",
    "recent_names",
    "contributed",
    "stake",
    "at_limit",
    "checks_taken",
    "unasked_spares",
    "status",
    "seen_at",
]


@dataclass
class WorkerRequest:
    locked: LockedCampaign
    worker: Worker
    tally: Tally = field(init=False)
    held: Task | None = field(init=False)
    """The task that was open when the visit began."""

    def __post_init__(self) -> None:
        self.tally = Tally.from_json(self.worker.tally)
        self.held = open_task(self.worker)

    def task(self, pk: int) -> Task:
        if self.held and self.held.pk == pk:
            return self.held
        return one(
            queries.select(Task, "id = %s AND worker_id = %s", pk, self.worker.pk) if 0 < pk < 2**63 else []
        )

    def asked(self, task: Task) -> list[str]:
        return task.values or [value.name for value in self.locked.values.values()]


@dataclass(frozen=True)
class WorkerScreen:
    """What a worker sees next: a task or a wait, after a word on what they just sent."""

    worker: Worker
    values: list[str]
    next: Task | Wait
    receipt: str = ""
    accepted: bool = False
    lookalikes: Sequence[Review] = ()
    """If the name that they sent may be one that the campaign has, the pairs to ask them about first."""


def find_worker(token: str) -> Worker:
    return one(queries.select(Worker, "token = %s", token))


def open_task(worker: Worker) -> Task | None:
    return next(iter(queries.select(Task, "worker_id = %s AND state = 'open'", worker.pk)), None)


def one(rows: list[queries.Row]) -> queries.Row:
    if not rows:
        raise Http404
    return rows[0]


def needs_qualifying(campaign: Campaign, worker: Worker) -> bool:
    return campaign.has_qualification and not worker.qualified and not worker.contributed


@contextmanager
def worker_request(known: Worker) -> Iterator[WorkerRequest]:
    """Lock the campaign for a worker who is allowed in."""
    with lock_campaign(known.campaign_id) as locked:
        worker = find_worker(known.token)
        worker.campaign = locked.campaign
        if worker.state != Worker.State.ACTIVE:
            raise PermissionDenied(CLOSED_DOORS[Worker.State(worker.state)])
        request, status = WorkerRequest(locked, worker), worker.status
        yield request
        worker.tally, worker.seen_at = request.tally.to_json(), timezone.now()
        queries.update(worker, *FIELDS_SAVED)
    if worker.status != status and worker.status in FAREWELLS and has_no_live_tasks(locked.campaign):
        # No later time point may come to see what has run dry.
        planning.make_plan(locked.campaign)
    else:
        planning.plan_if_due(locked.campaign)


def has_no_live_tasks(campaign: Campaign) -> bool:
    return not campaign.tasks.filter(state=Task.State.OPEN, expires_at__gt=timezone.now()).exists()
