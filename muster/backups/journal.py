"""A second record of erasures and opt-outs, in the home folder, for a restore after the database is lost.

It only grows, and holds pseudonyms and keyed hashes alone. Backups leave it out, and restores leave it alone.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
from django.conf import settings
from django.db import transaction
from filelock import FileLock


def path() -> Path:
    return Path(settings.MUSTER_HOME, "departures.jsonl")


def append(kind: str, record: dict[str, Any]) -> None:
    """Write the record once the transaction commits. A full disk is logged, and undoes no erasure."""

    def write() -> None:
        with FileLock(path().with_suffix(".lock")), path().open("ab") as file:
            # The line break comes first, so that a line which a crash cut short spoils no other.
            file.write(b"\n" + orjson.dumps([kind, record]))
            file.flush()
            os.fsync(file.fileno())

    transaction.on_commit(write, robust=True)


def read(kind: str) -> Iterator[dict[str, Any]]:
    with suppress(FileNotFoundError), path().open("rb") as file:
        for line in file:
            with suppress(orjson.JSONDecodeError):
                written_kind, record = orjson.loads(line)
                if written_kind == kind:
                    yield record
