"""Setting up the demo's workspace. Running it again finds what is there."""

import json
import tempfile
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from django.db import transaction

from collection.demo import community
from collection.demo.simulation import simulate
from collection.models import Campaign, Worker
from collection.services.campaigns import campaigns
from collection.services.campaigns.terms import AttributeTerms, Terms
from muster.workspaces import demo, links
from muster.workspaces.access import Actor
from muster.workspaces.models import AccessLink
from recruit.models import Crowd, Pool
from recruit.services.crowds import crowds
from recruit.services.imports import imports
from recruit.services.pools.schedule import Watcher

POOL = "Made-up community"
FINISHED = "Sample: birds by size and habitat, from simulated workers"
LIVE = "Your turn: birds by size and habitat"


@dataclass(frozen=True)
class Demo:
    sign_in_link: str
    worker_link: str


def stage(watcher: Watcher) -> Demo:
    member = demo.set_up()
    workspace = member.workspace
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
    return Demo(
        links.issue(AccessLink.Purpose.SIGN_IN, workspace, user=member.user), free.earliest("pk").link
    )


def import_community(actor: Actor, watcher: Watcher) -> Pool:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "made-up-posts.jsonl")
        path.write_text("\n".join(map(json.dumps, community.posts())))
        imports.wait(imports.import_files(actor, POOL, [path]), watcher)
    return actor.workspace.pools.get(name=POOL)


@transaction.atomic
def start(actor: Actor, crowd: Crowd, title: str, *, size: int, simulated: int, rounds: int) -> None:
    attributes = [
        AttributeTerms("size", community.SIZES),
        AttributeTerms("habitat", dict.fromkeys(community.BIRDS, 1)),
    ]
    terms = Terms("a bird", attributes, size, title, reward=Decimal("0.05"))
    campaign = campaigns.create(actor, terms, crowd)
    simulate(campaign, list(campaign.workers.order_by("pk")[:simulated]), rounds)
