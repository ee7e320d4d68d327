from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from muster.errors import MusterError
from muster.workspaces import demo
from muster.workspaces.access import Actor
from muster.workspaces.models import AuditEvent, Membership, Role, Workspace

DEFAULT_SLUG = "default"


def default_workspace() -> Workspace:
    return Workspace.objects.get_or_create(slug=DEFAULT_SLUG, defaults={"name": "My workspace"})[0]


def operator_of(slug: str) -> Actor:
    if slug == DEFAULT_SLUG:
        return Actor.operator(default_workspace())
    existing = Workspace.objects.filter(deleting=False)
    if workspace := existing.filter(slug=slug).first():
        return Actor.operator(workspace)
    known = ", ".join(existing.values_list("slug", flat=True)) or DEFAULT_SLUG
    raise MusterError(f"There is no workspace “{slug}”. There is: {known}.")


@transaction.atomic
def create_workspace(owner: User, name: str) -> Workspace:
    if demo.is_demo(owner):
        raise MusterError("The demo’s account stays in the demo. `muster account` gives you one of your own.")
    stem = slugify(name)[:40] or "workspace"
    # Commands act on the default workspace, so no member may come to own it by choosing its name.
    taken = {DEFAULT_SLUG, *Workspace.objects.filter(slug__startswith=stem).values_list("slug", flat=True)}
    candidates = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
    workspace = Workspace.objects.create(name=name, slug=next(s for s in candidates if s not in taken))
    Membership.objects.create(workspace=workspace, user=owner, role=Role.OWNER)
    return workspace


def rename(actor: Actor, name: str) -> None:
    """Rename the workspace. Its slug, and so its URLs, stay the same."""
    actor.require(Role.OWNER)
    if not (name := " ".join(name.split())):
        raise MusterError("Enter a name.", field="name")
    actor.workspace.name = name
    actor.workspace.save(update_fields=["name"])
    actor.audit("renamed the workspace to", name)


def audit_trail(actor: Actor) -> QuerySet[AuditEvent]:
    actor.require(Role.OWNER)
    return actor.workspace.audit_events.order_by("-pk")
