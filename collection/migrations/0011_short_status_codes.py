from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collection", "0010_value_ids_and_status_codes"),
    ]

    operations = [
        migrations.AlterField(
            model_name="task",
            name="values",
            field=models.JSONField(
                blank=True, help_text="The ids of those asked for; null for any.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="worker",
            name="status",
            field=models.CharField(
                blank=True, help_text="Why they have their task, or have none.", max_length=20
            ),
        ),
    ]
