from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collection", "0020_discard_trials_going_back"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="entity",
            name="collection__campaig_0c9f1e_idx",
        ),
        migrations.AddIndex(
            model_name="entity",
            index=models.Index(fields=["campaign", "key", "state"], name="collection__campaig_ef8a6a_idx"),
        ),
    ]
