import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("collection", "0014_values_to_combinations")]

    operations = [
        migrations.RemoveIndex(
            model_name="entity",
            name="collection__campaig_495143_idx",
        ),
        migrations.RemoveIndex(
            model_name="entity",
            name="collection__value_i_1fd4be_idx",
        ),
        migrations.RemoveField(
            model_name="answer",
            name="value",
        ),
        migrations.RemoveField(
            model_name="campaign",
            name="attribute",
        ),
        migrations.RemoveField(
            model_name="entity",
            name="value",
        ),
        migrations.RemoveField(
            model_name="value",
            name="collected",
        ),
        migrations.RemoveField(
            model_name="value",
            name="common_names",
        ),
        migrations.AddIndex(
            model_name="entity",
            index=models.Index(
                fields=["campaign", "state", "combination"], name="collection__campaig_3e85a9_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="entity",
            index=models.Index(
                fields=["combination", "-mentions", "id"], name="collection__combina_0f29b5_idx"
            ),
        ),
        migrations.AlterField(
            model_name="answer",
            name="combination",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="answers",
                to="collection.combination",
            ),
        ),
    ]
