from datetime import datetime
from typing import Annotated

from django.http import HttpRequest
from ninja import Field, Router, Schema

from collection.api.campaigns import get_campaign
from collection.models import Campaign
from collection.services.campaigns import public
from muster.api.keys import KeyRequest
from muster.api.schemas import Input, one_of
from muster.workspaces.models import Role

router = Router(tags=["campaigns"])


class PublicPageIn(Input):
    public: bool


class PublicPageOut(Schema):
    link: str = Field(alias="public_link", description="Empty while there is none.")
    token: str = Field(alias="public_token")


class PublicValueOut(Schema):
    attribute: str
    name: str
    quota: int
    collected: int


class PublicProgressOut(Schema):
    title: str = Field(alias="campaign.title")
    state: Annotated[str, one_of(Campaign.State.values)] = Field(alias="campaign.current_state")
    closes_at: datetime | None = Field(alias="campaign.closes_at")
    size: int = Field(alias="campaign.size")
    collected: int = Field(alias="campaign.collected")
    values: list[PublicValueOut]
    join_link: str = Field(description="Empty unless anybody can join now.")


@router.get("/campaigns/{int:campaign_id}/public-page", response=PublicPageOut)
def get_public_page(request: KeyRequest, campaign_id: int) -> Campaign:
    """The public page's address. For editors, since the page shows the open link."""
    request.auth.require(Role.EDITOR)
    return get_campaign(request, campaign_id)


@router.put("/campaigns/{int:campaign_id}/public-page", response=PublicPageOut)
def set_public_page(request: KeyRequest, campaign_id: int, body: PublicPageIn) -> Campaign:
    """Publish a page with the counts and the open link, or take it down. For editors."""
    public.set_public(request.auth, get_campaign(request, campaign_id), is_public=body.public)
    return get_campaign(request, campaign_id)


@router.get("/join/progress/{token}", response=PublicProgressOut, auth=None)
def get_public_progress(request: HttpRequest, token: str) -> public.PublicProgress:
    """What the public page shows. It needs no key."""
    return public.progress(token)
