"""Making, checking and revoking API keys."""

import secrets
from contextlib import suppress
from datetime import timedelta

from django.db import OperationalError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from muster.api.models import ApiKey
from muster.errors import MusterError
from muster.locking import locked
from muster.workspaces.access import Actor
from muster.workspaces.links import digest
from muster.workspaces.models import Role, Workspace

PREFIX = "muster_key_"
# Recording every use would make each read a write.
USE_RECORDED_EVERY = timedelta(minutes=1)


class KeyRequest(HttpRequest):
    auth: Actor


def keys_of(actor: Actor) -> QuerySet[ApiKey]:
    actor.require(Role.OWNER)
    return actor.workspace.api_keys.select_related("maker__user", "operator").order_by("pk")


def create(actor: Actor, name: str, role: str) -> tuple[ApiKey, str]:
    """Return a new key and its secret, which is not shown again."""
    existing = keys_of(actor)
    if not (name := " ".join(name.split())):
        raise MusterError("Enter a name.", field="name")
    secret = PREFIX + secrets.token_urlsafe(32)
    with locked(Workspace, actor.workspace.pk) as workspace:
        if existing.filter(name=name).exists():
            raise MusterError("Another key has this name.", field="name")
        key = workspace.api_keys.create(
            name=name,
            role=role,
            maker=actor.membership,
            operator=actor.superuser,
            digest=digest(secret),
            ending=secret[-4:],
        )
        actor.audit("made the API key", f"{name}, as {role}")
    return key, secret


def revoke(actor: Actor, key: ApiKey) -> None:
    actor.require(Role.OWNER, key.workspace_id)
    key.delete()
    actor.audit("revoked the API key", key)


def actor_for_key(secret: str) -> Actor | None:
    found = ApiKey.objects.filter(digest=digest(secret))
    key = found.select_related("workspace", "maker__user", "operator").first()
    if key is None or not key.active:
        return None
    now = timezone.now()
    if key.used_at is None or now - key.used_at > USE_RECORDED_EVERY:
        with suppress(OperationalError):  # A full disk is no reason to refuse a read.
            found.update(used_at=now)
    return Actor(key.workspace, key.acting_role, f"API key “{key}”", key.maker, key.operator)
