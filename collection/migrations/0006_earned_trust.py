from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import F

NEWCOMER = 0.2
FIRST_NAMES = 8.0


def keep_earned_trust(apps: Apps, schema_editor: object) -> None:
    """Workers who have passed checks start with nothing unconfirmed. The others are checked first."""
    workers = apps.get_model("collection", "Worker").objects
    workers.filter(suspicion__lt=NEWCOMER).update(confirmed_through=F("contributed"))
    workers.filter(suspicion__gte=NEWCOMER).update(stake=F("contributed") / FIRST_NAMES)
    workers.filter(checks_taken__gt=F("verdicts")).update(has_been_unsure=True)


class Migration(migrations.Migration):
    dependencies = [
        ("collection", "0005_hold_after_restore"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="worker",
            name="most_at_stake",
        ),
        migrations.AddField(
            model_name="campaign",
            name="checks_on_held",
            field=models.PositiveIntegerField(
                default=0,
                help_text="Those that led to a hold, which do not use up the checks on everybody else.",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="alternatives",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="The ids of other entities, of which the checker may judge one instead.",
            ),
        ),
        migrations.AddField(
            model_name="worker",
            name="at_limit",
            field=models.BooleanField(
                default=False, help_text="They wait for somebody to confirm their work."
            ),
        ),
        migrations.AddField(
            model_name="worker",
            name="confirmed_through",
            field=models.PositiveIntegerField(
                default=0, help_text="How many entities they had added with the newest one that is confirmed."
            ),
        ),
        migrations.AddField(
            model_name="worker",
            name="has_been_unsure",
            field=models.BooleanField(
                default=False,
                help_text="They have passed over a name in a check, so they do not approve everything.",
            ),
        ),
        migrations.AddField(
            model_name="worker",
            name="link_mailed_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="worker",
            name="stake",
            field=models.FloatField(
                default=0, help_text="How much of their limit their unconfirmed names take up."
            ),
        ),
        migrations.AddField(
            model_name="worker",
            name="vouched",
            field=models.BooleanField(
                default=False, help_text="The requester trusts them, so they have no limit."
            ),
        ),
        migrations.AlterField(
            model_name="worker",
            name="state",
            field=models.CharField(
                choices=[
                    ("active", "Active"),
                    ("unqualified", "Did not qualify"),
                    ("paused", "Held for review"),
                    ("blocked", "Blocked"),
                    ("left", "Opted out"),
                ],
                default="active",
                max_length=12,
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("entity__isnull", False)), fields=["campaign", "id"], name="checks"
            ),
        ),
        migrations.AddIndex(
            model_name="worker",
            index=models.Index(fields=["campaign", "address"], name="collection__campaig_cc5ea1_idx"),
        ),
        migrations.AddIndex(
            model_name="worker",
            index=models.Index(fields=["campaign", "-at_limit", "-stake", "id"], name="most_at_stake"),
        ),
        migrations.RunPython(keep_earned_trust, migrations.RunPython.noop),
    ]
