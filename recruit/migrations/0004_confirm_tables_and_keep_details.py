import django.db.models.deletion
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def lay_out_questions(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """An import that is asking about columns gets its table in the form that the page now shows."""
    for origin in apps.get_model("recruit", "Import").objects.filter(question__about="columns"):
        asked = origin.question
        table = {
            "file": asked["file"],
            "sheet": "",
            "unread_sheets": [],
            "encoding": "",
            "header": asked["header"],
            "columns": asked["found"],
            "checked": {},
            "ignored": [heading for heading in asked["header"] if heading not in asked["found"].values()],
            "rows": asked["rows"],
            "read_as": [],
        }
        origin.question = {"about": "columns", "message": asked["message"], "tables": [table]}
        origin.save(update_fields=["question"])


class Migration(migrations.Migration):
    dependencies = [
        ("recruit", "0003_recognise_people"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="posts_have",
            field=models.CharField(
                choices=[
                    ("id and date", "Id And Date"),
                    ("id", "Id"),
                    ("date", "Date"),
                    ("neither", "Neither"),
                    ("various", "Various"),
                    ("unrecorded", "Unrecorded"),
                ],
                default="unrecorded",
                help_text="Only imports that agree in this give the same post the same digest.",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="tables",
            field=models.JSONField(
                blank=True, default=list, help_text="The columns that were used and ignored."
            ),
        ),
        migrations.AddField(
            model_name="repeat",
            name="revision",
            field=models.JSONField(
                blank=True, help_text="The post as this import read it, until the import is done.", null=True
            ),
        ),
        migrations.AddField(
            model_name="storedgraph",
            name="choices",
            field=models.JSONField(blank=True, default=dict, help_text="How to read it, if it is a table."),
        ),
        migrations.AddField(
            model_name="storedgraph",
            name="tables",
            field=models.JSONField(
                blank=True, default=list, help_text="The columns that are used and ignored."
            ),
        ),
        migrations.CreateModel(
            name="StatedDetails",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(blank=True, null=True)),
                ("handle", models.TextField(blank=True, null=True)),
                ("url", models.TextField(blank=True, null=True)),
                ("email", models.TextField(blank=True, null=True)),
                (
                    "origin",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stated_details",
                        to="recruit.import",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stated_details",
                        to="recruit.person",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "stated details",
            },
        ),
        migrations.RunPython(lay_out_questions, migrations.RunPython.noop),
    ]
