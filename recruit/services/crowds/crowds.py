"""Forming crowds, and storing them."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from django.db.models import QuerySet

from muster.errors import MusterError
from muster.locking import locked
from muster.text import storable, storable_json
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit import formation
from recruit.index import Index
from recruit.models import Crowd, Person, Pool, Seat
from recruit.services.crowds.checks import check_choices
from recruit.services.crowds.choices import CrowdChoices
from recruit.services.crowds.limits import form_within
from recruit.services.crowds.staleness import pool_state
from recruit.services.pools.indexes import open_index
from recruit.services.pools.pools import require_posts

DEFAULT_METHOD = "wise"
DEFAULT_SIZE = 10


def crowds_of(actor: Actor) -> QuerySet[Crowd]:
    return Crowd.objects.filter(pool__workspace=actor.workspace).select_related("pool__workspace")


def search(
    actor: Actor,
    pool: Pool,
    query: str,
    size: int = DEFAULT_SIZE,
    method: str = DEFAULT_METHOD,
    choices: CrowdChoices | None = None,
) -> formation.FormedCrowd:
    """Form a crowd without storing it."""

    def form_crowd(index: Index, options: formation.Options) -> formation.FormedCrowd:
        return formation.form_crowd(index, storable(query), size, method, options)

    return run_method(actor, pool, choices or CrowdChoices(), form_crowd)


def run_method(
    actor: Actor,
    pool: Pool,
    choices: CrowdChoices,
    method: Callable[[Index, formation.Options], formation.FormedCrowd],
) -> formation.FormedCrowd:
    """Run a method under these choices. Its errors come out with the fields named as requesters know them."""
    actor.require(Role.VIEWER, pool.workspace_id)
    require_posts(pool)
    index = open_index(pool)
    try:
        return form_within(pool, choices.at_most, partial(method, index), choices.options(pool, index))
    except MusterError as error:
        raise MusterError(str(error), field="size" if error.field == "k" else error.field) from None


def form(
    actor: Actor,
    pool: Pool,
    query: str,
    size: int = DEFAULT_SIZE,
    method: str = DEFAULT_METHOD,
    choices: CrowdChoices | None = None,
) -> Crowd:
    crowd = Crowd(pool=pool, query=query, size=size, method=method)
    return _fill(actor, crowd, choices or CrowdChoices(), "formed the crowd")


def revise(
    actor: Actor,
    crowd: Crowd,
    *,
    query: str | None = None,
    size: int | None = None,
    method: str | None = None,
    **choices: Any,
) -> Crowd:
    """Form the crowd again from the pool as it now is, changing any of these or of the `CrowdChoices`."""
    if query is not None and query.split() != crowd.query.split():
        choices = {"senses": {}, "dropped": [], "removed": [], **choices}
    for name, value in (("query", query), ("size", size), ("method", method)):
        if value is not None:
            setattr(crowd, name, value)
    return _fill(actor, crowd, replace(choices_of(crowd), **choices), "changed the crowd")


def choices_of(crowd: Crowd) -> CrowdChoices:
    return CrowdChoices(**crowd.choices)


def delete(actor: Actor, crowd: Crowd) -> None:
    actor.require(Role.EDITOR, crowd.pool.workspace_id)
    actor.audit("deleted the crowd", crowd)
    crowd.delete()


def _fill(actor: Actor, crowd: Crowd, choices: CrowdChoices, action: str) -> Crowd:
    pool = crowd.pool
    actor.require(Role.EDITOR, pool.workspace_id)
    pool.refresh_from_db()
    crowd.query = " ".join(storable(crowd.query).split())
    check_choices(pool, choices, choices_of(crowd))
    result = search(actor, pool, crowd.query, crowd.size, crowd.method, choices)
    crowd.choices = storable_json(asdict(choices))
    crowd.explanation = {name: value for name, value in result.items() if name != "members"}
    crowd.explanation["seated"] = len(result["members"])
    crowd.explanation["excluded_coauthors"] = len(choices.excluded_coauthors(open_index(pool)))
    crowd.explanation |= pool_state(
        pool, with_attributes=bool(choices.only or choices.without or choices.at_most)
    )
    with locked(Pool, pool.pk):
        # Somebody may have left while the crowd was being formed.
        ids = [member["person_id"] for member in result["members"]]
        # By id alone: given the pool too, SQLite would walk all its people.
        present = set(Person.objects.filter(pk__in=ids, opted_out=False).values_list("pk", flat=True))
        members = [member for member in result["members"] if member["person_id"] in present]
        crowd.save()
        crowd.seats.all().delete()
        Seat.objects.bulk_create(_seat(crowd, rank, member) for rank, member in enumerate(members, 1))
        actor.audit(action, crowd)
    return crowd


def _seat(crowd: Crowd, rank: int, member: formation.Member) -> Seat:
    evidence = {
        "subtopics": [subtopic["name"] for subtopic in member["subtopics"]],
        "strengths": {subtopic["key"]: subtopic["strength"] for subtopic in member["subtopics"]},
        "concepts": member["concepts"],
        "posts": member["posts"],
        "matching_posts": member["matching_posts"],
        "pinned": member["pinned"],
    }
    return Seat(
        crowd=crowd, person_id=member["person_id"], rank=rank, score=member["score"], evidence=evidence
    )
