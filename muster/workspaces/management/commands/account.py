import os
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from muster.commands import MusterCommand, prepare_database
from muster.config import home
from muster.errors import MusterError
from muster.workspaces.links import set_up_link


class Command(MusterCommand):
    help = "Print a link that creates the first account, or resets an account's password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email", nargs="?", help="the account whose password is forgotten")

    def handle(self, *args: Any, **options: Any) -> None:
        from muster.workspaces.resets import reset_link

        prepare_database()
        if not os.environ.get("MUSTER_URL"):
            settings.MUSTER_URL = home.last_served_url(settings.MUSTER_HOME) or settings.MUSTER_URL
        link = reset_link(options["email"]) if options["email"] else set_up_link()
        if link is None:
            raise MusterError("The site has its first account. To reset a password, give its e-mail address.")
        self.stdout.write(link)
