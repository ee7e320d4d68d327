"""CPU time of the Entities table's filters, sorts and changes, and of publishing, in an unpaid campaign."""

import json
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from timeit import repeat

from benchmarks.common import Timing
from benchmarks.fixtures import Fixtures
from benchmarks.names import made_up_names

ENTITIES = 100_000
TABLE = "/w/default/campaigns/1/entities/"
QUERIES = [
    "",
    "value=1950s&value=genre 3",
    "sort=name",
    "sort=values.genre",
    "sort=-details.Year",
    "details.Street=way 77",
    "details.Year=1950 to 1975&sort=details.Street&page=300",
]


def fill() -> None:
    from collection.matching import name_key
    from collection.models import Entity
    from collection.services.campaigns import campaigns
    from collection.services.campaigns.terms import AttributeTerms, Terms
    from collection.services.curating import combinations
    from collection.services.locked_campaign import LockedCampaign
    from muster.workspaces.services import operator_of

    attributes = [
        AttributeTerms("decade", {f"{year}s": 1 for year in range(1940, 2020, 10)}, "number", "Year"),
        AttributeTerms("genre", {f"genre {number}": 1 for number in range(8)}),
    ]
    terms = Terms("a film", attributes, 2 * ENTITIES, extra_fields=[{"name": "Street"}])
    campaign, rng = campaigns.create(operator_of("default"), terms), random.Random(0)
    worker, entities = campaign.workers.create(simulated=True), []
    for name in made_up_names(ENTITIES, seed=0):
        typed = {"decade": str(rng.randrange(1940, 2020)), "genre": f"genre {rng.randrange(8)}"}
        values, details = campaign.scheme.read(typed)
        entity = Entity(campaign=campaign, worker=worker, name=name, key=name_key(name), state="collected")
        entity.combination_id = combinations.id_of(campaign, values)
        entity.details = details | {"Street": f"Broadway {rng.randrange(10_000)}"}
        entities.append(entity)
    Entity.objects.bulk_create(entities)
    LockedCampaign(campaign).update_list()


def report(label: str, work: Callable[[], object], interface: str = "service", rounds: int = 1) -> None:
    seconds = min(repeat(work, timer=time.process_time, number=1, repeat=rounds))
    print(json.dumps([label, interface, seconds]))


def measure() -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    from collection.services.campaigns import publishing
    from collection.services.curating import bulk_changes
    from muster.workspaces.services import operator_of

    fill()
    actor, client = operator_of("default"), Client(SERVER_NAME="127.0.0.1")
    campaign = actor.workspace.campaigns.get()
    client.force_login(User.objects.create_superuser("owner"), "django.contrib.auth.backends.ModelBackend")

    def visit(query: str) -> None:
        if b'name="entity"' not in client.get(f"{TABLE}?{query}").content:
            raise SystemExit(f"The table has no rows for {query}.")

    for query in QUERIES:
        report(f"The table, with ?{query}", partial(visit, query), "page", rounds=3)
    ids = list(campaign.entities.values_list("pk", flat=True)[: bulk_changes.MOST_AT_ONCE])
    report("Rejecting 1,000", lambda: bulk_changes.reject(actor, campaign, ids))
    report("Restoring them", lambda: bulk_changes.restore(actor, campaign, ids))
    report(
        "Setting their genre", lambda: bulk_changes.correct(actor, campaign, ids, {"genre": "genre 0"}, {})
    )
    report("Publishing", lambda: publishing.publish(actor, campaign, "CC0-1.0"))


def timings(fixtures: Fixtures) -> Iterator[Timing]:
    with fixtures.copy(fixtures.new_site()[0]) as site:
        printed = site.python("from benchmarks.entity_table import measure; measure()")
    for label, interface, seconds in map(json.loads, printed.splitlines()):
        yield Timing(label, interface, f"{ENTITIES:,} entities", seconds, note="CPU time")
