"""Making, finding, changing and deleting pools."""

from django.conf import settings
from django.db import IntegrityError
from django.db.models import QuerySet

from muster.errors import MusterError
from muster.jobs.models import Job
from muster.jobs.services import stop
from muster.locking import locked
from muster.workspaces.access import Actor
from muster.workspaces.models import Role, Workspace
from recruit.linking import Linker
from recruit.models import Import, Pool
from recruit.services.pools import temporary_data
from recruit.services.pools.linkers import cache_folder, current_linking, encoder_for, wanted_linking
from recruit.services.pools.schedule import LOOK_UP, jobs_of, request_relink, request_upkeep
from recruit.signals import pool_deleting

DEFAULT_LANGUAGE = "en"
LONGEST_NAME = 100


def pools_of(actor: Actor) -> QuerySet[Pool]:
    """Those that can be searched, and those whose first import is under way."""
    filling = actor.workspace.imports.filter(state=Import.State.WORKING, pool__isnull=False).values("pool")
    pools = actor.workspace.pools
    return pools.exclude(manifest={}) | pools.filter(pk__in=filling)


def find(actor: Actor, name: str) -> Pool:
    pools = pools_of(actor)
    if pool := _with_name(pools, name):
        return pool
    known = ", ".join(pools.values_list("name", flat=True)[:20])
    advice = f"There is: {known}." if known else "Import some posts to make one."
    raise MusterError(f"There is no pool “{name}”. {advice}", field="pool")


def destination_pool(actor: Actor, pool: Pool | str, language: str = "") -> Pool:
    """The pool to import into, made provisionally if the name is new. Call this inside a transaction."""
    actor.require(Role.EDITOR, pool.workspace_id if isinstance(pool, Pool) else None)
    with locked(Workspace, actor.workspace.pk):
        name = pool.name if isinstance(pool, Pool) else clean_name(pool)
        namesake = _with_name(actor.workspace.pools.all(), name)
        found = namesake and Pool.objects.select_for_update(no_key=True).filter(pk=namesake.pk).first()
        if found and pools_of(actor).filter(pk=found.pk).exists():
            if language not in ("", found.language):
                fact = f"The language of {found} is “{found.language}”."
                raise MusterError(
                    f"{fact} Choose that, or change it in the pool’s settings.", field="language"
                )
            return found
        found = found or Pool(workspace=actor.workspace, name=name)
        found.name = name
        found.language, found.pipeline, found.embedding_model = language or DEFAULT_LANGUAGE, "", ""
        found.save()
        return found


def check_linking(language: str, pipeline: str = "") -> None:
    """Raise unless the language and pipeline load. It can take seconds, so call it before a transaction."""
    Linker(language, pipeline=pipeline or None, cache=cache_folder()).link([])


def embedding_models() -> list[str]:
    return [model.strip() for model in settings.MUSTER_EMBEDDING_MODELS if model.strip()]


def check_embedding_model(model: str) -> None:
    """Raise unless the site lists the model and it loads, which may mean downloading it."""
    if not model:
        return
    if model not in (listed := embedding_models()):
        offered = ", ".join(listed) or "none"
        message = f"“{model}” is not in this site’s MUSTER_EMBEDDING_MODELS, which has {offered}."
        raise MusterError(message, field="embedding_model")
    encoder_for(model).encode([])


def change(
    actor: Actor, pool: Pool, *, name: str, language: str, pipeline: str = "", embedding_model: str = ""
) -> None:
    """Save the settings. A new language, pipeline or model relinks the pool in the background."""
    actor.require(Role.EDITOR, pool.workspace_id)
    if _with_name(pools_of(actor).exclude(pk=pool.pk), name):
        raise _name_taken_error(name)
    check_linking(language, pipeline)
    if embedding_model != pool.embedding_model:
        check_embedding_model(embedding_model)
    try:
        with locked(Pool, pool.pk) as current:
            current.name, current.language, current.pipeline = clean_name(name), language, pipeline
            current.embedding_model = embedding_model
            current.save(update_fields=["name", "language", "pipeline", "embedding_model"])
            # An earlier change may still be under way, and a first import has already chosen how to link.
            busy = jobs_of(current).filter(state=Job.State.RUNNING).exists()
            before = pool.language, pool.pipeline, pool.embedding_model
            changed = before != (language, pipeline, embedding_model)
            if wanted_linking(current) != current_linking(current) or (busy and changed):
                request_relink(current)
            actor.audit("changed the settings of the pool", current)
    except IntegrityError:
        raise _name_taken_error(name) from None
    pool.refresh_from_db()


def require_posts(pool: Pool) -> None:
    if not pool.manifest:
        raise MusterError(f"{pool} has no posts yet. Wait for its first import to finish.", field="pool")


def relink_if_needed(pool: Pool) -> Job | None:
    """Queue a relink if the index, or a running relink, has other graphs. Lock the pool first."""
    wanted = wanted_linking(pool)
    running = jobs_of(pool).filter(state=Job.State.RUNNING).values_list("checkpoint", flat=True).first() or {}
    if wanted != current_linking(pool) or running.get("graphs", wanted["graphs"]) != wanted["graphs"]:
        return request_relink(pool)
    return None


def rebuild(actor: Actor, pool: Pool) -> Job:
    actor.require(Role.EDITOR, pool.workspace_id)
    actor.audit("rebuilt the index of the pool", pool)
    return request_relink(pool)


def delete(actor: Actor, pool: Pool) -> None:
    """The pool disappears at once. Its rows and files follow in the background, a batch at a time."""
    actor.require(Role.EDITOR, pool.workspace_id)
    with locked(Pool, pool.pk):
        pool_deleting.send(Pool, pool=pool)
        fetching = Job.objects.filter(pk__in=pool.fetches.values("job"))
        looking_up = Job.objects.filter(kind=LOOK_UP, arguments__pool=pool.pk)
        for job in (jobs_of(pool) | fetching | looking_up).filter(state__in=Job.UNFINISHED):
            stop(job)
        for origin in pool.imports.all():
            origin.state, origin.settled = Import.State.UNDONE, False
            temporary_data.delete_inputs(origin)
        pool.fetches.all().delete()
        pool.crowds.all().delete()
        pool.graphs.clear()
        pool.live_graphs.all().delete()
        Pool.objects.filter(pk=pool.pk).update(manifest={}, wordnet=True, post_count=0, person_count=0)
        request_upkeep(pool)
        actor.audit("deleted the pool", pool)


def _with_name(pools: QuerySet[Pool], name: str) -> Pool | None:
    """Find the pool with this name in any letter case. SQLite would fold only ASCII letters."""
    wanted = clean_name(name).casefold()
    return next((pool for pool in pools if pool.name.casefold() == wanted), None)


def _name_taken_error(name: str) -> MusterError:
    return MusterError(f"There is already a pool named “{name}”.", field="name")


def clean_name(name: str, kind: str = "pool") -> str:
    name = " ".join(name.split())
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise MusterError(f"Give the {kind} a name of up to {LONGEST_NAME} characters.", field="name")
    return name
