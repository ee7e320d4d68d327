"""Replacing the site with a backup. Nothing changes until the whole backup has been read."""

import io
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import orjson
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone
from filelock import FileLock

from muster.backups import databases, revocations, tables
from muster.backups.backup import BLOCK, FORMAT, SQLITE_FILE, Manifest, Report, models_at, unknown_migrations
from muster.backups.databases import Database, drop_tables
from muster.backups.loading import load, without_indexes
from muster.backups.signals import site_replacing, site_restored
from muster.cli import OWN_PACKAGES
from muster.errors import MusterError
from muster.jobs.execution import run_to_completion
from muster.jobs.models import Job
from muster.workspaces.models import AccessLink, Workspace

CORRUPTION_ERRORS = (BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError)


@dataclass
class CarriedOver:
    """What the restored site takes over from the one that it replaces."""

    last_ids: dict[type[Model], int] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    access: revocations.Access | None = None


def data_tables() -> set[str]:
    """Return the tables in which any row is users' data, leaving out those that starting a site fills."""
    own = [m for m in apps.get_models() if m.__module__.startswith((*OWN_PACKAGES, "django.contrib.auth"))]
    made_at_start = (Workspace, AccessLink, apps.get_model("auth.Permission"))
    names = {model._meta.db_table for model in own if model not in made_at_start}
    # Some may not exist, since the database may be empty, or older than the models.
    return names.intersection(connection.introspection.table_names())


def site_has_data() -> bool:
    try:
        return any(
            tables.run(f"SELECT 1 FROM {connection.ops.quote_name(name)} LIMIT 1") for name in data_tables()
        )
    except Error as error:
        raise MusterError(f"The database cannot be opened: {error}") from error


def differs_from(path: Path) -> bool:
    """Whether the site has data, with rows added or removed since the backup."""
    if not site_has_data():
        return False
    with explaining_errors(path), ZipFile(path) as archive:
        saved = read_manifest(archive)["tables"]
        return any(
            tables.run(f"SELECT count(*) FROM {connection.ops.quote_name(name)}")[0]
            != saved.get(name, {}).get("rows", 0)
            for name in data_tables() - {Job._meta.db_table}
        )


def restore(path: Path, report: Report, former: Database | None = None, *, moving: bool = False) -> Manifest:
    """Restore the backup, and delete `former`, which is the site's previous database if it had another.

    When `moving`, the backup has only just been made, so there is nothing to carry over or to hold.
    """
    with (
        # A process that starts meanwhile must neither create tables nor make up a key.
        FileLock(settings.MUSTER_HOME / "migrate.lock"),
        FileLock(settings.MUSTER_HOME / "secret-key.lock"),
        tempfile.TemporaryDirectory(prefix=".restore-", dir=settings.MUSTER_HOME) as folder,
        explaining_errors(path),
        ZipFile(path) as archive,
    ):
        staging, manifest = Path(folder), read_manifest(archive)
        unpack_files(archive, manifest, staging, report)
        saved_tables = unpack_tables(archive, manifest, staging, report)
        made_at = datetime.fromisoformat(manifest["made_at"])
        carried = read_from_former(former, made_at) if former else None
        # The files are replaced last, and put back if the commit fails.
        with ExitStack() as undo:
            with connection.constraint_checks_disabled(), transaction.atomic():
                carried = read_carried_over(made_at) or carried
                with secret_key((staging / "secret-key").read_text()):
                    replace_tables(saved_tables, manifest, report)
                    replace_files(staging, undo)
                    jobs = [] if moving else carry_over(carried or CarriedOver(), made_at)
            undo.pop_all()
        remove_temporary_folders(".restore-")
    if former:
        databases.delete(former)
    with suppress(MusterError):  # The restore stands even if a job fails, and the job shows its error.
        run_to_completion(jobs, report)
    return manifest


def remove_temporary_folders(prefix: str) -> None:
    """Delete the folders that killed runs left, because erasures cannot reach the personal data in them."""
    for folder in settings.MUSTER_HOME.glob(f"{prefix}*"):
        shutil.rmtree(folder)


@contextmanager
def explaining_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except CORRUPTION_ERRORS as error:
        raise MusterError(f"{path} is damaged, or is no backup of Muster. Nothing was changed.") from error
    except OSError as error:
        cause = f"{error.strerror} ({error.filename})" if error.filename2 else error.strerror
        raise MusterError(f"{path} cannot be restored: {cause}. Nothing was changed.") from error
    except Error as error:
        raise MusterError(f"The database refused the backup, so nothing was changed: {error}") from error


@contextmanager
def secret_key(key: str) -> Iterator[None]:
    """Use the backup's secret key for a while, because the migrations that upgrade it need that key."""
    own, settings.SECRET_KEY = settings.SECRET_KEY, key
    try:
        yield
    finally:
        settings.SECRET_KEY = own


def read_from_former(database: Database, made_at: datetime) -> CarriedOver | None:
    with databases.using(database), connection.constraint_checks_disabled(), transaction.atomic():
        carried = read_carried_over(made_at)
        transaction.set_rollback(True)
    return carried


