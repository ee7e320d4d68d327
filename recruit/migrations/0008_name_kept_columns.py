from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("recruit", "0007_sort_people")]
    operations = [
        migrations.AddField(
            model_name="import",
            name="attribute_names",
            field=models.JSONField(blank=True, default=list, help_text="The columns that it kept."),
        )
    ]
