"""A made-up pool of birdwatchers, three for each habitat, and a campaign to recruit them for."""

import random

from collection.demo.community import BIRDS, SIGHTINGS, TIMES
from recruit.services.imports import imports
from tests.collection.campaigning import start
from tests.recruit.app.community import write_posts

HABITATS = ("coast", "upland", "wetland")


def import_birders(actor, folder):
    rng = random.Random(0)
    posts = [
        {
            "author": f"{habitat}-{number}",
            "name": f"Made-up {habitat} watcher {number}",
            "text": pattern.format(one=one, two=two, habitat=habitat, when=rng.choice(TIMES)),
        }
        for habitat in HABITATS
        for number in range(3)
        for pattern in SIGHTINGS
        for one, two in [rng.sample(BIRDS[habitat], 2)]
    ]
    imports.wait(
        imports.import_files(actor, "Birders", [write_posts(folder / "p.jsonl", posts)]), lambda *_: None
    )
    return actor.workspace.pools.get(name="Birders")


def start_birds(actor, crowd=None, **terms):
    usual = {"noun": "a bird", "attribute": "habitat", "target": dict.fromkeys(HABITATS, 1), "size": 12}
    return start(actor, crowd, **usual | terms)


def allow_mail(settings, pool):
    settings.MUSTER_URL, settings.MUSTER_CAN_MAIL = "https://muster.example", True
    for person in pool.people.all():
        person.email = f"{person.author_id}@people.example"
        person.save()


def haunts(people):
    return sorted(person.author_id.partition("-")[0] for person in people)
