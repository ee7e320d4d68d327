"""Revoking again, after a restore, the access that was revoked since the backup was made."""

from dataclasses import dataclass
from datetime import datetime

from django.contrib.auth.models import User

from muster.api.models import ApiKey
from muster.backups.signals import RESTORER
from muster.webhooks.models import Webhook
from muster.workspaces.access import Actor
from muster.workspaces.models import AccessLink, AuditEvent, Membership, Role, Workspace


@dataclass(frozen=True)
class Access:
    """Who can get into a site. Rows are identified by creation time, since a restore may reuse ids."""

    workspaces: list[datetime]
    audited_at: set[datetime]
    accounts: dict[datetime, User]
    roles: dict[tuple[datetime, datetime], str]  # By workspace and account.
    digests: set[str]  # Of API keys, and of links that work once.
    webhooks: set[datetime]


def current_access() -> Access:
    members = Membership.objects.values_list("workspace__created_at", "user__date_joined", "role")
    return Access(
        list(Workspace.objects.filter(deleting=False).values_list("created_at", flat=True)),
        set(AuditEvent.objects.values_list("at", flat=True)),
        {user.date_joined: user for user in User.objects.all()},
        {(workspace, user): role for workspace, user, role in members},
        {row.digest for row in ApiKey.objects.all()} | {row.digest for row in AccessLink.objects.all()},
        set(Webhook.objects.values_list("created_at", flat=True)),
    )


def reapply(later: Access) -> None:
    """Revoke on the restored site whatever `later` lacks. Call this before anything else is audited."""
    workspaces = list(Workspace.objects.filter(created_at__in=later.workspaces))
    last_events = (workspace.audit_events.order_by("pk").last() for workspace in workspaces)
    # A replaced site without the backup's last events is older than the backup, so it has revoked nothing.
    if not workspaces or any(event and event.at not in later.audited_at for event in last_events):
        return
    for user in User.objects.all():
        if account := later.accounts.get(user.date_joined):
            user.password = account.password
            user.is_active &= account.is_active
            user.is_staff &= account.is_staff
            user.is_superuser &= account.is_superuser
            user.save()
    for workspace in workspaces:
        _reapply_in(Actor.operator(workspace, RESTORER), later)


def _reapply_in(actor: Actor, later: Access) -> None:
    workspace = actor.workspace
    for key in workspace.api_keys.exclude(digest__in=later.digests):
        actor.audit("revoked the API key", key)
        key.delete()
    workspace.access_links.exclude(digest__in=later.digests).delete()
    for webhook in workspace.webhooks.exclude(created_at__in=later.webhooks):
        actor.audit("deleted the webhook to", webhook)
        webhook.delete()
    for member in workspace.memberships.select_related("user"):
        role = later.roles.get((workspace.created_at, member.user.date_joined))
        if role is None:
            actor.audit("removed the member", member.user)
            member.delete()
        elif Role.values.index(role) < Role.values.index(member.role):
            actor.audit("changed the role of", f"{member.user} to {role}")
            workspace.memberships.filter(pk=member.pk).update(role=role)
