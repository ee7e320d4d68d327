from datetime import datetime

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from muster.api.keys import KeyRequest
from muster.api.schemas import Input
from muster.workspaces import deleting, services, team
from muster.workspaces.models import AccessLink, AuditEvent, Membership, Role

router = Router(tags=["workspace"])


class WorkspaceIn(Input):
    name: str = Field(min_length=1, max_length=100)


class DeletionIn(Input):
    even_if_owing: bool = Field(False, description="Delete it even if a payout would still list workers.")


class WorkspaceOut(Schema):
    name: str
    slug: str
    role: Role = Field(description="The role that this key has in it.")


class MemberIn(Input):
    role: Role = Field(strict=False)


class MemberOut(Schema):
    id: int
    email: str = Field(alias="user.username")
    role: Role


class MemberInvitationIn(Input):
    email: str = Field(max_length=150, json_schema_extra={"format": "email"})
    role: Role = Field(strict=False)


class MemberInvitationOut(Schema):
    id: int
    email: str
    role: Role
    expires_at: datetime


class MemberLinkOut(Schema):
    email: str
    link: str = Field(description="Admits whoever holds it, once. It is not shown again.")
    mailed: bool


class AuditEventOut(Schema):
    id: int
    at: datetime
    actor: str
    action: str
    subject: str


@router.get("/workspace", response=WorkspaceOut)
def get_workspace(request: KeyRequest) -> dict[str, str]:
    workspace = request.auth.workspace
    return {"name": workspace.name, "slug": workspace.slug, "role": request.auth.role}


@router.patch("/workspace", response=WorkspaceOut)
def rename_workspace(request: KeyRequest, body: WorkspaceIn) -> dict[str, str]:
    """For owners."""
    services.rename(request.auth, body.name)
    return get_workspace(request)


@router.post("/workspace/delete", response={204: None})
def delete_workspace(request: KeyRequest, body: DeletionIn) -> Status[None]:
    """Delete it for good, with all that it holds, this key included. For owners."""
    deleting.delete(request.auth, request.auth.workspace, even_if_owing=body.even_if_owing)
    return Status(204, None)


@router.get("/members", response=list[MemberOut])
@paginate
def list_members(request: KeyRequest) -> QuerySet[Membership]:
    return team.members_of(request.auth)


@router.patch("/members/{int:member_id}", response=MemberOut)
def change_role(request: KeyRequest, member_id: int, body: MemberIn) -> Membership:
    """For owners. The last owner cannot step down."""
    member = get_object_or_404(team.members_of(request.auth), pk=member_id)
    return team.change_role(request.auth, member, body.role)


@router.delete("/members/{int:member_id}", response={204: None})
def remove_member(request: KeyRequest, member_id: int) -> Status[None]:
    """For owners. The keys and invitations that the member made stop working."""
    team.remove(request.auth, get_object_or_404(team.members_of(request.auth), pk=member_id))
    return Status(204, None)


@router.get("/member-invitations", response=list[MemberInvitationOut])
@paginate
def list_member_invitations(request: KeyRequest) -> QuerySet[AccessLink]:
    """For owners."""
    return team.invitations_of(request.auth)


@router.post("/member-invitations", response={201: MemberLinkOut})
def invite_member(request: KeyRequest, body: MemberInvitationIn) -> Status[team.Invitation]:
    """For owners. The link is also mailed, if the site can send mail."""
    return Status(201, team.invite(request.auth, body.email, body.role))


@router.delete("/member-invitations/{int:invitation_id}", response={204: None})
def withdraw_member_invitation(request: KeyRequest, invitation_id: int) -> Status[None]:
    """For owners."""
    team.withdraw(request.auth, get_object_or_404(team.invitations_of(request.auth), pk=invitation_id))
    return Status(204, None)


@router.get("/audit-events", response=list[AuditEventOut])
@paginate
def list_audit_events(request: KeyRequest) -> QuerySet[AuditEvent]:
    """Newest first. For owners."""
    return services.audit_trail(request.auth)
