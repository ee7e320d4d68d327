from datetime import datetime
from typing import Annotated, Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from muster.api.keys import KeyRequest
from muster.api.parsing import Detailed
from muster.api.routes.jobs import JobOut
from muster.api.schemas import Input, example, one_of
from muster.jobs.models import Job
from muster.webhooks import services
from muster.webhooks.deliveries import Delivery
from muster.webhooks.models import Event, Webhook

router = Router(tags=["webhooks"])


class WebhookIn(Input):
    url: str = Field(max_length=500)
    events: list[Annotated[str, one_of(Event.values)]] = Field(min_length=1)


class WebhookOut(Schema):
    id: int
    url: str
    events: list[Event]
    active: bool = Field(description="False once its owner has left or lost the role. Nothing is then sent.")
    tried_at: datetime | None
    error: str = Field(description="Why the latest try failed, if it did.")


class NewWebhookOut(WebhookOut):
    secret: str = Field(description="Signs each message. It is not shown again.")


class AttemptOut(Schema):
    at: datetime
    error: str = Field(description="Empty if the receiver accepted the message.")


class DeliveryOut(Schema):
    id: int
    message: dict[str, Any]
    state: Job.State = Field(description="`done` means delivered.")
    attempts: list[AttemptOut]
    next_try_at: datetime | None
    error: str = Field(description="Why it was given up, if it was.")


@router.get("/webhooks", response=list[WebhookOut])
@paginate
def list_webhooks(request: KeyRequest) -> QuerySet[Webhook]:
    """For owners."""
    return services.webhooks_of(request.auth)


@router.post(
    "/webhooks",
    response={201: NewWebhookOut},
    openapi_extra=example(url="https://example.org/muster", events=["job.ended"]),
)
def create_webhook(request: KeyRequest, body: WebhookIn) -> Status[dict[str, Any]]:
    """For owners.

    A message is a POST of JSON with an `id`, a `type`, a `timestamp`, the `workspace` and its `data`.
    Answer with a 2xx status within ten seconds; otherwise it is sent again, with the same id, for about a
    day.

    It is signed in the Standard Webhooks way. The header `webhook-signature` holds `v1,` and the base64
    HMAC-SHA256 of the headers `webhook-id` and `webhook-timestamp` and the body, joined by full stops. The
    key is the base64 that follows `whsec_` in the secret, decoded. Refuse old timestamps.
    """
    webhook, secret = services.create(request.auth, body.url, body.events)
    return Status(201, {**vars(webhook), "active": webhook.active, "secret": secret})


@router.post("/webhooks/{int:webhook_id}/ping", response={202: JobOut})
def ping_webhook(request: KeyRequest, webhook_id: int) -> Status[Job]:
    """Send it a message of the type "ping". For owners."""
    webhook = get_object_or_404(services.webhooks_of(request.auth), pk=webhook_id)
    return Status(202, services.ping(request.auth, webhook))


@router.post("/webhooks/{int:webhook_id}/take-over", response=WebhookOut)
def take_over_webhook(request: KeyRequest, webhook_id: int) -> Webhook:
    """Make it depend on this key's maker, which starts it again if it has lost its owner. For owners."""
    webhooks = services.webhooks_of(request.auth)
    services.take_over(request.auth, get_object_or_404(webhooks, pk=webhook_id))
    return webhooks.get(pk=webhook_id)


@router.get("/webhooks/{int:webhook_id}/deliveries", response=list[DeliveryOut])
@paginate
def list_deliveries(request: KeyRequest, webhook_id: int) -> Detailed:
    """Newest first. For owners."""
    webhook = get_object_or_404(services.webhooks_of(request.auth), pk=webhook_id)
    return Detailed(services.deliveries_of(request.auth, webhook), lambda jobs: [*map(Delivery.of, jobs)])


@router.post("/webhooks/{int:webhook_id}/deliveries/{int:delivery_id}/resend", response={202: DeliveryOut})
def resend_delivery(request: KeyRequest, webhook_id: int, delivery_id: int) -> Status[Delivery]:
    """Send the same message now. For owners."""
    webhook = get_object_or_404(services.webhooks_of(request.auth), pk=webhook_id)
    deliveries = services.deliveries_of(request.auth, webhook)
    services.resend(request.auth, webhook, get_object_or_404(deliveries, pk=delivery_id))
    return Status(202, Delivery.of(deliveries.get(pk=delivery_id)))


@router.delete("/webhooks/{int:webhook_id}", response={204: None})
def delete_webhook(request: KeyRequest, webhook_id: int) -> Status[None]:
    """For owners."""
    services.delete(request.auth, get_object_or_404(services.webhooks_of(request.auth), pk=webhook_id))
    return Status(204, None)
