from django.db import migrations

# Nothing says which import gave a stored person their details, so no undoing takes those away.
STATE_DETAILS = """
    INSERT INTO recruit_stateddetails (person_id, name, handle, url, email)
    SELECT id, NULLIF(name, ''), NULLIF(handle, ''), NULLIF(url, ''), NULLIF(email, '')
    FROM recruit_person WHERE name || handle || url || email <> ''"""


class Migration(migrations.Migration):
    dependencies = [("recruit", "0004_confirm_tables_and_keep_details")]

    operations = [migrations.RunSQL(STATE_DETAILS, migrations.RunSQL.noop)]
