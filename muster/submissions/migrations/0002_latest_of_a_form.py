from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("submissions", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="submission",
            name="form",
            field=models.CharField(
                db_index=True, default="", help_text="A hash of the form's id.", max_length=64
            ),
        ),
    ]
