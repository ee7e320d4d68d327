from ninja import File, Router, Schema, Status, UploadedFile

from collection.api.campaigns import get_campaign
from collection.models import Campaign
from collection.services.campaigns import logos
from muster.api.keys import KeyRequest

router = Router(tags=["campaigns"])


class LogoOut(Schema):
    logo_link: str


@router.post("/campaigns/{int:campaign_id}/logo", response=LogoOut)
def set_logo(request: KeyRequest, campaign_id: int, file: File[UploadedFile]) -> Campaign:
    """Upload a PNG, JPEG, GIF or WebP picture for workers' pages. It is redrawn small. For editors."""
    campaign = get_campaign(request, campaign_id)
    logos.set_logo(request.auth, campaign, file)
    return campaign


@router.delete("/campaigns/{int:campaign_id}/logo", response={204: None})
def remove_logo(request: KeyRequest, campaign_id: int) -> Status[None]:
    """Take the logo off workers' pages. For editors."""
    logos.remove_logo(request.auth, get_campaign(request, campaign_id))
    return Status(204, None)
