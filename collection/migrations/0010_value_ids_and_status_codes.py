"""Store ids in place of values' names, and codes in place of the sentences in workers' statuses."""

from collections import defaultdict
from typing import Any

from django.db import migrations, models

BATCH_SIZE = 500
SENTENCES = {
    "all_wanted": "Everything that still has room and that they have not passed on.",
    "most_needed": "What is most needed of what they are likely to know.",
    "avoiding_repeats": "What is most needed of what they are likely to know, kept narrow to prevent repeats.",
    "anything": "Everyone is asked for anything.",
    "drawn": "Drawn at random.",
    "first_answers": "A first few answers show what they know.",
    "selected": "Among the workers who together bring the mix nearest the target.",
    "checking": "Checking someone else's answer.",
    "complete": "We have everything we need. Thank you!",
    "closed": "This list has closed. Thank you!",
    "nothing_left": "You have told us all you know of what we still need. Thank you!",
    "at_cap": "You have added as many as one person can. Thank you!",
    "budget_spent": "The budget for this list is used up. Thank you!",
    "paused": "This list is paused. Please come back later.",
    "consent_first": "Agree to the terms first.",
    "warm_up_first": "Do the warm-up first.",
    "others_first": "We have no question for you just now. Please try again in a moment.",
    "budget_held": "Others are working on the last paid places. Please try again in a few minutes.",
    "places_claimed": "Others are working on the last places. Please try again in a minute or two.",
    "unconfirmed": "once another worker or the requester has confirmed some of your names.",
}


def relabel(campaign: Any, labels: dict[str, str]) -> None:
    """Change how a campaign's tasks and workers refer to its values."""
    tasks_by_menu = defaultdict(list)
    for pk, menu in campaign.tasks.filter(values__isnull=False).values_list("pk", "values").iterator():
        tasks_by_menu[tuple(labels[value] for value in menu if value in labels)].append(pk)
    for menu, tasks in tasks_by_menu.items():
        for start in range(0, len(tasks), BATCH_SIZE):
            campaign.tasks.filter(pk__in=tasks[start : start + BATCH_SIZE]).update(values=list(menu) or None)

    def counts(stored: dict[str, float]) -> dict[str, float]:
        return {labels[value]: number for value, number in stored.items() if value in labels}

    workers = list(campaign.workers.all())
    for worker in workers:
        worker.affinities = worker.affinities and counts(worker.affinities)
        if worker.tally:
            for part in ("answers", "repeats", "labels"):
                worker.tally[part] = counts(worker.tally[part])
            # Menus are bit masks over "values", so a deleted value keeps its position there.
            for part in ("values", "passed"):
                worker.tally[part] = [labels.get(value, f"deleted {value}") for value in worker.tally[part]]
    campaign.workers.bulk_update(workers, ["affinities", "tally"], BATCH_SIZE)
    campaign.plan = {}
    campaign.save(update_fields=["plan"])


def campaigns(apps: Any, schema_editor: Any) -> Any:
    return apps.get_model("collection", "Campaign").objects.using(schema_editor.connection.alias)


def to_ids_and_codes(apps: Any, schema_editor: Any) -> None:
    for campaign in campaigns(apps, schema_editor):
        relabel(campaign, {value.name: str(value.pk) for value in campaign.values.all()})
        for worker in campaign.workers.exclude(status=""):
            if worker.status.startswith("Asked for "):
                questions = worker.tasks.filter(entity=None).order_by("pk")
                worker.last_asked = questions.values_list("values", flat=True).last() or []
            worker.status = next(
                (code for code, text in SENTENCES.items() if worker.status.endswith(text)), ""
            )
            worker.save(update_fields=["status", "last_asked"])


def to_names(apps: Any, schema_editor: Any) -> None:
    for campaign in campaigns(apps, schema_editor):
        relabel(campaign, {str(value.pk): value.name for value in campaign.values.all()})
        campaign.workers.update(status="")
    # PostgreSQL cannot alter a table while checks on its changed rows are pending.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("collection", "0009_count_added_entities")]

    operations = [
        migrations.AddField(
            model_name="worker",
            name="last_asked",
            field=models.JSONField(blank=True, default=list, help_text="The ids of that task's values."),
        ),
        migrations.RunPython(to_ids_and_codes, to_names),
    ]
