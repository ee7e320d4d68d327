"""Moving a site to another database, so that no copy stays where erasures cannot reach it."""

from pathlib import Path
from zipfile import ZipFile

import environ
from django.conf import settings

from muster.backups import databases
from muster.backups.backup import Manifest, Report, back_up
from muster.backups.restore import differs_from, read_manifest, remove_leftovers, restore, site_has_data
from muster.errors import MusterError
from muster.workspaces.models import Workspace


def move(source_url: str, report: Report) -> Manifest:
    """Fill the site's empty database from the source, by default the home folder's, and empty the source."""
    if source_url and not source_url.startswith(("postgres", "sqlite:")):
        raise MusterError("Give --from as DATABASE_URL was, like postgresql://muster:PASSWORD@db/muster.")
    source = environ.Env.db_url_config(source_url) if source_url else databases.left_in_home()
    if not source or databases.is_current(source):
        raise MusterError("Set DATABASE_URL to the new database, and name the old one with --from.")
    copy = settings.MUSTER_HOME / ".move" / "site.zip"
    if site_has_data():
        if not was_cut_short(source, copy):
            raise MusterError("The new database already holds a site. Move into an empty one.")
    elif databases.left_in_home() and not source["ENGINE"].endswith("sqlite3"):
        raise MusterError(f"{settings.MUSTER_HOME} also holds muster.sqlite3. Delete that, or move from it.")
    else:
        copy.parent.mkdir(mode=0o700, exist_ok=True)
        try:
            with databases.using(source):
                back_up(copy, report)
            restore(copy, report, moving=True)
        except BaseException:
            remove_leftovers(".move")
            raise
    with databases.using(source), ZipFile(copy) as archive:
        manifest, has_changed = read_manifest(archive), differs_from(copy)
    remove_leftovers(".restore-")
    if not has_changed:
        databases.delete(source)
    remove_leftovers(".move")
    if has_changed:
        raise MusterError(
            "The site changed during the move, so the old database was kept. "
            "Stop the site, empty the new database, and move again."
        )
    return manifest


def was_cut_short(source: databases.Database, copy: Path) -> bool:
    """Whether a move filled the new database from this source, and was killed before it could empty that."""
    if not copy.exists():
        return False
    made_at = Workspace.objects.values_list("created_at", flat=True)
    with databases.using(source):
        old = set(made_at.all()) if site_has_data() else set()
    return bool(old) and old <= set(made_at.all())
