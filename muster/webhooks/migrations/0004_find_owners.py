"""Give each webhook the owner that the audit trail names. One whose owner cannot be told is stopped."""

import re
from typing import Any
from urllib.parse import urlsplit

from django.db import migrations


def find_owners(apps: Any, schema_editor: object) -> None:
    accounts = apps.get_model("auth", "User").objects
    for webhook in apps.get_model("webhooks", "Webhook").objects.all():
        events = webhook.workspace.audit_events.order_by("pk")
        host = urlsplit(webhook.url).hostname
        event = events.filter(action="added a webhook to", subject=host, at__gte=webhook.created_at).first()
        # A key acts for its maker, who may have used another key to make it.
        while event and (key := re.fullmatch("API key “(.*)”", event.actor)):
            subject = f"{key[1]}, as owner"
            event = events.filter(action="made the API key", subject=subject, pk__lt=event.pk).last()
        webhook.owner = event and accounts.filter(username=event.actor).first()
        webhook.needs_owner = not (event and event.actor == "command line")
        webhook.save(update_fields=["owner", "needs_owner"])


def leave_the_short_queue(apps: Any, schema_editor: object) -> None:
    apps.get_model("jobs", "Job").objects.filter(kind="webhook.deliver").update(queue="outside")


class Migration(migrations.Migration):
    dependencies = [("webhooks", "0003_owners"), ("jobs", "0002_outside_queue")]
    operations = [
        migrations.RunPython(find_owners, migrations.RunPython.noop),
        migrations.RunPython(leave_the_short_queue, migrations.RunPython.noop),
    ]
