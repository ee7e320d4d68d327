"""The demo's account, which shares a site with real data and is confined to the demo's workspace."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from muster.workspaces.models import Membership, Role, Workspace

# Names that sign-up cannot make, so that the demo never takes over somebody's account or workspace.
USERNAME = "muster-demo"
SLUG = "_demo"


def is_demo(user: User) -> bool:
    return user.username == USERNAME


def set_up() -> Membership:
    """Create the demo's workspace and account. It has no password, so only `muster demo`'s link signs in."""
    workspace, _ = Workspace.objects.get_or_create(slug=SLUG, defaults={"name": "Demo"})
    user, _ = User.objects.get_or_create(username=USERNAME, defaults={"password": make_password(None)})
    return Membership.objects.get_or_create(workspace=workspace, user=user, defaults={"role": Role.OWNER})[0]
