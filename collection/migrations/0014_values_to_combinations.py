"""A campaign with one attribute has one combination for each of its values."""

from collections import Counter
from typing import Any

from django.db import migrations
from django.db.models import Count


def campaigns(apps: Any, schema_editor: Any) -> Any:
    return apps.get_model("collection", "Campaign").objects.using(schema_editor.connection.alias)


def to_combinations(apps: Any, schema_editor: Any) -> None:
    for campaign in campaigns(apps, schema_editor):
        counts = Counter(
            {
                (value, state): count
                for value, state, count in campaign.entities.values_list("value", "state").annotate(
                    Count("pk")
                )
            }
        )
        for position, value in enumerate(campaign.values.order_by("position", "pk")):
            if not value.entities.exists() and not value.answers.exists():
                continue
            combination = campaign.combinations.create(
                key=str(value.pk),
                name=value.name,
                named_values=[[campaign.attribute, value.name]],
                position=position,
            )
            value.entities.update(combination=combination)
            value.answers.update(combination=combination)
            listed = counts[value.pk, "collected"]
            found = listed + counts[value.pk, "spare"]
            campaign.counts[str(combination.pk)] = [found + counts[value.pk, "known"], found, listed, 0]
            campaign.collected += listed
        campaign.attributes = [{"name": campaign.attribute, "kind": "choice", "field": "", "limit": None}]
        campaign.plan = {}
        campaign.save()
        change_passes(campaign, lambda values: [values] if values else [])
    schema_editor.connection.check_constraints()


def to_values(apps: Any, schema_editor: Any) -> None:
    for campaign in campaigns(apps, schema_editor):
        if [each["kind"] for each in campaign.attributes] != ["choice"]:
            raise RuntimeError(f"Earlier versions cannot hold the attributes of “{campaign.title}”.")
        for combination in campaign.combinations.all():
            combination.entities.update(value=combination.key, combination=None)
            combination.answers.update(value=combination.key, combination=None)
            collected = campaign.entities.filter(value=combination.key, state="collected").count()
            campaign.values.filter(pk=combination.key).update(collected=collected)
            combination.delete()
        campaign.attribute, campaign.counts, campaign.collected = campaign.attributes[0]["name"], {}, 0
        campaign.plan = {}
        campaign.save()
        change_passes(campaign, lambda menus: sorted({value for menu in menus for value in menu}))
    schema_editor.connection.check_constraints()


def change_passes(campaign: Any, change: Any) -> None:
    """Tallies held the values passed on, and now hold the menus passed on."""
    workers = [worker for worker in campaign.workers.all() if worker.tally]
    for worker in workers:
        worker.tally["passed"] = change(worker.tally["passed"])
    campaign.workers.bulk_update(workers, ["tally"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("collection", "0013_add_combinations")]

    operations = [
        migrations.RunPython(to_combinations, to_values),
    ]
