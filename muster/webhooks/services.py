import base64
import json
import re
import secrets
import uuid
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from muster.credentials import seal
from muster.errors import MusterError
from muster.jobs.models import Job
from muster.jobs.services import enqueue, restart
from muster.locking import locked
from muster.webhooks.models import Event, Webhook
from muster.workspaces.access import Actor
from muster.workspaces.models import Role, Workspace

DELIVER = "webhook.deliver"
SECRET_PREFIX = "whsec_"
MOST_WEBHOOKS = 20


def webhooks_of(actor: Actor) -> QuerySet[Webhook]:
    actor.require(Role.OWNER)
    webhooks = actor.workspace.webhooks.order_by("pk")
    return webhooks.select_related("owner").prefetch_related("owner__memberships")


def deliveries_of(actor: Actor, webhook: Webhook) -> QuerySet[Job]:
    """Return the job of each message, newest first."""
    actor.require(Role.OWNER, webhook.workspace_id)
    return Job.objects.filter(subject=webhook.subject).order_by("-pk")


def owner_fields(actor: Actor) -> dict[str, Any]:
    return {"owner": actor.account, "needs_owner": actor.account is not None}


def is_web_address(url: str) -> bool:
    """Whether this is an HTTP(S) URL. Django's validator refuses containers' names, such as `receiver`."""
    try:
        parts = urlsplit(url)
        has_host = bool(re.fullmatch(r"[\w.:-]+", parts.hostname or "")) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and not re.search(r"\s", url)


def create(actor: Actor, url: str, events: Sequence[str]) -> tuple[Webhook, str]:
    """Return a new webhook and its signing secret, which is not shown again."""
    existing = webhooks_of(actor)
    if not is_web_address(url := url.strip()):
        raise MusterError("Enter a whole address, such as https://example.org/muster.", field="url")
    secret = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    with locked(Workspace, actor.workspace.pk) as workspace:
        if existing.filter(url=url).exists():
            raise MusterError("This address already has a webhook.", field="url")
        if existing.count() >= MOST_WEBHOOKS:
            raise MusterError(f"A workspace can have {MOST_WEBHOOKS} webhooks. Delete one first.")
        webhook = workspace.webhooks.create(
            url=url, events=sorted(set(events)), sealed_secret=seal(secret), **owner_fields(actor)
        )
        actor.audit("added a webhook to", webhook)
    return webhook, secret


def delete(actor: Actor, webhook: Webhook) -> None:
    actor.require(Role.OWNER, webhook.workspace_id)
    webhook.delete()
    actor.audit("deleted the webhook to", webhook)


def ping(actor: Actor, webhook: Webhook) -> Job:
    """Send a message that reports nothing, to try the receiver."""
    actor.require(Role.OWNER, webhook.workspace_id)
    return enqueue_deliveries(actor.workspace, [webhook], "ping", {})[0]


def take_over(actor: Actor, webhook: Webhook) -> None:
    """Make the webhook depend on this owner, and no longer on the one who added it."""
    actor.require(Role.OWNER, webhook.workspace_id)
    Webhook.objects.filter(pk=webhook.pk).update(**owner_fields(actor))
    actor.audit("took over the webhook to", webhook)


@transaction.atomic
def resend(actor: Actor, webhook: Webhook, delivery: Job) -> None:
    """Send the same message now, with its id, and with the usual retries if that fails."""
    this = deliveries_of(actor, webhook).filter(pk=delivery.pk).exclude(state=Job.State.RUNNING)
    if (current := this.select_for_update().first()) is None:
        raise MusterError("That message is being sent right now.")
    restart(this, checkpoint={**current.checkpoint, "failures": 0})
    actor.audit("resent a message to the webhook to", webhook)


def announce(workspace: Workspace, event: str, payload: Mapping[str, Any]) -> None:
    """Tell the webhooks that want this event. Inside a transaction, nothing is sent unless it commits."""
    wanted = Event(event)
    enqueue_deliveries(
        workspace, [hook for hook in workspace.webhooks.all() if wanted in hook.events], event, payload
    )


def announce_job(job: Job, **signal: Any) -> None:
    if job.visible:
        fields = ("id", "kind", "title", "state", "error", "result")
        announce(job.workspace, Event.JOB_ENDED, {name: getattr(job, name) for name in fields})


def forget_error(job: Job) -> None:
    """Blank a job's error in the stored messages that reported it, since it may name an erased person."""
    for delivery in Job.objects.filter(
        workspace=job.workspace_id, kind=DELIVER, created_at__gte=job.created_at
    ):
        message = json.loads(delivery.arguments["body"])
        if message["type"] == Event.JOB_ENDED and message["data"]["id"] == job.pk:
            message["data"]["error"] = ""
            delivery.arguments["body"] = json.dumps(message)
            delivery.save(update_fields=["arguments"])


def enqueue_deliveries(
    workspace: Workspace, webhooks: list[Webhook], event: str, data: Mapping[str, Any]
) -> list[Job]:
    event_id = str(uuid.uuid4())
    message = {
        "id": event_id,
        "type": event,
        "timestamp": timezone.now(),
        "workspace": workspace.slug,
        "data": data,
    }
    body = json.dumps(message, cls=DjangoJSONEncoder)
    return [
        enqueue(
            Actor.operator(workspace),
            DELIVER,
            # Any member can read a job, and only owners may know an address.
            f"Send {event} to webhook {webhook.pk}",
            {"webhook": webhook.pk, "id": event_id, "body": body},
            queue=Job.Queue.OUTSIDE,
            subject=webhook.subject,
            visible=False,
        )
        for webhook in webhooks
    ]
