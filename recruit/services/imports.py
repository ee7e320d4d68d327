"""Importing files into a pool, and undoing it. The work itself is in `importing`.

origin = import_files(actor, "Birders", [path])    # a Pool, or the name of one, which may be new
wait(origin)                                       # {"added", "skipped", "posts", "people"}
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils.text import Truncator

from muster.errors import MusterError
from muster.jobs.execution import storable
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.models import Import, Pool
from recruit.services import leftovers, pools, uploads
from recruit.services.endings import queue_import
from recruit.services.schedule import UNDO, Watcher, finish_upkeep, see_through
from recruit.sources import Options

# Less than this is seldom more than one segment, which a second process could not help with.
LARGE_BYTES = 8 * 2**20


def import_files(
    actor: Actor,
    pool: Pool | str,
    paths: Sequence[Path | str],
    options: Options | None = None,
    language: str = "",
) -> Import:
    """Queue an import of files on the server, which stay where they are. Never pass paths from a request."""
    return _start(actor, pool, [Path(path).absolute() for path in paths], options, language, {})


def import_uploads(
    actor: Actor,
    pool: Pool | str,
    files: Sequence[File],  # type: ignore[type-arg]
    options: Options | None = None,
    language: str = "",
) -> Import:
    actor.require(Role.EDITOR)
    folder = uploads.keep(files)
    try:
        return _start(actor, pool, sorted(folder.iterdir()), options, language, {"upload": folder.name})
    except BaseException:
        uploads.remove(folder.name)
        raise


def _start(
    actor: Actor,
    pool: Pool | str,
    paths: list[Path],
    options: Options | None,
    language: str,
    request: dict[str, Any],
) -> Import:
    if language:
        pools.check_linking(language)
    title = Truncator(storable(", ".join(path.name for path in paths))).chars(200)
    with transaction.atomic():
        pool = pools.destination(actor, pool, language)
        request |= {"paths": list(map(str, paths)), "options": asdict(options or Options())}
        request |= {"pool": pool.name, "language": pool.language}
        origin = Import(workspace=actor.workspace, title=title, request=request)
        queue_import(origin, pool)
        actor.audit("started an import into the pool", pool)
    return origin


@transaction.atomic
def answer(
    actor: Actor, origin: Import, *, columns: Mapping[str, str] | None = None, day_first: bool | None = None
) -> None:
    """Go on with an import that stopped to ask its `question`."""
    actor.require(Role.EDITOR, origin.workspace_id)
    _require_waiting(origin)
    origin.request["options"]["columns"].update(columns or {})
    if day_first is not None:
        origin.request["options"]["day_first"] = day_first
    name = origin.request["pool"]
    is_new = origin.pool is None and not pools.pools_of(actor).filter(name=name).exists()
    language = origin.request["language"] if is_new or (origin.pool and not origin.pool.manifest) else ""
    queue_import(origin, pools.destination(actor, origin.pool or name, language))


@transaction.atomic
def abandon(actor: Actor, origin: Import) -> None:
    """Give up an import that is waiting for an answer."""
    actor.require(Role.EDITOR, origin.workspace_id)
    _require_waiting(origin)
    origin.state = Import.State.CANCELLED
    leftovers.release(origin)


def _require_waiting(origin: Import) -> None:
    origin.refresh_from_db(from_queryset=Import.objects.select_for_update(no_key=True))
    if origin.state != Import.State.WAITING:
        raise MusterError("That import is no longer waiting for an answer.")


@transaction.atomic
def undo(actor: Actor, origin: Import) -> Job:
    """Take out the posts that no other import holds."""
    actor.require(Role.EDITOR, origin.workspace_id)
    origin.refresh_from_db()
    pool = origin.pool
    if pool is None or origin.state != Import.State.DONE:
        raise MusterError("Only an import that is done can be undone.")
    actor.audit("undid an import into the pool", pool)
    arguments = {"pool": pool.pk, "import": origin.pk}
    return enqueue(actor, UNDO, f"Undo an import into {pool}", arguments, subject=pool.subject)


def wait(origin: Import, watcher: Watcher | None = None) -> dict[str, int]:
    """Do the import here unless a server takes it, and return once the pool can be searched."""
    pool, job = origin.pool, origin.job
    if pool is None or job is None:
        raise MusterError(origin.error or "That import is over.")
    files = (file for path in map(Path, origin.request.get("paths", [])) for file in (path, *path.rglob("*")))
    size = sum(file.stat().st_size for file in files if file.is_file())
    try:
        return dict(see_through(job, watcher, large=size >= LARGE_BYTES).result)
    finally:
        finish_upkeep(pool, watcher)
        origin.refresh_from_db()
