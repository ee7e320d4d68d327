from datetime import datetime
from typing import Annotated, Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from muster.api.keys import KeyRequest
from muster.api.routes.jobs import JobOut
from muster.api.schemas import Input, one_of
from muster.jobs.models import Job
from muster.webhooks import services
from muster.webhooks.models import Event, Webhook

router = Router(tags=["webhooks"])


class WebhookIn(Input):
    url: str = Field(max_length=500)
    events: list[Annotated[str, one_of(Event.values)]] = Field(min_length=1)


class WebhookOut(Schema):
    id: int
    url: str
    events: list[Event]
    tried_at: datetime | None
    error: str = Field(description="Why the latest try failed, if it did.")


class NewWebhookOut(WebhookOut):
    secret: str = Field(description="Signs each message. It is not shown again.")


@router.get("/webhooks", response=list[WebhookOut])
@paginate
def list_webhooks(request: KeyRequest) -> QuerySet[Webhook]:
    """For owners."""
    return services.webhooks_of(request.auth)


@router.post("/webhooks", response={201: NewWebhookOut})
def create_webhook(request: KeyRequest, body: WebhookIn) -> Status[dict[str, Any]]:
    """For owners."""
    webhook, secret = services.create(request.auth, body.url, body.events)
    return Status(201, {**vars(webhook), "secret": secret})


@router.post("/webhooks/{int:webhook_id}/ping", response={202: JobOut})
def ping_webhook(request: KeyRequest, webhook_id: int) -> Status[Job]:
    """Send it a message of the type "ping". For owners."""
    webhook = get_object_or_404(services.webhooks_of(request.auth), pk=webhook_id)
    return Status(202, services.ping(request.auth, webhook))


@router.delete("/webhooks/{int:webhook_id}", response={204: None})
def delete_webhook(request: KeyRequest, webhook_id: int) -> Status[None]:
    """For owners."""
    services.delete(request.auth, get_object_or_404(services.webhooks_of(request.auth), pk=webhook_id))
    return Status(204, None)
