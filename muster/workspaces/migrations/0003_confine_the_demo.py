from django.apps.registry import Apps
from django.contrib.auth.hashers import make_password
from django.db import migrations
from django.db.models import Q


def confine_the_demo(apps: Apps, schema_editor: object) -> None:
    """The demo's account was an operator. It may have been renamed, and have let itself into workspaces."""
    users = apps.get_model("auth", "User").objects
    renamed = Q(is_superuser=True, password__startswith="!", memberships__workspace__slug="_demo")
    for user in users.filter(Q(username="muster-demo") | renamed).distinct():
        user.is_staff = user.is_superuser = False
        user.is_active = user.is_active and user.username == "muster-demo"
        user.password = make_password(None)  # This also ends its sessions.
        user.save()
        user.memberships.exclude(workspace__slug="_demo").delete()


class Migration(migrations.Migration):
    dependencies = [
        ("workspaces", "0002_operators_invitations"),
        # Deleting a membership has to reach the keys that were made under it.
        ("api", "0002_operators_keys"),
        ("auth", "0012_alter_user_first_name_max_length"),
    ]
    operations = [migrations.RunPython(confine_the_demo, migrations.RunPython.noop)]
