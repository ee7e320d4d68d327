"""Who is acting, and what they may do. Every service takes an `Actor` first and asks it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh

from muster.errors import MusterError
from muster.submissions.refusals import note_refusal
from muster.workspaces.models import AuditEvent, Membership, Role, Workspace

View = Callable[..., HttpResponseBase]


@dataclass(frozen=True)
class Actor:
    workspace: Workspace
    role: str
    name: str
    membership: Membership | None = None  # The member who acts, or who made the key that does.
    superuser: User | None = None  # Likewise for an operator's account, which needs no membership.

    @classmethod
    def operator(cls, workspace: Workspace, name: str = "command line") -> "Actor":
        """Whoever runs the site: commands, jobs and the admin console."""
        return cls(workspace, Role.OWNER, name)

    @property
    def account(self) -> User | None:
        """The account that acts, or that made the key which does. A command or a job has none."""
        return self.membership.user if self.membership else self.superuser

    def has(self, role: str) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    def require(self, role: str, workspace_id: int | None = None) -> None:
        """Refuse a lesser role, and anything that belongs to another workspace."""
        if workspace_id not in (None, self.workspace.pk):
            raise Http404
        if not self.has(role):
            raise PermissionDenied(f"This needs the {role} role, and yours is {self.role}.")

    def audit(self, action: str, subject: object = "") -> None:
        """Record an action, worded to follow a name: "exported the entities of", campaign."""
        AuditEvent.objects.create(
            workspace=self.workspace, actor=self.name, action=action, subject=str(subject)
        )


def workspaces_of(user: User) -> QuerySet[Workspace]:
    existing = Workspace.objects.filter(deleting=False)
    return existing if user.is_superuser else existing.filter(memberships__user=user)


def actor_for(user: User, slug: str) -> Actor:
    if user.is_superuser:
        workspace = get_object_or_404(workspaces_of(user), slug=slug)
        return Actor(workspace, Role.OWNER, user.get_username(), superuser=user)
    membership = get_object_or_404(user.memberships.select_related("workspace"), workspace__slug=slug)
    return Actor(membership.workspace, membership.role, user.get_username(), membership)


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def previous_page(request: HttpRequest) -> str:
    page = request.headers.get("Referer", "")
    return page if url_has_allowed_host_and_scheme(page, request.get_host()) else ""


def back(request: HttpRequest, fallback: Any) -> HttpResponseBase:
    """Return to the page that the request came from."""
    return redirect(previous_page(request) or fallback)


def sign_in_first(request: HttpRequest) -> HttpResponseBase:
    """Redirect to sign-in, which then returns to a whole page, never to a POST address or an htmx part."""
    from django.contrib.auth.views import redirect_to_login  # Commands start without the forms.

    if "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    page = previous_page(request) if request.method == "POST" else request.get_full_path()
    return redirect_to_login(page or "/")


def member_view(role: str = Role.VIEWER) -> Callable[[View], View]:
    """Turn the address's workspace into an `Actor`, which the view gets after the request.

    A `MusterError` that the view leaves alone is shown as a message.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def wrapper(request: HttpRequest, workspace: str, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return sign_in_first(request)
            actor = vars(request)["actor"] = actor_for(signed_in(request), workspace)
            actor.require(role)
            try:
                return view(request, actor, **kwargs)
            except MusterError as error:
                if request.method != "POST":
                    return render(request, "400.html", {"exception": error}, status=400)
                note_refusal()
                messages.error(request, str(error))
                return back(request, actor.workspace)

        return wrapper

    return decorate


def page_context(request: HttpRequest) -> dict[str, Any]:
    actor: Actor | None = getattr(request, "actor", None)
    if actor is None:
        return {}
    return {
        "workspace": actor.workspace,
        "can_edit": actor.has(Role.EDITOR),
        "is_owner": actor.has(Role.OWNER),
    }