def read_carried_over(made_at: datetime) -> CarriedOver | None:
    """Read what must survive from the site that is being replaced, after migrating it to today's models."""
    if not site_has_data():
        return None
    if connection.vendor == "postgresql":
        # No erasure may come between reading and replacing. On SQLite, the transaction holds a lock.
        tables.run(f"LOCK TABLE {', '.join(databases.own_tables())}")
    upgrade_tables()
    carried = CarriedOver({model: tables.last_id(model) or 0 for model in apps.get_models()})
    carried.access = revocations.current_access()
    responses: list[Any] = site_replacing.send(None, made_at=made_at)
    for _, facts in responses:
        carried.facts |= facts or {}
    if connection.vendor == "postgresql":
        connection.check_constraints()  # Checks left pending by a receiver's writes would block the drop.
    return carried


def carry_over(carried: CarriedOver, made_at: datetime) -> list[Job]:
    # Links, payout files and the first release's exclusions hold ids, which must not come to mean other rows.
    for model, last_id in carried.last_ids.items():
        if last_id > (tables.last_id(model) or 0):
            tables.set_last_id(model, last_id)
    began_at = timezone.now()
    if carried.access:
        revocations.reapply(carried.access)
    responses: list[Any] = site_restored.send(None, made_at=made_at, began_at=began_at, **carried.facts)
    return [job for _, jobs in responses for job in jobs or ()]


def read_manifest(archive: ZipFile) -> Manifest:
    manifest: Manifest = orjson.loads(archive.read("manifest.json"))
    if manifest["format"] <= FORMAT:
        manifest["migrations"] = [(app, name) for app, name in manifest["migrations"]]
        if not unknown_migrations(MigrationLoader(None), manifest["migrations"]):
            return manifest
    raise MusterError(f"A later release of Muster ({manifest['release']}) made this backup. Upgrade first.")


def unpack_files(archive: ZipFile, manifest: Manifest, staging: Path, report: Report) -> None:
    key = archive.read("secret-key").decode()
    if os.environ.get("MUSTER_SECRET_KEY", "") not in ("", key):
        raise MusterError(
            "MUSTER_SECRET_KEY is not the backup's key, on which its stored credentials depend. "
            "Unset it, or set it to the contents of secret-key in the zip file."
        )
    names = [name for name in archive.namelist() if name.startswith("files/") and not name.endswith("/")]
    if len(names) != manifest["files"]:
        raise BadZipFile
    report(0, "Unpacking files")
    archive.extractall(staging, [*names, "secret-key"])
    (staging / "secret-key").chmod(0o600)


def unpack_tables(archive: ZipFile, manifest: Manifest, staging: Path, report: Report) -> Traversable:
    """Return the folder of the tables' JSON lines, first writing them if the backup has an SQLite file."""
    if SQLITE_FILE not in archive.namelist():
        return zipfile.Path(archive, "tables/")
    report(0, "Unpacking the database")
    saved, folder = Path(archive.extract(SQLITE_FILE, staging)), staging / "tables"
    folder.mkdir()
    with databases.using(databases.sqlite_at(saved)):
        for model in models_at(MigrationLoader(None), manifest["migrations"]):
            with (folder / f"{model._meta.db_table}.jsonl").open("wb") as file:
                tables.dump(model, file)
    saved.unlink()
    return folder


def replace_tables(saved_tables: Traversable, manifest: Manifest, report: Report) -> None:
    """Make the tables as the backup knew them, fill them, then upgrade them."""
    drop_tables()
    models = create_tables(manifest["migrations"])
    total, done = sum(table["rows"] for table in manifest["tables"].values()), 0
    with without_indexes(models):
        for model in models:
            name = model._meta.db_table
            saved = manifest["tables"][name]
            report(done / (total or 1), f"Restoring {name}")
            if not (lines := saved_tables / f"{name}.jsonl").is_file():
                raise BadZipFile
            with lines.open("rb") as file:
                if load(model, saved["columns"], io.BufferedReader(file, BLOCK)) != saved["rows"]:  # type: ignore[type-var]
                    raise BadZipFile
            if saved["last_id"]:
                tables.set_last_id(model, saved["last_id"])
            done += saved["rows"]
        report(1, "Checking")
    upgrade_tables()
    call_command("migrate", verbosity=0, skip_checks=True)  # For new models' permissions.


def upgrade_tables() -> None:
    executor = MigrationExecutor(connection, run_pending_checks)
    executor.migrate(executor.loader.graph.leaf_nodes())


def create_tables(migrations: list[tuple[str, str]]) -> list[type[Model]]:
    executor = MigrationExecutor(connection, run_pending_checks)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [(step, backwards) for step, backwards in everything if (step.app_label, step.name) in migrations]
    executor.migrate(migrations, plan)
    return models_at(executor.loader, migrations)


def run_pending_checks(stage: str, *details: object) -> None:
    """Check constraints immediately during each migration, and defer them again after it, as a commit would.

    PostgreSQL alters no table that has checks pending, and updating a row that this transaction has loaded
    queues one.
    """
    if connection.vendor == "postgresql":
        if stage == "apply_start":
            tables.run("SET CONSTRAINTS ALL IMMEDIATE")
        elif stage == "apply_success":
            connection.check_constraints()


def replace_files(staging: Path, undo: ExitStack) -> None:
    """Swap in the backup's files. Caches are removed too, since their names hold ids of the old rows."""
    folders = (*settings.MUSTER_KEPT_FOLDERS, *settings.MUSTER_DERIVED_FOLDERS)
    places = {name: staging / "files" / name for name in folders} | {"secret-key": staging / "secret-key"}
    for name, saved in places.items():
        current = settings.MUSTER_HOME / name
        for source, target in ((current, staging / f"old-{name}"), (saved, current)):
            if source.exists():
                source.rename(target)
                undo.callback(target.rename, source)
