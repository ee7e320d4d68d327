"""Links that work once: to create the first account, to sign in to the demo, to join a workspace."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from muster.errors import MusterError
from muster.web.addresses import site_url
from muster.workspaces.access import Actor
from muster.workspaces.models import AccessLink, Membership, Workspace
from muster.workspaces.services import default_workspace

LIFETIME = timedelta(days=7)
SPENT = "This link has been used or has expired. Sign in if you have an account, or ask for a new link."


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def issue(purpose: str, workspace: Workspace, **details: Any) -> str:
    token = secrets.token_urlsafe(32)
    AccessLink.objects.create(
        digest=digest(token),
        purpose=purpose,
        workspace=workspace,
        expires_at=timezone.now() + LIFETIME,
        **details,
    )
    return site_url(reverse("access-link", args=[token]))


def has_operator() -> bool:
    """Whether the site has a superuser. The demo's account, and those that it invited, are not superusers."""
    return User.objects.filter(is_superuser=True).exists()


def set_up_link() -> str | None:
    """Issue a link that creates the operator's account, or return None if there already is one."""
    return None if has_operator() else issue(AccessLink.Purpose.SET_UP, default_workspace())


def valid_links() -> QuerySet[AccessLink]:
    return AccessLink.objects.filter(
        Q(inviter=None) | Q(inviter__user__is_active=True),
        Q(operator=None) | Q(operator__is_active=True, operator__is_superuser=True),
        expires_at__gt=timezone.now(),
    )


def find(token: str) -> AccessLink:
    link = valid_links().filter(digest=digest(token)).first()
    if link is None or (link.purpose == AccessLink.Purpose.SET_UP and has_operator()):
        raise MusterError(SPENT)
    return link


def use_up(link: AccessLink) -> None:
    if not AccessLink.objects.filter(pk=link.pk).delete()[0]:
        raise MusterError(SPENT)


@transaction.atomic
def accept(link: AccessLink, user: User, team: str = "") -> None:
    """Make the user, who may be new, a member. The first account also runs the site, and names the team."""
    if link.workspace.memberships.filter(user=user.pk).exists():
        raise MusterError(f"You are already a member of {link.workspace}. The link is still unused.")
    use_up(link)
    if link.purpose == AccessLink.Purpose.SET_UP:
        user.is_staff = user.is_superuser = True
        link.workspace.name = team or link.workspace.name
        link.workspace.save(update_fields=["name"])
    if user.pk is None:
        user.save()
    Membership.objects.create(workspace=link.workspace, user=user, role=link.role)
    invited = f", on the invitation to {link.email}" if link.email else ""
    Actor(link.workspace, link.role, user.get_username()).audit("joined as", link.role + invited)
