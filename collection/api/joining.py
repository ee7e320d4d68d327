"""A worker's way in and out. The token in the address is the credential."""

from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from collection.api.money import Money
from collection.api.terms import BriefOut
from collection.api.turns import CompletionCode, TaskOut, completion_code
from collection.api.workers import WorkerState
from collection.models import Campaign, StopLink, Worker
from collection.services.workers import stop_links, workers
from collection.services.working import admission, consent, warm_up
from collection.services.working.worker_requests import (
    find_open_campaign,
    find_worker,
    needs_qualifying,
    open_task,
)
from muster.api.schemas import Input
from muster.web.addresses import client_address

router = Router(tags=["taking part"], auth=None)


class ConsentIn(Input):
    version: str = Field(description="Of the terms that the worker was shown.")


class JoinIn(ConsentIn):
    prolific_id: str = Field("", description="PROLIFIC_PID, for a study on Prolific.")
    prolific_session: str = Field("", description="SESSION_ID, with which they can come back.")
    contact: str = Field("", max_length=300, description="Where the requester can pay them.")


class LabelIn(Input):
    id: int
    value: str


class WarmUpIn(Input):
    attempt: int
    labels: list[LabelIn] = Field(description="Leave out the names that the worker does not know.")


class KnownNameOut(Schema):
    id: int
    name: str


class WarmUpOut(Schema):
    attempt: int
    questions: list[KnownNameOut]


class OfferOut(Schema):
    campaign: BriefOut
    values: list[str] = Field(description="Those of the first attribute, which the warm-up asks for.")
    terms: str = Field(description="Show this text, whole, before asking for consent.")
    version: str


class OpenOfferOut(OfferOut):
    refusal: str = Field(
        description="Why no newcomer can join just now, if so. Show it instead of the terms."
    )


class PartOut(OfferOut):
    token: str = Field(description="The worker's own, for the routes under /answer.")
    state: WorkerState
    consented: bool
    warm_up: WarmUpOut | None = Field(description="Set once they have consented, until they pass it.")
    task: TaskOut | None = Field(description="The live task that they hold.")
    contributed: int
    earned: Money
    completion_code: CompletionCode


def offer(campaign: Campaign) -> dict[str, Any]:
    terms, first = consent.text_for(campaign), campaign.scheme.attributes[0]
    values = [value.name for value in first.values if value.promoted or not first.is_open]
    return {"campaign": campaign, "values": values, "terms": terms, "version": consent.version_of(terms)}


@router.get("/join/{token}", response=OpenOfferOut)
def get_offer(request: HttpRequest, token: str) -> dict[str, Any]:
    """The campaign behind an open link, and its terms."""
    campaign = find_open_campaign(token)
    return offer(campaign) | {"refusal": admission.refusal(campaign)}


@router.post("/join/{token}", response={201: PartOut})
def join_campaign(request: HttpRequest, token: str, body: JoinIn) -> Status[dict[str, Any]]:
    """Agree to the terms, and become a worker."""
    campaign, address = find_open_campaign(token), client_address(request)
    worker = consent.join(
        campaign, body.version, address, body.prolific_id, body.prolific_session, body.contact
    )
    return Status(201, get_part(request, worker.token))


@router.get("/answer/{token}", response=PartOut)
def get_part(request: HttpRequest, token: str) -> dict[str, Any]:
    """Where the worker stands. This changes nothing."""
    worker = find_worker(token)
    active, held = worker.state == Worker.State.ACTIVE, open_task(worker)
    quiz = None
    if active and worker.consented and needs_qualifying(worker.campaign, worker):
        quiz = {"attempt": worker.failed_tries, "questions": warm_up.questions(worker)}
    return {
        **vars(worker),
        **offer(worker.campaign),
        "warm_up": quiz,
        "task": held if held and held.live else None,
        "completion_code": completion_code(worker, resting=not active),
    }


@router.post("/answer/{token}/consent", response=PartOut)
def give_consent(request: HttpRequest, token: str, body: ConsentIn) -> dict[str, Any]:
    consent.agree(find_worker(token), body.version)
    return get_part(request, token)


@router.post("/answer/{token}/warm-up", response=PartOut)
def submit_warm_up(request: HttpRequest, token: str, body: WarmUpIn) -> dict[str, Any]:
    """There are two attempts. Sending one twice uses it once."""
    warm_up.submit(find_worker(token), body.attempt, {label.id: label.value for label in body.labels})
    return get_part(request, token)


@router.post("/answer/{token}/opt-out", response={204: None})
def opt_out_worker(request: HttpRequest, token: str) -> Status[None]:
    """Leave for good, and stay out of the workspace's crowds. An opt-out link's token works here too."""
    if worker := Worker.objects.filter(Q(token=token) | Q(stop_token=token)).first():
        workers.opt_out(worker)
    else:
        stop_links.follow(get_object_or_404(StopLink, token=token))
    return Status(204, None)
