from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db import migrations
from django.db.migrations.state import StateApps

from collection.matching import BLOCK_LIMIT, blocking_keys


def keys_of(campaign: Any) -> Iterator[tuple[str, int]]:
    sizes: Counter[str] = Counter()
    for pk, *names in campaign.entities.order_by("pk").values_list("pk", "name", "original_name"):
        for key in {key for name in names if name for key in blocking_keys(name)}:
            if sizes[key] < BLOCK_LIMIT:
                sizes[key] += 1
                yield key, pk


def rebuild_blocks(apps: StateApps, schema_editor: object) -> None:
    """So that abbreviations, initials and other scripts also find the entities that are already stored."""
    blocks = apps.get_model("collection", "Block")
    blocks.objects.all().delete()
    for campaign in apps.get_model("collection", "Campaign").objects.all():
        rows = (blocks(campaign_id=campaign.pk, key=key, entity_id=pk) for key, pk in keys_of(campaign))
        while batch := list(islice(rows, 10_000)):
            blocks.objects.bulk_create(batch)


class Migration(migrations.Migration):
    dependencies = [("collection", "0003_compare_names")]

    operations = [migrations.RunPython(rebuild_blocks, migrations.RunPython.noop)]
