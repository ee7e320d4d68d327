import base64
import json
import re
import secrets
import uuid
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet
from django.utils import timezone

from muster.errors import MusterError
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.locking import locked
from muster.sealing import seal
from muster.webhooks.models import Event, Webhook
from muster.workspaces.access import Actor
from muster.workspaces.models import Role, Workspace

DELIVER = "webhook.deliver"
SECRET_PREFIX = "whsec_"
MOST_WEBHOOKS = 20


def webhooks_of(actor: Actor) -> QuerySet[Webhook]:
    actor.require(Role.OWNER)
    return actor.workspace.webhooks.order_by("pk")


def is_web_address(url: str) -> bool:
    """Django's validator refuses the names that containers have, such as `receiver` and `my_app.internal`."""
    try:
        parts = urlsplit(url)
        has_host = bool(re.fullmatch(r"[\w.:-]+", parts.hostname or "")) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and not re.search(r"\s", url)


def create(actor: Actor, url: str, events: Sequence[str]) -> tuple[Webhook, str]:
    """The new webhook and its signing secret, which is not shown again."""
    existing = webhooks_of(actor)
    if not is_web_address(url := url.strip()):
        raise MusterError("Enter a whole address, such as https://example.org/muster.", field="url")
    secret = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    with locked(Workspace, actor.workspace.pk) as workspace:
        if existing.filter(url=url).exists():
            raise MusterError("This address already has a webhook.", field="url")
        if existing.count() >= MOST_WEBHOOKS:
            raise MusterError(f"A workspace can have {MOST_WEBHOOKS} webhooks. Delete one first.")
        webhook = workspace.webhooks.create(url=url, events=sorted(set(events)), sealed_secret=seal(secret))
        actor.audit("added a webhook to", webhook)
    return webhook, secret


def delete(actor: Actor, webhook: Webhook) -> None:
    actor.require(Role.OWNER, webhook.workspace_id)
    webhook.delete()
    actor.audit("deleted the webhook to", webhook)


def ping(actor: Actor, webhook: Webhook) -> Job:
    """Send a message that reports nothing, to try the receiver."""
    actor.require(Role.OWNER, webhook.workspace_id)
    return queue(actor.workspace, [webhook], "ping", {})[0]


def being_sent(actor: Actor) -> set[int]:
    """The webhooks that have a message on its way."""
    jobs = actor.workspace.jobs.filter(kind=DELIVER, state__in=Job.UNFINISHED, due_at__lte=timezone.now())
    return {arguments["webhook"] for arguments in jobs.values_list("arguments", flat=True)}


def announce(workspace: Workspace, event: str, payload: Mapping[str, Any]) -> None:
    """Tell the webhooks that want this event. Inside a transaction, nothing is sent unless it commits."""
    wanted = Event(event)
    queue(workspace, [hook for hook in workspace.webhooks.all() if wanted in hook.events], event, payload)


def announce_job(job: Job, **signal: Any) -> None:
    if job.visible:
        fields = ("id", "kind", "title", "state", "error", "result")
        announce(job.workspace, Event.JOB_ENDED, {name: getattr(job, name) for name in fields})


def queue(workspace: Workspace, webhooks: list[Webhook], event: str, data: Mapping[str, Any]) -> list[Job]:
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
            queue=Job.Queue.SHORT,
            # One at a time, so that a slow receiver holds only one process.
            subject=f"webhook:{webhook.pk}",
            visible=False,
        )
        for webhook in webhooks
    ]
