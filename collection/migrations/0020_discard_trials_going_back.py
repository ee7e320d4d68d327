"""A version without trials would take one for a real campaign that owes money. Going back deletes them."""

from typing import Any

from django.db import migrations
from django.db.migrations.loader import MigrationLoader

PREVIOUS = ("collection", "0019_reference_lists")


def discard_trials(apps: Any, schema_editor: Any) -> None:
    # Going back, Django hands over models whose relations lead to outdated classes, so cascades fail.
    apps = MigrationLoader(None).project_state(PREVIOUS).apps
    alias = schema_editor.connection.alias
    trials = apps.get_model("collection", "Campaign").objects.using(alias).exclude(trial_of=None)
    ledger = apps.get_model("collection", "LedgerEntry")._base_manager.using(alias)
    ledger.filter(campaign__trial_of__isnull=False).delete()
    trials.delete()


class Migration(migrations.Migration):
    dependencies = [PREVIOUS]

    operations = [migrations.RunPython(migrations.RunPython.noop, discard_trials)]
