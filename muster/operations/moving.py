"""Moving a site to another database, so that no copy stays where erasures cannot reach it."""

import tempfile
from pathlib import Path

import environ
from django.conf import settings

from muster.errors import MusterError
from muster.operations import databases
from muster.operations.backup import Manifest, Report, back_up
from muster.operations.restore import differs_from, restore, site_has_data


def move(source_url: str, report: Report) -> Manifest:
    """Fill the site's empty database from the source, by default the home folder's, and empty the source."""
    if source_url and not source_url.startswith(("postgres", "sqlite:")):
        raise MusterError("Give --from as DATABASE_URL was, like postgresql://muster:PASSWORD@db/muster.")
    source = environ.Env.db_url_config(source_url) if source_url else databases.left_in_home()
    if not source or databases.is_current(source):
        raise MusterError("Set DATABASE_URL to the new database, and name the old one with --from.")
    if site_has_data():
        raise MusterError("The new database already holds a site. Move into an empty one.")
    if databases.left_in_home() and not source["ENGINE"].endswith("sqlite3"):
        raise MusterError(f"{settings.MUSTER_HOME} also holds muster.sqlite3. Delete that, or move from it.")
    with tempfile.TemporaryDirectory(prefix=".move-", dir=settings.MUSTER_HOME) as folder:
        copy = Path(folder, "site.zip")
        with databases.using(source):
            back_up(copy, report)
        manifest = restore(copy, report, moving=True)
        with databases.using(source):
            if differs_from(copy):
                raise MusterError(
                    "The site changed during the move, so the old database was kept. "
                    "Stop the site, empty the new database, and move again."
                )
    databases.delete(source)
    return manifest
