"""Putting a backup in the site's place. Nothing changes until all of it has been read."""

import io
import os
import tempfile
import zlib
from contextlib import ExitStack
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import orjson
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from filelock import FileLock

from muster.cli import OWN_PACKAGES
from muster.errors import MusterError
from muster.operations import tables
from muster.operations.backup import BLOCK, FORMAT, Manifest, Report, models_at, unknown_to
from muster.operations.loading import indexed_afterwards, load
from muster.workspaces.models import AccessLink, Workspace

DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError)


def site_has_data() -> bool:
    """Starting a site makes the default workspace and a set-up link, which are no loss."""
    own = [m for m in apps.get_models() if m.__module__.startswith((*OWN_PACKAGES, "django.contrib.auth"))]
    made_at_start = (Workspace, AccessLink, apps.get_model("auth.Permission"))
    names = {model._meta.db_table for model in own if model not in made_at_start}
    try:
        # By table, since the database may be empty, or a release behind the models.
        present = map(connection.ops.quote_name, names.intersection(connection.introspection.table_names()))
        return any(tables.run(f"SELECT 1 FROM {name} LIMIT 1") for name in present)
    except Error as error:
        raise MusterError(f"The database cannot be opened: {error}") from error


def restore(path: Path, report: Report) -> Manifest:
    with (
        # A process that starts meanwhile must neither create tables nor make up a key.
        FileLock(settings.MUSTER_HOME / "migrate.lock"),
        FileLock(settings.MUSTER_HOME / "secret-key.lock"),
        tempfile.TemporaryDirectory(prefix=".restore-", dir=settings.MUSTER_HOME) as folder,
    ):
        staging = Path(folder)
        try:
            with ZipFile(path) as archive:
                manifest = read_manifest(archive)
                unpack_files(archive, manifest, staging, report)
                # The files go last, as they can be put back if the commit fails.
                with ExitStack() as undo:
                    with connection.constraint_checks_disabled(), transaction.atomic():
                        replace_tables(archive, manifest, report)
                        replace_files(staging, undo)
                    undo.pop_all()
        except DAMAGE as error:
            raise MusterError(
                f"{path} is damaged, or is no backup of Muster. Nothing was changed."
            ) from error
        except OSError as error:
            cause = f"{error.strerror} ({error.filename})" if error.filename2 else error.strerror
            raise MusterError(f"{path} cannot be restored: {cause}. Nothing was changed.") from error
        except Error as error:
            raise MusterError(f"The database refused the backup, so nothing was changed: {error}") from error
    return manifest


def read_manifest(archive: ZipFile) -> Manifest:
    manifest: Manifest = orjson.loads(archive.read("manifest.json"))
    if manifest["format"] <= FORMAT:
        manifest["migrations"] = [(app, name) for app, name in manifest["migrations"]]
        if not unknown_to(MigrationLoader(None), manifest["migrations"]):
            return manifest
    raise MusterError(f"A later release of Muster ({manifest['release']}) made this backup. Upgrade first.")


def unpack_files(archive: ZipFile, manifest: Manifest, staging: Path, report: Report) -> None:
    key = archive.read("secret-key").decode()
    if os.environ.get("MUSTER_SECRET_KEY", "") not in ("", key):
        raise MusterError(
            "MUSTER_SECRET_KEY is not the backup's key, on which its erasures and credentials depend. "
            "Unset it, or set it to the contents of secret-key in the zip file."
        )
    names = [name for name in archive.namelist() if name.startswith("files/") and not name.endswith("/")]
    if len(names) != manifest["files"]:
        raise BadZipFile
    report(0, "Unpacking files")
    archive.extractall(staging, [*names, "secret-key"])
    (staging / "secret-key").chmod(0o600)


def replace_tables(archive: ZipFile, manifest: Manifest, report: Report) -> None:
    """Make the tables as the backup knew them, fill them, then upgrade them."""
    drop_tables()
    models = create_tables(manifest["migrations"])
    total, done = sum(table["rows"] for table in manifest["tables"].values()), 0
    with indexed_afterwards(models):
        for model in models:
            name = model._meta.db_table
            saved = manifest["tables"][name]
            report(done / (total or 1), f"Restoring {name}")
            with archive.open(f"tables/{name}.jsonl") as file:
                if load(model, saved["columns"], io.BufferedReader(file, BLOCK)) != saved["rows"]:  # type: ignore[type-var]
                    raise BadZipFile
            if saved["last_id"]:
                tables.set_last_id(model, saved["last_id"])
            done += saved["rows"]
        report(1, "Checking")
    executor = MigrationExecutor(connection, settle)
    executor.migrate(executor.loader.graph.leaf_nodes())
    call_command("migrate", verbosity=0, skip_checks=True)  # For new models' permissions.


def drop_tables() -> None:
    """Muster's alone: the database may hold others."""
    own = {*connection.introspection.django_table_names(), "django_migrations"}
    for name in map(connection.ops.quote_name, own.intersection(connection.introspection.table_names())):
        tables.run(connection.SchemaEditorClass.sql_delete_table % {"table": name})


def create_tables(migrations: list[tuple[str, str]]) -> list[type[Model]]:
    executor = MigrationExecutor(connection, settle)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [(step, backwards) for step, backwards in everything if (step.app_label, step.name) in migrations]
    executor.migrate(migrations, plan)
    return models_at(executor.loader, migrations)


def settle(stage: str, *details: object) -> None:
    """Leave constraints as a commit after each migration would: checked, and deferred again.

    PostgreSQL alters no table that has checks pending, and adding a foreign key makes it immediate.
    """
    if stage == "apply_success" and connection.vendor == "postgresql":
        connection.check_constraints()


def replace_files(staging: Path, undo: ExitStack) -> None:
    """What is derived from the old data goes too: its names would now stand for other rows."""
    folders = (*settings.MUSTER_KEPT_FOLDERS, *settings.MUSTER_DERIVED_FOLDERS)
    places = {name: staging / "files" / name for name in folders} | {"secret-key": staging / "secret-key"}
    for name, saved in places.items():
        current = settings.MUSTER_HOME / name
        for source, target in ((current, staging / f"old-{name}"), (saved, current)):
            if source.exists():
                source.rename(target)
                undo.callback(target.rename, source)
