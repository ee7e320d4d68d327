from django.db import migrations, models
from django.db.migrations.state import StateApps

from collection.matching import is_same_name


def queue_unasked_merges(apps: StateApps, schema_editor: object) -> None:
    """Names that were merged as typing slips or plurals may have been other things, so they go to review."""
    entities, reviews = apps.get_model("collection", "Entity"), apps.get_model("collection", "Review")
    merged = entities.objects.filter(state="merged", reviews=None, answers__outcome="mention")
    unasked = merged.exclude(answers__outcome__in=["collected", "spare"]).exclude(answers__counted=True)
    reason = "An earlier version merged these without asking."
    reviews.objects.bulk_create(
        (
            reviews(campaign_id=each.campaign_id, entity=each, other=each.merged_into, reason=reason)
            for each in unasked.distinct().select_related("merged_into").order_by("pk")
            if not is_same_name(each.name, each.merged_into.name)
        ),
        batch_size=500,
    )


class Migration(migrations.Migration):
    dependencies = [
        ("collection", "0002_faster_answers"),
    ]

    operations = [
        migrations.AddField(
            model_name="entity",
            name="corrected_fields",
            field=models.JSONField(blank=True, default=list, help_text="Those that the requester set."),
        ),
        migrations.AddField(
            model_name="entity",
            name="merged_by_worker",
            field=models.BooleanField(
                default=False,
                help_text="Only a worker said that it is the same, so the next to give it is asked too.",
            ),
        ),
        migrations.AddField(
            model_name="entity",
            name="name_corrected",
            field=models.BooleanField(default=False, help_text="The requester set the name."),
        ),
        migrations.AddField(
            model_name="entity",
            name="original_name",
            field=models.CharField(
                blank=True, help_text="As it was first given, once its name has changed.", max_length=300
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="worker_says_different",
            field=models.BooleanField(default=False, help_text="False if they did not reply."),
        ),
        migrations.AlterField(
            model_name="answer",
            name="deferred",
            field=models.BooleanField(
                default=False, help_text="Its credit waits for budget, a place or a review."
            ),
        ),
        migrations.RunPython(queue_unasked_merges, migrations.RunPython.noop),
    ]
