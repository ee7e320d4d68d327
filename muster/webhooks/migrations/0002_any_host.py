from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("webhooks", "0001_initial")]

    operations = [
        migrations.AlterField(model_name="webhook", name="url", field=models.CharField(max_length=500))
    ]
