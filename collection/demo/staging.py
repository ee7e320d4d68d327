"""Setting up the demo's workspace. Running it again finds what is there."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction

from collection.demo import community
from collection.demo.simulation import simulate
from collection.models import Campaign, Worker
from collection.services import campaigns
from collection.services.terms import Terms
from muster.workspaces import links
from muster.workspaces.access import Actor
from muster.workspaces.models import AccessLink, Membership, Role, Workspace
from recruit.models import Crowd, Pool
from recruit.services import crowds, imports

# Names that sign-up cannot make, so that the demo never takes over somebody's account or workspace.
USERNAME = "muster-demo"
SLUG = "_demo"
POOL = "Made-up community"
FINISHED = "Sample: birds by habitat, from simulated workers"
LIVE = "Your turn: birds by habitat"

Watcher = Callable[[float, str], None]


@dataclass(frozen=True)
class Demo:
    sign_in_link: str
    worker_link: str


def stage(watcher: Watcher) -> Demo:
    workspace, _ = Workspace.objects.get_or_create(slug=SLUG, defaults={"name": "Demo"})
    # It has no password: the only way in is the link that this command prints.
    powers = {"is_staff": True, "is_superuser": True, "password": make_password(None)}
    user, _ = User.objects.get_or_create(username=USERNAME, defaults=powers)
    Membership.objects.get_or_create(workspace=workspace, user=user, defaults={"role": Role.OWNER})
    actor = Actor.operator(workspace, "demo")

    pool = workspace.pools.filter(name=POOL, post_count__gt=0).first() or import_community(actor, watcher)
    watcher(0.8, "Forming a crowd")
    crowd = pool.crowds.filter(query="birds").first() or crowds.form(actor, pool, "birds", 12)
    watcher(0.9, "Simulating workers")
    if not workspace.campaigns.filter(title=FINISHED).exists():
        start(actor, crowd, FINISHED, size=50, simulated=12, rounds=200)
    free = Worker.objects.filter(
        campaign__workspace=workspace, campaign__title=LIVE, campaign__state=Campaign.State.RUNNING
    ).filter(simulated=False, state=Worker.State.ACTIVE)
    if not free.exists():
        start(actor, crowd, LIVE, size=30, simulated=5, rounds=4)
    return Demo(links.issue(AccessLink.Purpose.SIGN_IN, workspace, user=user), free.earliest("pk").link)


def import_community(actor: Actor, watcher: Watcher) -> Pool:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "made-up-posts.jsonl")
        path.write_text("\n".join(map(json.dumps, community.posts())))
        imports.wait(imports.import_files(actor, POOL, [path]), watcher)
    return actor.workspace.pools.get(name=POOL)


@transaction.atomic
def start(actor: Actor, crowd: Crowd, title: str, *, size: int, simulated: int, rounds: int) -> None:
    terms = Terms("a bird", "habitat", dict.fromkeys(community.BIRDS, 1), size, title, reward=Decimal("0.05"))
    campaign = campaigns.create(actor, terms, crowd)
    simulate(campaign, list(campaign.workers.order_by("pk")[:simulated]), rounds)
