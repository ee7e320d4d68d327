"""A workspace's members, name and audit trail."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from muster.errors import MusterError
from muster.web.addresses import site_is_local
from muster.web.forms import bind, errors_into
from muster.web.listing import listing
from muster.workspaces import deleting, services, team
from muster.workspaces.access import Actor, member_view
from muster.workspaces.forms import DeletionForm, InvitationForm, RoleForm, WorkspaceForm
from muster.workspaces.models import Role


@never_cache
@member_view()
def members(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form, invitation = bind(InvitationForm, request), None
    if request.method == "POST":
        actor.require(Role.OWNER)
    if form.is_valid():
        with errors_into(form):
            invitation, form = team.invite(actor, **form.cleaned_data), InvitationForm()
    sorts = {"member": "user__username", "role": "role"}
    rows = listing(request, team.members_of(actor), search=["user__username"], sorts=sorts, default="member")
    context = {
        "listing": rows,
        "waiting": team.invitations_of(actor) if actor.has(Role.OWNER) else [],
        "form": form,
        "invitation": invitation,
        "can_mail": team.can_mail_links(),
        "site_is_local": site_is_local(),
        "can_leave": actor.membership is not None,
        "roles": Role.values,
    }
    return render(request, "workspaces/members.html", context)


@require_POST
@member_view(Role.OWNER)
def change_role(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    member = get_object_or_404(team.members_of(actor), pk=pk)
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise MusterError("Choose a role.")
    member = team.change_role(actor, member, form.cleaned_data["role"])
    messages.success(request, f"{member.user} now has the {member.role} role.")
    return redirect("team:members", actor.workspace.slug)


@require_POST
@member_view(Role.OWNER)
def remove(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    member = get_object_or_404(team.members_of(actor), pk=pk)
    team.remove(actor, member)
    messages.success(request, f"{member.user} is no longer a member.")
    return redirect("home") if member == actor.membership else redirect("team:members", actor.workspace.slug)


@require_POST
@member_view()
def leave(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    team.leave(actor)
    messages.success(request, f"You have left {actor.workspace}.")
    return redirect("home")


@require_POST
@member_view(Role.OWNER)
def withdraw(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    team.withdraw(actor, get_object_or_404(team.invitations_of(actor), pk=pk))
    messages.success(request, "The invitation's link no longer works.")
    return redirect("team:members", actor.workspace.slug)


@member_view(Role.OWNER)
def rename(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = bind(WorkspaceForm, request, initial={"name": actor.workspace.name})
    if form.is_valid():
        services.rename(actor, form.cleaned_data["name"])
        messages.success(request, "The workspace is renamed.")
        return redirect("team:rename", actor.workspace.slug)
    return render(request, "workspaces/rename.html", {"form": form})


@member_view(Role.OWNER)
def delete(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = bind(DeletionForm, request, workspace=actor.workspace)
    if form.is_valid():
        with errors_into(form):
            deleting.delete(actor, actor.workspace, even_if_owing=form.cleaned_data["even_if_owing"])
            messages.success(request, f"{actor.workspace} is deleted.")
            return redirect("home")
    return render(request, "workspaces/delete.html", {"form": form})


@member_view(Role.OWNER)
def audit_trail(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    events = listing(
        request,
        services.audit_trail(actor),
        search=["actor", "action", "subject"],
        sorts={"when": "at", "who": "actor", "what": "action"},
        default="-when",
    )
    return render(request, "workspaces/audit_trail.html", {"listing": events})
