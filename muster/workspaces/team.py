"""Who belongs to a workspace."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import send_mail
from django.core.validators import validate_email
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string

from muster.errors import MusterError
from muster.locking import locked
from muster.web.addresses import site_is_local
from muster.workspaces import links
from muster.workspaces.access import Actor
from muster.workspaces.models import AccessLink, Membership, Role, Workspace

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Invitation:
    email: str
    link: str
    mailed: bool


def members_of(actor: Actor) -> QuerySet[Membership]:
    return actor.workspace.memberships.select_related("user").order_by("pk")


def invitations_of(actor: Actor) -> QuerySet[AccessLink]:
    actor.require(Role.OWNER)
    return (
        links.valid_links().filter(workspace=actor.workspace, purpose=AccessLink.Purpose.JOIN).order_by("pk")
    )


def can_mail_links() -> bool:
    return settings.MUSTER_CAN_MAIL and not site_is_local()


def invite(actor: Actor, email: str, role: str) -> Invitation:
    """Make a link that admits whoever holds it. It replaces any earlier one for this address."""
    actor.require(Role.OWNER)
    email = email.strip().lower()
    try:
        validate_email(email)
    except ValidationError:
        raise MusterError("Enter a valid e-mail address.", field="email") from None
    with locked(Workspace, actor.workspace.pk) as workspace:
        if workspace.memberships.filter(user__username=email).exists():
            raise MusterError(f"{email} is already a member.", field="email")
        workspace.access_links.filter(email=email).delete()
        link = links.issue(
            AccessLink.Purpose.JOIN,
            workspace,
            email=email,
            role=role,
            inviter=actor.membership,
            operator=actor.superuser,
        )
        actor.audit("invited", f"{email} as {role}")
    return Invitation(email, link, mailed=can_mail_links() and mail_invitation(actor, email, role, link))


def mail_invitation(actor: Actor, email: str, role: str, link: str) -> bool:
    context = {"actor": actor, "role": role, "link": link, "days": links.LIFETIME.days}
    subject = " ".join(f"Join {actor.workspace} on Muster".split())
    try:
        send_mail(subject, render_to_string("workspaces/invitation.txt", context), None, [email])
    except OSError as error:
        logger.warning("An invitation could not be mailed: %s", error)
        return False
    return True


def withdraw(actor: Actor, invitation: AccessLink) -> None:
    actor.require(Role.OWNER, invitation.workspace_id)
    invitation.delete()
    actor.audit("withdrew the invitation of", invitation.email)


@contextmanager
def keeping_an_owner(member: Membership) -> Iterator[Membership]:
    """Yield the membership under the workspace's lock, and undo any change that leaves no owner."""
    with locked(Workspace, member.workspace_id) as workspace:
        owners = workspace.memberships.filter(role=Role.OWNER, user__is_active=True)
        had_owner = owners.exists()
        yield get_object_or_404(workspace.memberships, pk=member.pk)
        if had_owner and not owners.exists():
            raise MusterError("A workspace needs an owner. Make someone else an owner first.")


def change_role(actor: Actor, member: Membership, role: str) -> Membership:
    actor.require(Role.OWNER, member.workspace_id)
    with keeping_an_owner(member) as current:
        current.role = role
        current.save(update_fields=["role"])
        if role != Role.OWNER:
            current.invitations.all().delete()
        actor.audit("changed the role of", f"{current.user} to {role}")
    return current


def remove(actor: Actor, member: Membership) -> None:
    """Remove a member, along with their invitations and API keys."""
    actor.require(Role.OWNER, member.workspace_id)
    with keeping_an_owner(member) as current:
        current.delete()
        actor.audit("removed the member", current.user)


def leave(actor: Actor) -> None:
    if actor.membership is None:
        raise MusterError("You run this site, so every workspace stays open to you.")
    with keeping_an_owner(actor.membership) as current:
        current.delete()
        actor.audit("left the workspace")
