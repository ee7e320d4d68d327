from datetime import datetime
from typing import Annotated

from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from collection.api.campaigns import get_campaign
from collection.models import Batch, Campaign, Message, Worker
from collection.services.campaigns import campaigns, trials
from collection.services.inviting import invitations, message_texts
from muster.api.keys import KeyRequest
from muster.api.routes.jobs import JobOut
from muster.api.schemas import Input, one_of
from muster.jobs.models import Job
from muster.workspaces.models import Role

router = Router(tags=["invitations"])


class DraftIn(Input):
    channel: Annotated[str, one_of(Batch.Channel.values)]
    reminder: bool = Field(False, description="Write to those who were invited and have not come.")
    note: str = Field("", max_length=invitations.LONGEST_NOTE)
    server: str = Field(
        "", max_length=200, description="Your Mastodon server. A preview without it allows 500 characters."
    )


class BatchIn(DraftIn):
    worker_ids: list[int] = Field(min_length=1, description="From the preview. Nobody else is written to.")
    token: str = Field("", max_length=500, description="With write:statuses. Forgotten when the batch ends.")


class RecipientOut(Schema):
    id: int
    name: str

    @staticmethod
    def resolve_name(worker: Worker) -> str:
        return str(worker)


class DraftOut(Schema):
    workers: list[RecipientOut]
    subject: str | None = None
    text: str | None = Field(None, description="As the first of them would get it.")
    notice: str = Field("", description="What to know about this channel before sending.")


class InvitationOut(Schema):
    id: int
    worker_id: int
    channel: Batch.Channel = Field(alias="batch.channel")
    reminder: bool
    second_reminder: bool
    automatic: bool = Field(alias="batch.automatic")
    state: Annotated[str, one_of(Message.State.values)]
    error: str
    tried_at: datetime | None


class InvitationTextIn(Input):
    subject: str = Field("", description="It may hold {name}. Empty for the usual one.")
    body: str = Field(
        "",
        description="It may hold {name}, {reason}, {reward} and {link}. The reason and the link are added if "
        "it leaves them out, and the opt-out link always is. Empty for the usual one.",
    )


class InvitationTextOut(Schema):
    subject: str
    body: str


class TestMessageOut(Schema):
    to: str


class OpenLinkIn(Input):
    places: int = Field(ge=0, le=campaigns.MOST_OPEN_PLACES, description="Zero withdraws the link for good.")
    prolific_code: str = Field("", pattern="^[A-Za-z0-9]{0,50}$", description="A study's completion code.")


class OpenLinkOut(Schema):
    link: str = Field(alias="open_link", description="Empty while there is none.")
    token: str = Field(alias="open_token")
    places: int = Field(alias="open_places")
    prolific_code: str


@router.post("/campaigns/{int:campaign_id}/invitations/preview", response=DraftOut)
def preview_invitations(request: KeyRequest, campaign_id: int, body: DraftIn) -> invitations.Preview:
    """Who would be written to, and in what words. Nothing is sent. For editors."""
    mailing = invitations.Mailing(**body.model_dump())
    return invitations.preview(request.auth, get_campaign(request, campaign_id), mailing)


@router.post("/campaigns/{int:campaign_id}/invitations", response={202: JobOut})
def send_invitations(request: KeyRequest, campaign_id: int, body: BatchIn) -> Status[Job | None]:
    """Confirm a preview. Sending it twice writes to nobody twice. For editors."""
    mailing = invitations.Mailing(**body.model_dump(exclude={"worker_ids"}))
    batch = invitations.send(request.auth, get_campaign(request, campaign_id), mailing, body.worker_ids)
    return Status(202, batch.job)


@router.get("/campaigns/{int:campaign_id}/invitations", response=list[InvitationOut])
@paginate
def list_invitations(request: KeyRequest, campaign_id: int) -> QuerySet[Message]:
    """Newest first. One that is uncertain may have been sent, and is never sent again."""
    sent = Message.objects.filter(batch__campaign=get_campaign(request, campaign_id))
    return sent.select_related("batch").order_by("-pk")


@router.get("/campaigns/{int:campaign_id}/invitations/text", response=InvitationTextOut)
def get_invitation_text(request: KeyRequest, campaign_id: int) -> message_texts.Wording:
    return message_texts.current_wording(get_campaign(request, campaign_id))


@router.put("/campaigns/{int:campaign_id}/invitations/text", response=InvitationTextOut)
def set_invitation_text(
    request: KeyRequest, campaign_id: int, body: InvitationTextIn
) -> message_texts.Wording:
    """Reword later invitations and reminders. For editors."""
    campaign = get_campaign(request, campaign_id)
    message_texts.save_wording(request.auth, campaign, message_texts.Wording(**body.model_dump()))
    return message_texts.current_wording(campaign)


@router.post("/campaigns/{int:campaign_id}/invitations/test", response=TestMessageOut)
def send_test_invitation(request: KeyRequest, campaign_id: int) -> dict[str, str]:
    """Mail the invitation to the member who made this key, with a link to a trial. For editors."""
    return {"to": trials.send_test(request.auth, get_campaign(request, campaign_id))}


@router.get("/campaigns/{int:campaign_id}/open-link", response=OpenLinkOut)
def get_open_link(request: KeyRequest, campaign_id: int) -> Campaign:
    """For editors."""
    request.auth.require(Role.EDITOR)
    return get_campaign(request, campaign_id)


@router.put("/campaigns/{int:campaign_id}/open-link", response=OpenLinkOut)
def set_open_link(request: KeyRequest, campaign_id: int, body: OpenLinkIn) -> Campaign:
    """Let people join without an invitation. For editors."""
    campaigns.set_open_link(request.auth, get_campaign(request, campaign_id), **body.model_dump())
    return get_campaign(request, campaign_id)
