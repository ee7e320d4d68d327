"""Changes to a campaign's values. Where two attributes have a value of one name, write "attribute: name"."""

from typing import Any

from ninja import Field, Router, Schema
from ninja.pagination import paginate

from collection.api.campaigns import get_campaign
from collection.api.terms import CampaignOut
from collection.models import Campaign
from collection.services.campaigns import attributes, monitoring
from muster.api.keys import KeyRequest
from muster.api.schemas import Input

router = Router(tags=["campaigns"])


class ValueIn(Input):
    value: str = Field(
        description="Its name, or “attribute: name” if two attributes have a value of that name."
    )


class RenamingIn(ValueIn):
    name: str


class ValueMergeIn(ValueIn):
    into: str


class PromotionIn(ValueIn):
    promoted: bool = True


class WriteInOut(Schema):
    attribute: str
    name: str
    collected: int
    spare: int
    promoted: bool


class NearestListOut(Schema):
    obstacles: list[str] = Field(
        description="The combinations of which one more entity would help, scarcest first."
    )
    size: int
    quotas: dict[str, int] = Field(description="What the nearest list has of each value.")


@router.post("/campaigns/{int:campaign_id}/move-share", response=CampaignOut)
def move_share(request: KeyRequest, campaign_id: int, body: ValueIn) -> Campaign:
    """Keep what a value has, and give the rest of its share to those that have not run dry. For editors."""
    attributes.move_share(request.auth, get_campaign(request, campaign_id), body.value)
    return get_campaign(request, campaign_id)


@router.post("/campaigns/{int:campaign_id}/rename-value", response=CampaignOut)
def rename_value(request: KeyRequest, campaign_id: int, body: RenamingIn) -> Campaign:
    """Rename a value, which keeps its entities. For editors."""
    attributes.rename_value(request.auth, get_campaign(request, campaign_id), body.value, body.name)
    return get_campaign(request, campaign_id)


@router.get("/campaigns/{int:campaign_id}/write-ins", response=list[WriteInOut])
@paginate
def list_write_ins(request: KeyRequest, campaign_id: int) -> list[monitoring.WriteIn]:
    """The values of open attributes, in alphabetical order."""
    return monitoring.write_ins(get_campaign(request, campaign_id))


@router.post("/campaigns/{int:campaign_id}/merge-value", response=CampaignOut)
def merge_value(request: KeyRequest, campaign_id: int, body: ValueMergeIn) -> Campaign:
    """Count one value of an open attribute as another, from now on too. For editors."""
    attributes.merge_write_in(request.auth, get_campaign(request, campaign_id), body.value, body.into)
    return get_campaign(request, campaign_id)


@router.post("/campaigns/{int:campaign_id}/promote-value", response=CampaignOut)
def promote_value(request: KeyRequest, campaign_id: int, body: PromotionIn) -> Campaign:
    """Offer a value of an open attribute to workers as a suggestion. For editors."""
    campaign = get_campaign(request, campaign_id)
    attributes.promote_write_in(request.auth, campaign, body.value, promoted=body.promoted)
    return get_campaign(request, campaign_id)


@router.get("/campaigns/{int:campaign_id}/nearest-list", response=NearestListOut)
def get_nearest_list(request: KeyRequest, campaign_id: int) -> dict[str, Any]:
    """What stands in the way of the target, and the nearest list that the entities so far can make."""
    campaign = get_campaign(request, campaign_id)
    found, labels = attributes.nearest(campaign), campaign.scheme.labels
    quotas = {labels[value]: quota for value, quota in found.quotas.items()}
    return {"obstacles": monitoring.obstacles(campaign), "size": found.size, "quotas": quotas}


@router.post("/campaigns/{int:campaign_id}/nearest-list", response=CampaignOut)
def accept_nearest_list(request: KeyRequest, campaign_id: int) -> Campaign:
    """Make the nearest list the target, which completes the campaign. For editors."""
    attributes.accept_nearest(request.auth, get_campaign(request, campaign_id))
    return get_campaign(request, campaign_id)
