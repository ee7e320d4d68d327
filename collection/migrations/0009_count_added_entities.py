from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collection", "0008_free_held_credit"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="entity",
            index=models.Index(fields=["worker", "state"], name="collection__worker__287cf5_idx"),
        ),
    ]
