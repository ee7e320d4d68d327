"""Stored crowds did not record their pool's graphs. They take today's, so that later changes are noticed."""

from typing import Any

from django.db import migrations


def note_graphs(apps: Any, schema_editor: Any) -> None:
    for pool in apps.get_model("recruit", "Pool").objects.exclude(manifest={}):
        for crowd in pool.crowds.iterator():
            crowd.explanation["pool_graphs"] = pool.manifest["linking"]["graphs"]
            crowd.save(update_fields=["explanation"])


def drop_new_choices(apps: Any, schema_editor: Any) -> None:
    known = ("senses", "dropped", "pinned", "excluded", "since", "until", "min_posts", "reach")
    for crowd in apps.get_model("recruit", "Crowd").objects.iterator():
        crowd.choices = {name: value for name, value in crowd.choices.items() if name in known}
        crowd.save(update_fields=["choices"])


class Migration(migrations.Migration):
    dependencies = [("recruit", "0008_name_kept_columns")]
    operations = [migrations.RunPython(note_graphs, drop_new_choices)]
