from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Q

HELD = ("flagged", "withdrawn")


def free_held_credit(apps: Apps, schema_editor: object) -> None:
    """Held work used to keep its credit, and so its part of the budget. Accepting it credits it again."""
    answers, campaigns, ledger, workers = (
        apps.get_model("collection", name).objects for name in ("Answer", "Campaign", "LedgerEntry", "Worker")
    )
    held = Q(entity__state__in=HELD) | Q(entity__merged_into__state__in=HELD)
    for answer in list(answers.filter(held, credit__gt=0, in_payout=False).order_by("pk")):
        whose = {"campaign_id": answer.campaign_id, "worker_id": answer.worker_id, "task_id": answer.task_id}
        ledger.create(**whose, amount=-answer.credit, reason="Held for review")
        worker, campaign = workers.get(pk=answer.worker_id), campaigns.get(pk=answer.campaign_id)
        worker.earned -= answer.credit
        worker.save(update_fields=["earned"])
        campaign.spent -= answer.credit
        campaign.save(update_fields=["spent"])
        answers.filter(pk=answer.pk).update(credit=0, deferred=False)


class Migration(migrations.Migration):
    dependencies = [
        ("collection", "0007_keep_stop_links"),
    ]

    operations = [
        migrations.RunPython(free_held_credit, migrations.RunPython.noop),
    ]
