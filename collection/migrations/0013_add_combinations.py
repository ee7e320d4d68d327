import django.db.models.deletion
from django.db import migrations, models

import collection.models.campaigns


class Migration(migrations.Migration):
    dependencies = [("collection", "0012_listed_people")]

    operations = [
        migrations.CreateModel(
            name="Combination",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(help_text="The ids of its values, with commas between.", max_length=100),
                ),
                ("name", models.TextField()),
                ("named_values", models.JSONField(help_text="Pairs of an attribute's name and a value's.")),
                ("position", models.BigIntegerField()),
            ],
        ),
        migrations.AlterModelOptions(
            name="value",
            options={"ordering": ["attribute", "position", "pk"]},
        ),
        migrations.RemoveConstraint(
            model_name="value",
            name="one_value_of_a_name",
        ),
        migrations.AddField(
            model_name="campaign",
            name="attributes",
            field=models.JSONField(default=list, help_text="Each has a name, kind, field and limit."),
        ),
        migrations.AddField(
            model_name="campaign",
            name="collected",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="campaign",
            name="counts",
            field=models.JSONField(
                blank=True, default=dict, help_text="Each combination's entities, by its id."
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="crossed",
            field=models.BooleanField(
                default=False, help_text="Each combination of values has a quota of its own."
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="scheme_version",
            field=models.CharField(
                default=collection.models.campaigns.new_scheme_version, editable=False, max_length=16
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="excluded",
            field=models.JSONField(
                blank=True, default=list, help_text="Full values of open attributes, by id."
            ),
        ),
        migrations.AddField(
            model_name="value",
            name="attribute",
            field=models.PositiveSmallIntegerField(
                default=0, help_text="Its place in the campaign's attributes."
            ),
        ),
        migrations.AddField(
            model_name="value",
            name="lower",
            field=models.FloatField(
                blank=True, help_text="A bin's lowest number or day, if it has one.", null=True
            ),
        ),
        migrations.AddField(
            model_name="value",
            name="merged_into",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="spellings",
                to="collection.value",
            ),
        ),
        migrations.AddField(
            model_name="value",
            name="promoted",
            field=models.BooleanField(
                default=False, help_text="An open attribute's value that workers are offered."
            ),
        ),
        migrations.AddField(
            model_name="value",
            name="upper",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddConstraint(
            model_name="value",
            constraint=models.UniqueConstraint(
                fields=("campaign", "attribute", "name"), name="one_value_of_an_attribute"
            ),
        ),
        migrations.AddField(
            model_name="combination",
            name="campaign",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="combinations",
                to="collection.campaign",
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="combination",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="answers",
                to="collection.combination",
            ),
        ),
        migrations.AddField(
            model_name="entity",
            name="combination",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="entities",
                to="collection.combination",
            ),
        ),
        migrations.AddConstraint(
            model_name="combination",
            constraint=models.UniqueConstraint(fields=("campaign", "key"), name="one_row_a_combination"),
        ),
        # These two changes let the old columns be added back, empty, when migrating backwards.
        migrations.AlterField(
            model_name="answer",
            name="value",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="answers",
                to="collection.value",
            ),
        ),
        migrations.AlterField(
            model_name="campaign", name="attribute", field=models.CharField(default="", max_length=100)
        ),
    ]
