"""A site in one zip file: manifest.json, secret-key, tables/NAME.jsonl and files/PATH."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import orjson
from django.conf import settings
from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone

from muster.errors import MusterError
from muster.operations import tables

FORMAT = 1

Manifest = dict[str, Any]
Report = Callable[[float, str], None]


def models_at(loader: MigrationLoader, migrations: list[tuple[str, str]]) -> list[type[Model]]:
    """The models as these migrations left them, which may be a release behind the code."""
    state = loader.project_state([key for key in migrations if key in loader.graph.nodes])
    found = state.apps.get_models(include_auto_created=True)
    return [model for model in found if model._meta.managed and not model._meta.proxy]


def back_up(path: Path, report: Report) -> Manifest:
    """Write the file, which appears only once it is whole, and which only its owner can read."""
    try:
        with tempfile.TemporaryDirectory(prefix=".muster-backup-", dir=path.parent) as folder:
            partial = Path(folder, "backup.zip")
            partial.touch(0o600)
            with partial.open("wb") as file:
                with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                    manifest = fill(archive, report)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    except OSError as error:
        raise MusterError(f"{path} cannot be written: {error.strerror}.") from error
    except Error as error:
        raise MusterError(f"The database cannot be read: {error}") from error
    return manifest


def fill(archive: ZipFile, report: Report) -> Manifest:
    manifest: Manifest = {"format": FORMAT, "release": version("muster"), "made_at": timezone.now()}
    with tables.snapshot():
        loader = MigrationLoader(connection)
        manifest["migrations"] = applied_in(loader)
        # After the snapshot starts, so that each file that it refers to is whole; and before the tables,
        # so that the live site has little time to delete one.
        manifest["files"] = add_files(archive, report)
        manifest["tables"] = dict(add_tables(archive, models_at(loader, manifest["migrations"]), report))
    archive.writestr("secret-key", settings.SECRET_KEY)
    archive.writestr("manifest.json", orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
    return manifest


def applied_in(loader: MigrationLoader) -> list[tuple[str, str]]:
    applied = sorted(loader.applied_migrations)
    if not applied:
        raise MusterError(f"There is no site to back up in {settings.MUSTER_HOME}. Check MUSTER_HOME.")
    if unknown_to(loader, applied):
        raise MusterError("A later release of Muster has upgraded this database. Back it up with that one.")
    return applied


def unknown_to(loader: MigrationLoader, migrations: list[tuple[str, str]]) -> set[tuple[str, str]]:
    replaced = {key for squashed in loader.replacements.values() for key in squashed.replaces}
    return set(migrations) - set(loader.disk_migrations) - replaced


def add_tables(archive: ZipFile, models: list[type[Model]], report: Report) -> Iterator[tuple[str, Manifest]]:
    for done, model in enumerate(models):
        name = model._meta.db_table
        report(done / len(models), f"Saving {name}")
        with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as file:
            rows = tables.dump(model, file)
        columns = [field.column for field in tables.columns(model)]
        yield name, {"columns": columns, "rows": rows, "last_id": tables.last_id(model)}


def add_files(archive: ZipFile, report: Report) -> int:
    for folder in settings.MUSTER_KEPT_FOLDERS:
        report(0, f"Saving {folder}")
        for parent, _, names in os.walk(settings.MUSTER_HOME / folder):
            for path in (Path(parent, name) for name in names):
                with suppress(FileNotFoundError):  # The live site has finished with it.
                    archive.write(path, f"files/{path.relative_to(settings.MUSTER_HOME).as_posix()}")
    return len(archive.namelist())


def contents(manifest: Manifest) -> str:
    rows = sum(table["rows"] for table in manifest["tables"].values())
    return f"{rows:,} rows and {manifest['files']:,} files"
