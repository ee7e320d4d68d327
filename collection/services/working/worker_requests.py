"""A worker's request: who they are, whether they may work, and what they see next."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone, translation
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy

from collection.estimation import Tally
from collection.models import Campaign, Review, Task, Worker
from collection.services.locked_campaign import LockedCampaign, lock_campaign
from collection.services.working import planning
from collection.statuses import Wait
from collection.target import ValueId, ValueIds
from muster.compiled import Row, compiled

REFUSALS: dict[str, str | Promise] = {
    Worker.State.UNQUALIFIED: gettext_lazy("The warm-up did not work out this time. Thank you for trying."),
    Worker.State.PAUSED: gettext_lazy(
        "Nobody here has been able to confirm your answers, which also happens with rare knowledge. "
        "The requester will look at them, and they are credited if accepted."
    ),
    Worker.State.BLOCKED: gettext_lazy("The requester has ended your part in this list."),
    Worker.State.LEFT: gettext_lazy("You have opted out, and will not hear from this team again."),
}
FIELDS_SAVED = [
    *("tally", "recent_names", "contributed", "stake", "at_limit", "checks_taken", "unasked_spares"),
    *("status", "last_asked", "seen_at"),
]


class WorkerRequest:
    """Services change `worker` and `tally` freely, and `worker_request` saves them once at the end."""

    def __init__(self, locked: LockedCampaign, worker: Worker) -> None:
        self.locked, self.campaign, self.worker = locked, locked.campaign, worker
        self.tally = Tally.from_json(worker.tally)
        self.held_task = open_task(worker)

    def task(self, pk: int) -> Task:
        if self.held_task and self.held_task.pk == pk:
            return self.held_task
        return get_object_or_404(self.worker.tasks, pk=pk)

    def asked(self, task: Task) -> list[ValueId]:
        return task.values or self.locked.scheme.mix.values

    def balanced_values(self, combination_id: int) -> ValueIds:
        """The part of a combination that tallies count, which leaves out open attributes."""
        scheme = self.locked.scheme
        return scheme.combinations[combination_id][: len(scheme.mix.shape)]


@dataclass(frozen=True)
class Namesake:
    number: int
    name: str
    description: str


@dataclass(frozen=True)
class FollowUp:
    """What a worker is asked about a name before it is recorded: which they mean, or what is lacking."""

    name: str
    namesake: int | None = None
    """The number of the namesake that the worker has already chosen."""
    namesakes: Sequence[Namesake] = ()
    attributes: Sequence[str] = ()
    fields: Sequence[str] = ()


@dataclass(frozen=True)
class WorkerScreen:
    """What a worker sees next: a task or a wait, after a receipt for what they just sent."""

    worker: Worker
    next: Task | Wait
    receipt: str = ""
    accepted: bool = False
    lookalikes: Sequence[Review] = ()
    """If the name that they sent may be one that the campaign has, the pairs to ask them about first."""
    follow_up: FollowUp | None = None


def find_worker(token: str) -> Worker:
    """Return the link's worker, and answer the rest of the request in their campaign's language."""
    worker = get_object_or_404(Worker, token=token)
    translation.activate(worker.campaign.language)
    return worker


def find_open_campaign(token: str) -> Campaign:
    """Return the open link's campaign, and answer the rest of the request in its language."""
    campaign = get_object_or_404(Campaign, open_token=token)
    translation.activate(campaign.language)
    return campaign


def identify_worker(token: str) -> Worker:
    """As `find_worker`, but with only what `worker_request` needs, which reads them again under the lock."""
    pk, campaign_id, language = _only(_ids_and_language(token))
    translation.activate(language)
    return Worker(pk=pk, campaign_id=campaign_id, token=token)


@compiled
def _ids_and_language(token: str) -> QuerySet[Worker, tuple[int, int, str]]:
    return Worker.objects.filter(token=token).values_list("pk", "campaign", "campaign__language")


@compiled
def _workers_with(token: str) -> QuerySet[Worker]:
    return Worker.objects.filter(token=token)


@compiled
def _open_tasks(worker_id: int) -> QuerySet[Task]:
    return Task.objects.filter(worker=worker_id, state=Task.State.OPEN)


def _only(rows: list[Row]) -> Row:
    if not rows:
        raise Http404
    return rows[0]


def open_task(worker: Worker) -> Task | None:
    task = next(iter(_open_tasks(worker.pk)), None)
    if task:
        task.campaign = worker.campaign
    return task


def needs_qualifying(campaign: Campaign, worker: Worker) -> bool:
    return campaign.has_qualification and not worker.qualified and not worker.contributed


@contextmanager
def worker_request(known: Worker) -> Iterator[WorkerRequest]:
    """Lock the campaign for a worker who is allowed in."""
    with lock_campaign(known.campaign_id) as locked:
        worker = _only(_workers_with(known.token))
        worker.campaign = campaign = locked.campaign
        if worker.state != Worker.State.ACTIVE:
            raise PermissionDenied(str(REFUSALS[worker.state]))
        request, earlier_status = WorkerRequest(locked, worker), worker.status
        yield request
        worker.tally, worker.seen_at = request.tally.to_json(), timezone.now()
        worker.save(update_fields=FIELDS_SAVED)
    has_just_finished = worker.status != earlier_status and worker.status in (Wait.NOTHING_LEFT, Wait.AT_CAP)
    if has_just_finished and not Task.objects.live(campaign).exists():
        # This may be the last request, so no later time point would notice what has run dry.
        planning.make_plan(campaign)
    else:
        planning.plan_if_due(campaign)
