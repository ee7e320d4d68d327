"""Importing files into a pool, and undoing it. The jobs are in `steps.importing`.

origin = import_files(actor, "Birders", [path])    # a Pool, or the name of one, which may be new
wait(origin)                                       # {"added", "skipped", "posts", "people"}
"""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils.text import Truncator

from muster.errors import MusterError
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.text import storable
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.models import Import, Pool
from recruit.services.imports import questions
from recruit.services.imports.cleanup import queue_import
from recruit.services.pools import pools, temporary_data, uploads
from recruit.services.pools.schedule import UNDO, Watcher, finish_upkeep, request_upkeep, run_to_completion
from recruit.sources import ReadOptions

# Less than this is seldom more than one segment, which a second process could not help with.
LARGE_BYTES = 8 * 2**20


def import_files(
    actor: Actor,
    pool: Pool | str,
    paths: Sequence[Path | str],
    options: ReadOptions | None = None,
    language: str = "",
) -> Import:
    """Queue an import of files on the server, which stay where they are. Never pass paths from a request."""
    return _start(actor, pool, [Path(path).absolute() for path in paths], options, language, {})


def import_uploads(
    actor: Actor,
    pool: Pool | str,
    files: Sequence[File],  # type: ignore[type-arg]
    options: ReadOptions | None = None,
    language: str = "",
    *,
    preview: bool = False,
) -> Import:
    """With `preview`, an import that has tables waits until `answer` confirms how they are read."""
    actor.require(Role.EDITOR)
    folder = uploads.store(files)
    try:
        request = {"upload": folder.name, "preview": preview}
        return _start(actor, pool, sorted(folder.iterdir()), options, language, request)
    except BaseException:
        uploads.remove(folder.name)
        raise


def _start(
    actor: Actor,
    pool: Pool | str,
    paths: list[Path],
    options: ReadOptions | None,
    language: str,
    request: dict[str, Any],
) -> Import:
    if language:
        pools.check_linking(language)
    title = Truncator(storable(", ".join(path.name for path in paths))).chars(200)
    request |= {"paths": list(map(str, paths)), "options": asdict(options or ReadOptions())}
    question = questions.before_reading(request)
    with transaction.atomic():
        pool = pools.destination_pool(actor, pool, language)
        request |= {"pool": pool.name, "language": pool.language}
        origin = Import(workspace=actor.workspace, title=title, request=request)
        _ask_or_queue(origin, pool, question)
        actor.audit("started an import into the pool", pool)
    return origin


def answer(actor: Actor, origin: Import, *, preview: bool = False, **options: Any) -> None:
    """Go on with an import that is waiting, with these changes to its `ReadOptions`.

    With `preview` it shows its tables again, as they would now be read.
    """
    actor.require(Role.EDITOR, origin.workspace_id)
    origin.refresh_from_db()
    _require_waiting(origin)
    request = origin.request | {"options": origin.request["options"] | options}
    if origin.question["about"] == questions.COLUMNS or preview:
        request["preview"] = preview
    question = questions.before_reading(request)  # It reads files, so it comes before the transaction.
    with transaction.atomic():
        _lock_waiting(origin)
        origin.request, name = request, request["pool"]
        # A pool that has posts keeps its language. A provisional one may have been removed meanwhile.
        is_new = not (origin.pool.manifest if origin.pool else pools.pools_of(actor).filter(name=name))
        language = request["language"] if is_new else ""
        _ask_or_queue(origin, pools.destination_pool(actor, origin.pool or name, language), question)


def _ask_or_queue(origin: Import, pool: Pool, question: dict[str, Any]) -> None:
    if not question:
        queue_import(origin, pool)
        return
    origin.pool, origin.state, origin.question = pool, Import.State.WAITING, question
    origin.save()
    temporary_data.expire_later(origin.workspace)
    if not pool.manifest:
        request_upkeep(pool)  # Upkeep removes the provisional pool, and the answer makes it again.


@transaction.atomic
def abandon(actor: Actor, origin: Import) -> None:
    """Give up an import that is waiting for an answer."""
    actor.require(Role.EDITOR, origin.workspace_id)
    _lock_waiting(origin)
    origin.state = Import.State.CANCELLED
    temporary_data.delete_inputs(origin)


def _lock_waiting(origin: Import) -> None:
    origin.refresh_from_db(from_queryset=Import.objects.select_for_update(no_key=True))
    _require_waiting(origin)


def _require_waiting(origin: Import) -> None:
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
    try:
        counts = dict(run_to_completion(job, watcher, large=origin.file_bytes() >= LARGE_BYTES).result)
    finally:
        finish_upkeep(pool, watcher)
        origin.refresh_from_db()
    if origin.state == Import.State.WAITING:
        raise MusterError(origin.question["message"])
    return counts
