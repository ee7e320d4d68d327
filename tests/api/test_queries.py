import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.files.base import ContentFile

from collection.services.inviting import invitations
from collection.services.paying import payouts
from collection.services.workers import workers
from muster.api import keys
from muster.webhooks import services as webhooks
from muster.workspaces import team
from recruit.services.crowds import crowds
from recruit.services.graphs import graphs
from tests.api.routes import Caller, facts_of, operations
from tests.api.rules import rule_for
from tests.api.world import build, sealed_site, upload
from tests.collection.campaigning import distinct_name, fresh, hire, say, start
from tests.recruit.app.community import empty_pool

pytestmark = pytest.mark.django_db

# A pool's attributes are read and cached one at a time, however many people and values they have.
QUERIES_FOR_NEW_ATTRIBUTE = {"api:list_pool_attributes": 5}


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    with sealed_site(django_db_blocker):
        yield build("ours", lambda kind: f"some {kind}")


def grow(world):
    """More rows for every list."""
    actor, campaign = world.actor, world.campaign
    posts = "".join(f"new-{number},The {distinct_name(number)} is a bird\n" for number in range(5))
    world.workspace.jobs.filter(state="queued").update(state="cancelled")  # Only the import is to run.
    upload(world, "more.csv", f"author,text\n{posts}{world.person.author_id},Another owl")
    world.person.attributes.create(origin=world.person.attributes.get().origin, name="rank", value="senior")
    world.pool.imports.update(attribute_names=["lab", "rank"])
    empty_pool(actor, "Another")
    crowds.form(actor, fresh(world.pool), "jazz")
    crowds.revise(actor, world.crowd, size=20)
    graphs.add_upload(actor, ContentFile(b"name\nowl\n", "another.csv"))
    for phrase in ("owl", "heron"):
        world.pool.live_graphs.get().look_ups.create(language="en", phrase=phrase, found=False)
    start(actor)
    values = world.mixed_campaign.entities.first().values | {"length": "70", "director": "Ozu"}
    say(hire(world.mixed_campaign), "Late Spring", values)
    hired = workers.enrol(actor, campaign, world.crowd)
    campaign.workers.update(consented=True)
    for worker in hired:
        say(worker, distinct_name(1000 + worker.pk), "1980s")
        say(worker, world.entity.name, "1980s")
        say(worker, distinct_name(1000 + hired[0].pk), world.value)
    say(world.worker, distinct_name("another"), "1980s")
    campaign.workers.filter(pk=hired[0].pk).update(state="paused")
    payouts.pay_out(actor, campaign, "plain")
    invitations.send(actor, campaign, invitations.Mailing(), [world.newcomer.pk])
    world.workspace.memberships.create(user=User.objects.create_user("another"), role="viewer")
    team.invite(actor, "another@people.example", "viewer")
    keys.create(actor, "Another", "viewer")
    webhooks.create(actor, "https://receiver.example/another", ["job.ended"])
    webhooks.ping(actor, world.webhook)


def test_no_list_makes_more_queries_as_its_data_grows(world):
    caller = Caller(key=world.keys["owner"])

    def measure():
        cache.clear()
        return {
            route.name: caller.follow(route, rule_for(route), facts_of(world))
            for route in operations()
            if route.method == "GET"
        }

    before = measure()
    grow(world)
    for name, after in measure().items():
        assert after.status == 200, name
        assert after.queries <= before[name].queries + QUERIES_FOR_NEW_ATTRIBUTE.get(name, 0), name
        if name.startswith("api:list_"):
            assert after.response.json()["count"] > before[name].response.json()["count"] > 0, name
