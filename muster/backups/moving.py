"""Moving a site to another database, so that no copy stays where erasures cannot reach it."""

from pathlib import Path
from zipfile import ZipFile

import environ
from django.conf import settings

from muster.backups import databases
from muster.backups.backup import Manifest, Report, back_up
from muster.backups.restore import (
    differs_from,
    read_manifest,
    remove_temporary_folders,
    restore,
    site_has_data,
)
from muster.errors import MusterError
from muster.workspaces.models import Workspace


def move(source_url: str, report: Report) -> Manifest:
    """Fill the site's empty database from the source, by default the home folder's, and empty the source."""
    if source_url and not source_url.startswith(("postgres", "sqlite:")):
        raise MusterError("Give --from as DATABASE_URL was, like postgresql://muster:PASSWORD@db/muster.")
    source = environ.Env.db_url_config(source_url) if source_url else databases.abandoned_in_home()
    if not source or databases.is_current(source):
        raise MusterError("Set DATABASE_URL to the new database, and name the old one with --from.")
    copy = settings.MUSTER_HOME / ".move" / "site.zip"
    if site_has_data():
        if not was_interrupted(source, copy):
            raise MusterError("The new database already holds a site. Move into an empty one.")
    elif databases.abandoned_in_home() and not source["ENGINE"].endswith("sqlite3"):
        raise MusterError(f"{settings.MUSTER_HOME} also holds muster.sqlite3. Delete that, or move from it.")
    else:
        copy_site(source, copy, report)
    with databases.using(source), ZipFile(copy) as archive:
        manifest, has_changed = read_manifest(archive), differs_from(copy)
    remove_temporary_folders(".restore-")
    if not has_changed:
        databases.delete(source)
    remove_temporary_folders(".move")
    if has_changed:
        raise MusterError(
            "The site changed during the move, so the old database was kept. "
            "Stop the site, empty the new database, and move again."
        )
    return manifest


def copy_site(source: databases.Database, copy: Path, report: Report) -> None:
    """Back the source up into `copy`, and restore that into the site's database."""
    copy.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        with databases.using(source):
            back_up(copy, report)
        restore(copy, report, moving=True)
    except BaseException:
        remove_temporary_folders(".move")
        raise


def was_interrupted(source: databases.Database, copy: Path) -> bool:
    """Whether an earlier move filled the new database, but was killed before it could empty the source."""
    if not copy.exists():
        return False
    creation_times = Workspace.objects.values_list("created_at", flat=True)
    with databases.using(source):
        in_source = set(creation_times.all()) if site_has_data() else set()
    return bool(in_source) and in_source <= set(creation_times.all())
