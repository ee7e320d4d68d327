from datetime import datetime
from functools import partial
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from collection.api.campaigns import get_campaign
from collection.api.money import Money
from collection.models import Campaign, Worker
from collection.services.campaigns import monitoring
from collection.services.workers import workers
from muster.api.keys import KeyRequest
from muster.api.parsing import Detailed
from muster.api.schemas import one_of
from muster.workspaces.models import Role

router = Router(tags=["workers"])

WorkerState = Annotated[str, one_of(Worker.State.values)]


class WorkerOut(Schema):
    id: int
    campaign_id: int
    person_id: int | None
    name: str
    pseudonym: str = Field(description="Joins the exported tables.")
    origin: Worker.Origin
    simulated: bool
    chosen_for: str
    state: WorkerState
    status: str = Field(description="What they were last asked, or why they wait.")
    consented: bool
    contributed: int = Field(description="New names that they sent, which count towards their cap.")
    added: int = Field(description="The entities in the list that they were first to name.")
    at_limit: bool = Field(description="They can add no more until somebody confirms their work.")
    vouched: bool = Field(description="The requester trusts them, so they have no such limit.")
    earned: Money
    paid: Money
    seen_at: datetime | None
    mix: dict[str, float] = Field(description="The estimated share of each value in what they would name.")
    link: str | None = Field(description="Their personal page. Null for viewers.")
    token: str | None = Field(description="Lets its holder answer as them. Null for viewers.")


def described(request: KeyRequest, campaign: Campaign, rows: list[Worker]) -> list[dict[str, Any]]:
    mixes, editor = monitoring.mixes(campaign, rows), request.auth.has(Role.EDITOR)
    return [
        vars(worker)
        | {"name": str(worker), "status": worker.status_text, "added": worker.added, "mix": mixes[worker.pk]}
        | {"link": worker.link if editor else None, "token": worker.token if editor else None}
        for worker in rows
    ]


def worker_of(request: KeyRequest, worker_id: int) -> Worker:
    return get_object_or_404(Worker, campaign__workspace=request.auth.workspace, pk=worker_id)


@router.get("/campaigns/{int:campaign_id}/workers", response=list[WorkerOut])
@paginate
def list_workers(
    request: KeyRequest,
    campaign_id: int,
    state: WorkerState | None = None,
    q: str = "",
    waiting: bool = False,
) -> Detailed:
    """With waiting, only those who need somebody to confirm their work."""
    campaign = get_campaign(request, campaign_id)
    rows = workers.search(request.auth, campaign, q).order_by("pk")
    rows = monitoring.with_added(rows)
    if waiting:
        rows = rows.filter(pk__in=campaign.waiting_workers)
    return Detailed(rows.filter(state=state) if state else rows, partial(described, request, campaign))


@router.get("/workers/{int:worker_id}", response=WorkerOut)
def get_worker(request: KeyRequest, worker_id: int) -> dict[str, Any]:
    worker = worker_of(request, worker_id)
    return described(request, worker.campaign, [worker])[0]


@router.post("/workers/{int:worker_id}/revoke", response=WorkerOut)
def revoke_link(request: KeyRequest, worker_id: int) -> dict[str, Any]:
    """Replace their link with one that nobody has been sent. For editors."""
    workers.revoke(request.auth, worker_of(request, worker_id))
    return get_worker(request, worker_id)


@router.post("/workers/{int:worker_id}/block", response=WorkerOut)
def block_worker(request: KeyRequest, worker_id: int) -> dict[str, Any]:
    """End their part, reopen the places of their entities, and take back the credit. For editors."""
    workers.block(request.auth, worker_of(request, worker_id))
    return get_worker(request, worker_id)


@router.post("/workers/{int:worker_id}/reinstate", response=WorkerOut)
def reinstate_worker(request: KeyRequest, worker_id: int) -> dict[str, Any]:
    """Trust a paused, blocked or unqualified worker again, with their entities. For editors."""
    workers.reinstate(request.auth, worker_of(request, worker_id))
    return get_worker(request, worker_id)


@router.post("/workers/{int:worker_id}/vouch", response=WorkerOut)
def vouch_for_worker(request: KeyRequest, worker_id: int) -> dict[str, Any]:
    """Confirm their work on your own word, which lifts their limit. For editors."""
    worker = worker_of(request, worker_id)
    workers.vouch(request.auth, worker.campaign, [worker.pk])
    return get_worker(request, worker_id)
