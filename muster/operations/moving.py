"""Moving a site to another database, so that no copy stays where erasures cannot reach it."""

import tempfile
from pathlib import Path

import environ
from django.conf import settings

from muster.errors import MusterError
from muster.operations import databases
from muster.operations.backup import Manifest, Report, back_up
from muster.operations.restore import restore, site_has_data


def move(source_url: str, report: Report) -> Manifest:
    """Fill the site's empty database from the source, by default the home folder's, and empty the source."""
    source = environ.Env.db_url_config(source_url) if source_url else databases.left_in_home()
    if source_url and not (source and source.get("ENGINE", "").endswith(("sqlite3", "postgresql"))):
        raise MusterError("Give --from as DATABASE_URL was, like postgresql://muster:PASSWORD@db/muster.")
    if not source or databases.is_current(source):
        raise MusterError("Set DATABASE_URL to the new database, and name the old one with --from.")
    if site_has_data():
        raise MusterError("The new database already holds a site. Move into an empty one.")
    if databases.left_in_home() and not source["ENGINE"].endswith("sqlite3"):
        raise MusterError(f"{settings.MUSTER_HOME} also holds muster.sqlite3. Delete that, or move from it.")
    with tempfile.TemporaryDirectory(prefix=".move-", dir=settings.MUSTER_HOME) as folder:
        with databases.using(source):
            back_up(Path(folder, "site.zip"), report)
        return restore(Path(folder, "site.zip"), report, source, moving=True)
