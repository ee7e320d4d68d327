"""What the first release stored, after the migrations of names."""

from importlib import import_module

from django.apps import apps

from collection.models import Block
from collection.services.curating import curation
from tests.collection.campaigning import TEN_CENTS, assert_sound, fresh, hire, named, say, start, task_of


def migration(name):
    return import_module(f"collection.migrations.{name}")


def test_names_that_were_merged_unasked_come_up_for_review(actor):
    campaign = start(actor, size=40, reward=TEN_CENTS)
    first, second = hire(campaign, 2)
    task = task_of(second)
    for name in ("Kingston", "New Castle", "Puma", "Cougar"):
        say(first, name)
    curation.merge(actor, *(campaign.entities.get(name=name) for name in ("Cougar", "Puma")))
    for name in ("Newcastle", "King Ston"):
        say(second, name, task=task)
    for rows in (campaign.entities, campaign.answers):
        rows.filter(name="King Ston").update(name="Kinston")

    migration("0003_compare_names").queue_unasked_merges(apps, None)
    curation.resolve(actor, campaign.reviews.get(), same=False)
    assert (named(campaign), fresh(second).earned) == (
        ["Kingston", "Kinston", "New Castle", "Puma"],
        TEN_CENTS,
    )
    assert_sound(campaign)


def test_stored_entities_get_the_new_blocking_keys(actor):
    worker = hire(start(actor))
    say(worker, "New York City")
    Block.objects.all().delete()
    migration("0004_more_blocking_keys").rebuild_blocks(apps, None)
    assert say(worker, "NYC").lookalikes
