"""Uploaded files, kept only until their import has read them."""

import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.move import file_move_safe
from django.template.defaultfilters import filesizeformat

from muster.errors import MusterError

LONGEST_NAME_BYTES = 200


def root() -> Path:
    return Path(settings.MUSTER_HOME, "uploads")


def store(files: Sequence["File[bytes]"], field: str = "files", command: str = "ingest") -> Path:
    """Save the files in a new folder under their own names, by which some formats are recognised.

    An error names the form's `field`, and the `command` that takes larger files.
    """
    if not files:
        raise MusterError("Choose one or more files.", field=field)
    if sum(file.size for file in files) > settings.MUSTER_MAX_UPLOAD_BYTES:
        most = filesizeformat(settings.MUSTER_MAX_UPLOAD_BYTES)
        advice = f"Compress it, or use `muster {command}`." if command else "Compress it."
        raise MusterError(f"An upload can be {most} at most. {advice}", field=field)
    folder = root() / secrets.token_hex(8)
    folder.mkdir(parents=True)
    try:
        for file in files:
            _save(file, _free_path(folder, file.name or ""))
    except BaseException:
        remove(folder.name)
        raise
    return folder


def remove(name: str) -> None:
    shutil.rmtree(root() / name, ignore_errors=True)


def _free_path(folder: Path, given: str) -> Path:
    name = Path(given).name.encode(errors="replace")[-LONGEST_NAME_BYTES:].decode(errors="ignore")
    name = name.replace("\0", "").lstrip(".") or "upload"
    path, copy = folder / name, 1
    while path.exists():
        copy += 1
        path = folder / f"{copy}-{name}"
    return path


def _save(file: "File[bytes]", path: Path) -> None:
    if hasattr(file, "temporary_file_path"):
        file_move_safe(file.temporary_file_path(), str(path))
    else:
        with path.open("wb") as copy:
            copy.writelines(file.chunks())
