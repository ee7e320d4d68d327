from hashlib import sha256

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

import recruit.models.people

BATCH = 5000


def fold_ids(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    from recruit.sources.ids import fold_id

    people = apps.get_model("recruit", "Person").objects.order_by("pk").values_list("pk", "author_id")
    last = 0
    with schema_editor.connection.cursor() as cursor:
        while rows := list(people.filter(pk__gt=last)[:BATCH]):
            folded = [(fold_id(author_id), pk) for pk, author_id in rows]
            cursor.executemany("UPDATE recruit_person SET folded_id = %s WHERE id = %s", folded)
            last = rows[-1][0]


def keep_exclusion_keys(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Store the key that Django's `salted_hmac` derived, which does not give the secret key away."""
    # MUSTER_SECRET_KEY may have replaced the generated key since the exclusions were made.
    generated = settings.MUSTER_HOME / "secret-key"
    secret_keys = {settings.SECRET_KEY, *([generated.read_text().strip()] if generated.exists() else [])}
    workspaces = apps.get_model("recruit", "Exclusion").objects.values_list("workspace", flat=True)
    for workspace in set(workspaces):
        for secret_key in secret_keys:
            apps.get_model("recruit", "ExclusionKey").objects.create(
                workspace_id=workspace,
                legacy_workspace=workspace,
                secret=sha256(f"recruit.exclusions{secret_key}".encode()).hexdigest(),
            )


class Migration(migrations.Migration):
    dependencies = [("recruit", "0002_order_people"), ("workspaces", "0002_operators_invitations")]

    operations = [
        migrations.AddField(
            model_name="person",
            name="folded_id",
            field=models.CharField(
                default="", editable=False, help_text="The author id, to compare.", max_length=255
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="exclusion",
            name="clues",
            field=models.BinaryField(
                default=b"", help_text="Keyed hashes of where the alias was used, and for what."
            ),
        ),
        migrations.CreateModel(
            name="ExclusionKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "secret",
                    models.CharField(default=recruit.models.people.new_secret, editable=False, max_length=64),
                ),
                (
                    "legacy_workspace",
                    models.BigIntegerField(
                        blank=True,
                        help_text="For the first release's exclusions, the workspace id that they hashed.",
                        null=True,
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exclusion_keys",
                        to="workspaces.workspace",
                    ),
                ),
            ],
        ),
        migrations.RunPython(fold_ids, migrations.RunPython.noop),
        migrations.AddIndex(
            model_name="person", index=models.Index(fields=["folded_id"], name="people_by_folded_id")
        ),
        migrations.RunPython(keep_exclusion_keys, migrations.RunPython.noop),
    ]
