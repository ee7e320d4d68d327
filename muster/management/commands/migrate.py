from typing import Any

from django.core.management.base import CommandError
from django.core.management.commands import migrate

from muster.commands import migration_executor
from muster.errors import MusterError
from muster.monitoring.logs import hide_secrets


class Command(migrate.Command):
    help = "Create or upgrade the tables."

    def execute(self, *args: Any, **options: Any) -> str | None:
        """Django's own command ends in a traceback if the database is out of reach or closed to this user."""
        try:
            migration_executor()
        except MusterError as error:
            raise CommandError(hide_secrets(str(error))) from error
        return super().execute(*args, **options)
