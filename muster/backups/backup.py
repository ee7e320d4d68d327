"""A site in one zip file: manifest.json, secret-key, files/PATH, and database.sqlite3 or tables/NAME.jsonl.

Nothing is compressed, since that would take several times as long as all the rest.
"""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import orjson
from django.conf import settings
from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone

from muster.backups import tables
from muster.errors import MusterError

FORMAT = 2
SQLITE_FILE = "database.sqlite3"
BLOCK = 1 << 20

Manifest = dict[str, Any]
Report = Callable[[float, str], None]


def models_at(loader: MigrationLoader, migrations: list[tuple[str, str]]) -> list[type[Model]]:
    """Return the models as these migrations left them, which may be older than the code's models."""
    state = loader.project_state([key for key in migrations if key in loader.graph.nodes])
    found = state.apps.get_models(include_auto_created=True)
    return [model for model in found if model._meta.managed and not model._meta.proxy]


def back_up(path: Path, report: Report) -> Manifest:
    """Write a backup. The file appears only once it is complete, and only its owner can read it."""
    if any(path.resolve().is_relative_to(folder.resolve()) for folder in kept_folders()):
        raise MusterError(f"{path} is among the files that are being saved. Choose another folder.")
    try:
        with tempfile.TemporaryDirectory(prefix=".muster-backup-", dir=path.parent) as folder:
            partial = Path(folder, "backup.zip")
            partial.touch(0o600)
            with partial.open("wb") as file:
                with ZipFile(file, "w") as archive:
                    manifest = write_archive(archive, Path(folder), report)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    except OSError as error:
        raise MusterError(f"{path} cannot be written: {error.strerror}.") from error
    except Error as error:
        raise MusterError(f"The database cannot be read: {error}") from error
    return manifest


def write_archive(archive: ZipFile, scratch: Path, report: Report) -> Manifest:
    manifest: Manifest = {"format": FORMAT, "release": version("muster"), "made_at": timezone.now()}
    with tables.snapshot():
        loader = MigrationLoader(connection)
        manifest["migrations"] = applied_migrations(loader)
        models = models_at(loader, manifest["migrations"])
        refuse_wrong_home(models)
        # Files are copied after the snapshot starts, so that those it refers to are complete, and before
        # the tables, so that the live site has little time to delete one.
        manifest["files"] = add_files(archive, report)
        if connection.vendor == "sqlite":
            add_sqlite_file(archive, scratch / SQLITE_FILE, report)
        manifest["tables"] = dict(add_tables(archive, models, report))
    archive.writestr("secret-key", settings.SECRET_KEY)
    archive.writestr("manifest.json", orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
    return manifest


def applied_migrations(loader: MigrationLoader) -> list[tuple[str, str]]:
    applied = sorted(loader.applied_migrations)
    if not applied:
        raise MusterError(f"There is no site to back up in {settings.MUSTER_HOME}. Check MUSTER_HOME.")
    if unknown_migrations(loader, applied):
        raise MusterError("A later release of Muster has upgraded this database. Back it up with that one.")
    return applied


def unknown_migrations(loader: MigrationLoader, migrations: list[tuple[str, str]]) -> set[tuple[str, str]]:
    replaced = {key for squashed in loader.replacements.values() for key in squashed.replaces}
    return set(migrations) - set(loader.disk_migrations) - replaced


def kept_folders() -> list[Path]:
    return [settings.MUSTER_HOME / name for name in settings.MUSTER_KEPT_FOLDERS]


def refuse_wrong_home(models: list[type[Model]]) -> None:
    """Refuse a home folder that is not this database's, as the backup would lack its key and files."""
    holds_database = Path(connection.settings_dict["NAME"]).parent == settings.MUSTER_HOME
    if holds_database or any(folder.exists() for folder in kept_folders()):
        return
    if any(model._meta.label == "recruit.Post" and model._base_manager.exists() for model in models):
        raise MusterError(f"The site's files are not in {settings.MUSTER_HOME}. Check MUSTER_HOME.")


def add_tables(archive: ZipFile, models: list[type[Model]], report: Report) -> Iterator[tuple[str, Manifest]]:
    """Yield each table's description, and save its rows unless the archive has the whole database."""
    for done, model in enumerate(models):
        name = model._meta.db_table
        report(done / len(models), f"Saving {name}")
        if SQLITE_FILE in archive.NameToInfo:
            rows = model._base_manager.count()
        else:
            with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as file:
                rows = tables.dump(model, file)
        columns = [field.column for field in tables.columns(model)]
        yield name, {"columns": columns, "rows": rows, "last_id": tables.last_id(model)}


def add_sqlite_file(archive: ZipFile, copy: Path, report: Report) -> None:
    """Save the snapshot page by page, which is many times quicker than reading its rows.

    A damaged database is left out. Its rows are then read, which either saves them all or stops the backup.
    """
    report(0, "Saving the database")
    with connection.wrap_database_errors, closing(sqlite3.connect(copy)) as database:
        database.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF")
        connection.connection.backup(database)
        is_sound = passes_quick_check(database)
    if is_sound:
        with copy.open("rb") as file:
            add_member(archive, SQLITE_FILE, file)
    copy.unlink()


def passes_quick_check(database: sqlite3.Connection) -> bool:
    with suppress(sqlite3.DatabaseError):
        return database.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]
    return False


def add_member(archive: ZipFile, name: str, file: IO[bytes]) -> None:
    with archive.open(name, "w", force_zip64=True) as member:
        shutil.copyfileobj(file, member, BLOCK)


def add_files(archive: ZipFile, report: Report) -> int:
    for folder in kept_folders():
        report(0, f"Saving {folder.name}")
        for name, file in open_files_under(folder):
            add_member(archive, f"files/{name}", file)
    return len(archive.namelist())


def open_files_under(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Open each file at or under the path, following links. `os.walk` would skip what it cannot list."""
    try:
        with suppress(FileNotFoundError):  # The live site has just deleted it.
            if path.is_dir():
                for child in path.iterdir():
                    yield from open_files_under(child)
            else:
                with path.open("rb") as file:
                    yield path.relative_to(settings.MUSTER_HOME).as_posix(), file
    except OSError as error:
        raise MusterError(f"{path} cannot be read: {error.strerror}.") from error


def describe_contents(manifest: Manifest) -> str:
    rows = sum(table["rows"] for table in manifest["tables"].values())
    return f"{rows:,} rows and {manifest['files']:,} files"
