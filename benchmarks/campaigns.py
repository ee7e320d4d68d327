"""A paid campaign that is well under way, written in bulk because answering one by one would take minutes."""

import random
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from benchmarks.names import made_up_names
from collection import matching
from collection.estimation import Tally
from collection.models import Answer, Entity, LedgerEntry, Review, Task, Worker
from collection.services.campaigns import campaigns
from collection.services.campaigns.terms import AttributeTerms, Terms
from collection.services.curating import combinations
from collection.services.curating.names import store_keys
from collection.services.locked_campaign import LockedCampaign
from muster.workspaces.services import operator_of

DECADES = (8,)
REWARD = Decimal("0.05")


def made_up_attributes(shape: Sequence[int]) -> list[AttributeTerms]:
    """With several attributes, the first value of each is soon full, so that the list is chosen again."""
    first_share = 0.002 if len(shape) > 1 else 1
    return [
        AttributeTerms(
            letter, {f"{letter}{number}": 1 if number else first_share for number in range(length)}
        )
        for letter, length in zip("abcd", shape, strict=False)
    ]


@transaction.atomic
def fill(entities: int, workers: int, shape: Sequence[int] = DECADES) -> None:
    """`shape` has the number of values of each attribute."""
    terms = Terms("a film", made_up_attributes(shape), 200_000, reward=REWARD, budget=Decimal(20_000))
    campaign = campaigns.create(operator_of("default"), terms)
    rng, now, attributes = random.Random(0), timezone.now(), campaign.scheme.attributes
    crowd = Worker.objects.bulk_create(
        Worker(campaign=campaign, simulated=True, consented=True, vouched=True, seen_at=now)
        for _ in range(workers)
    )
    menu = [value.id for attribute in attributes for value in attribute.values[:8]]
    tallies = {worker: Tally() for worker in crowd}
    blocks: Counter[str] = Counter()
    for name in made_up_names(entities, seed=0):
        worker, values = rng.choice(crowd), [rng.choice(attribute.values) for attribute in attributes]
        whose = {"campaign": campaign, "worker": worker}
        what = {"name": name, "combination_id": combinations.id_of(campaign, values), **whose}
        task = Task.objects.create(**whose, values=menu, reward=REWARD, state="answered", expires_at=now)
        entity = Entity.objects.create(**what, key=matching.name_key(name), state="collected")
        Answer.objects.create(
            **what, task=task, entity=entity, outcome="collected", counted=True, credit=REWARD
        )
        LedgerEntry.objects.create(**whose, task=task, amount=REWARD, reason="A new entity")
        keys = [key for key in matching.blocking_keys(name) if blocks[key] < matching.BLOCK_LIMIT]
        blocks.update(keys)
        store_keys(entity, keys)
        tallies[worker].record_answer(tuple(value.id for value in values), menu)
        worker.contributed += 1
    ids = list(campaign.entities.values_list("pk", flat=True))
    Review.objects.bulk_create(
        Review(campaign=campaign, entity_id=one, other_id=other, reason="Made up, to fill the queue")
        for one, other in zip(ids[::100], ids[1::100], strict=False)
    )
    for worker, tally in tallies.items():
        worker.tally, worker.earned = tally.to_json(), worker.contributed * REWARD
        worker.save(update_fields=["tally", "earned", "contributed"])
    # As if the checks had kept pace, so that they go on at their usual share.
    campaign.spent, campaign.checks_given = entities * REWARD, int(entities * campaign.check_share)
    campaign.save()
    LockedCampaign(campaign).update_list()
