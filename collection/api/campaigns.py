from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from collection.api.terms import CampaignChanges, CampaignIn, CampaignOut, PreviewOut
from collection.models import Campaign, Worker
from collection.models.money import in_cents
from collection.services.campaigns import campaigns, exports, publishing, trials
from muster.api.keys import KeyRequest
from muster.api.schemas import Input, example, file_response, one_of
from muster.files.exports import FORMATS
from muster.web.files import download, download_table
from muster.web.listing import searched
from recruit.api.crowds import get_crowd

router = Router(tags=["campaigns"])


class StateIn(Input):
    state: Literal["running", "paused", "closed"]


class PublishIn(Input):
    licence: Annotated[str, one_of(publishing.LICENCES)]
    credit: str = Field(
        "", max_length=300, description="Whom its users should credit. Empty for the workspace."
    )


class TrialOut(Schema):
    link: str
    token: str


@router.post(
    "/campaigns",
    response={201: CampaignOut},
    openapi_extra=example(
        noun="a bird",
        attribute="habitat",
        target={"Marsh": 2, "Wood": 1},
        size=30,
        reward="0.10",
        budget="5.00",
    ),
)
def create_campaign(request: KeyRequest, body: CampaignIn) -> Status[Campaign]:
    """It runs at once, unless you ask for a draft, and sends nothing. For editors."""
    crowd = None if body.crowd_id is None else get_crowd(request, body.crowd_id)
    campaign = campaigns.create(request.auth, body.terms(), crowd, draft=body.draft)
    return Status(201, get_campaign(request, campaign.pk))


@router.post("/campaigns/preview", response=PreviewOut)
def preview_campaign(request: KeyRequest, body: CampaignIn) -> dict[str, Any]:
    """Check the terms, and work out the quotas and the cost. Nothing is stored."""
    terms = body.terms()
    terms.check()
    scheme = terms.scheme()
    quotas = {scheme.labels[value.id]: value.quota for value in scheme.balanced_values}
    return {"quotas": quotas, "cost": in_cents(terms.cost())}


@router.get("/campaigns", response=list[CampaignOut])
@paginate
def list_campaigns(request: KeyRequest, q: str = "") -> QuerySet[Campaign]:
    """Newest first."""
    rows = request.auth.workspace.campaigns.real().defer("plan", "counts")
    return searched(rows, ["title", "noun"], q).order_by("-pk")


@router.get("/campaigns/{int:campaign_id}", response=CampaignOut)
def get_campaign(request: KeyRequest, campaign_id: int) -> Campaign:
    return get_object_or_404(request.auth.workspace.campaigns.real(), pk=campaign_id)


@router.patch("/campaigns/{int:campaign_id}", response=CampaignOut)
def edit_campaign(request: KeyRequest, campaign_id: int, body: CampaignChanges) -> Campaign:
    """Send only what changes. A target replaces the whole of the old one. For editors."""
    campaign = get_campaign(request, campaign_id)
    campaigns.edit(request.auth, campaign, body.applied_to)
    return get_campaign(request, campaign_id)


@router.delete("/campaigns/{int:campaign_id}", response={204: None})
def delete_campaign(request: KeyRequest, campaign_id: int) -> Status[None]:
    """One that has a ledger can only be closed. For owners."""
    campaigns.delete(request.auth, get_campaign(request, campaign_id))
    return Status(204, None)


@router.put("/campaigns/{int:campaign_id}/state", response=CampaignOut)
def set_campaign_state(request: KeyRequest, campaign_id: int, body: StateIn) -> Campaign:
    """Start a draft, pause, resume or close. Tasks that are still live can be answered. For editors."""
    campaigns.set_state(request.auth, get_campaign(request, campaign_id), body.state)
    return get_campaign(request, campaign_id)


@router.post("/campaigns/{int:campaign_id}/trial", response=TrialOut)
def try_campaign(request: KeyRequest, campaign_id: int) -> Worker:
    """Get a worker's link to a fresh copy of the campaign, in which nothing counts. For editors."""
    return trials.begin(request.auth, get_campaign(request, campaign_id))


@router.get("/campaigns/{int:campaign_id}/export", openapi_extra=file_response(*FORMATS))
def export_campaign(
    request: KeyRequest,
    campaign_id: int,
    table: Annotated[str, one_of(exports.TABLES)] = "entities",
    format: Annotated[str, one_of(FORMATS)] = "csv",
) -> HttpResponseBase:
    """The table of links is for editors."""
    campaign = get_campaign(request, campaign_id)
    return download_table(exports.export(request.auth, campaign, table), f"{campaign} {table}", format)


@router.post("/campaigns/{int:campaign_id}/publish", openapi_extra=file_response("zip"))
def publish_campaign(request: KeyRequest, campaign_id: int, body: PublishIn) -> HttpResponseBase:
    """Get a zip with the list, a Frictionless data package, the licence and a datasheet. For editors."""
    campaign = get_campaign(request, campaign_id)
    content = publishing.publish(request.auth, campaign, body.licence, body.credit)
    return download([content], campaign.title, "zip")
