"""Forming crowds, and changing them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from django.db.models import QuerySet

from muster.errors import MusterError
from muster.jobs.execution import storable
from muster.locking import locked
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit import formation
from recruit.index import Index
from recruit.models import Crowd, Person, Pool, Seat
from recruit.services.crowds.choices import CrowdChoices
from recruit.services.pools.indexes import open_index
from recruit.services.pools.pools import require_posts

DEFAULT_METHOD = "wise"
DEFAULT_SIZE = 10
LONGEST_QUERY = formation.LONGEST_QUERY


def crowds_of(actor: Actor) -> QuerySet[Crowd]:
    return Crowd.objects.filter(pool__workspace=actor.workspace).select_related("pool__workspace")


def search(
    actor: Actor,
    pool: Pool,
    query: str,
    size: int = DEFAULT_SIZE,
    method: str = DEFAULT_METHOD,
    choices: CrowdChoices | None = None,
) -> formation.Crowd:
    """Form a crowd without storing it."""
    with searching(actor, pool, choices) as (index, options):
        return formation.form_crowd(index, storable(query), size, method, options)


@contextmanager
def searching(
    actor: Actor, pool: Pool, choices: CrowdChoices | None
) -> Iterator[tuple[Index, formation.Options]]:
    """What a method needs. Its errors come out with the fields named as requesters know them."""
    actor.require(Role.VIEWER, pool.workspace_id)
    require_posts(pool)
    index, options = open_index(pool), (choices or CrowdChoices()).options(pool)
    try:
        yield index, options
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
    if query not in (None, crowd.query):
        choices = {"senses": {}, "dropped": [], **choices}
    for name, value in (("query", query), ("size", size), ("method", method)):
        if value is not None:
            setattr(crowd, name, value)
    return _fill(actor, crowd, replace(choices_of(crowd), **choices), "changed the crowd")


def choices_of(crowd: Crowd) -> CrowdChoices:
    return CrowdChoices(**crowd.choices)


def pin(actor: Actor, crowd: Crowd, person: Person) -> None:
    """Seat the person, and choose the rest around them."""
    if person.pool_id != crowd.pool_id or not person.post_count:
        raise MusterError(f"Only somebody with posts in {crowd.pool} can be pinned.")
    pinned, excluded = _without(crowd, person)
    revise(actor, crowd, pinned=[*pinned, person.pk], excluded=excluded)


def exclude(actor: Actor, crowd: Crowd, person: Person) -> None:
    pinned, excluded = _without(crowd, person)
    revise(actor, crowd, pinned=pinned, excluded=[*excluded, person.pk])


def release(actor: Actor, crowd: Crowd, person: Person) -> None:
    """Neither pin nor exclude the person."""
    pinned, excluded = _without(crowd, person)
    revise(actor, crowd, pinned=pinned, excluded=excluded)


SEATING = {"pin": pin, "exclude": exclude, "release": release}


def choose_sense(actor: Actor, crowd: Crowd, phrase: str, sense: str) -> None:
    """`sense` is the key of one that the explanation offers, or "" to take the phrase as the pool uses it."""
    offered = {
        each["text"]: [sense["key"] for sense in each["senses"]] for each in crowd.explanation["phrases"]
    }
    if phrase not in offered or sense not in ("", *offered[phrase]):
        raise MusterError("That is not one of the topic’s senses. The crowd may have changed meanwhile.")
    revise(actor, crowd, senses={**choices_of(crowd).senses, phrase: sense})


def drop_subtopic(actor: Actor, crowd: Crowd, key: str) -> None:
    if all(subtopic["key"] != key for subtopic in crowd.explanation["subtopics"]):
        raise MusterError("That is not one of the crowd’s subtopics. The crowd may have changed meanwhile.")
    revise(actor, crowd, dropped=[*choices_of(crowd).dropped, key])


def delete(actor: Actor, crowd: Crowd) -> None:
    actor.require(Role.EDITOR, crowd.pool.workspace_id)
    actor.audit("deleted the crowd", crowd)
    crowd.delete()


def _without(crowd: Crowd, person: Person) -> tuple[list[int], list[int]]:
    choices = choices_of(crowd)
    pinned, excluded = ([pk for pk in ids if pk != person.pk] for ids in (choices.pinned, choices.excluded))
    return pinned, excluded


def _fill(actor: Actor, crowd: Crowd, choices: CrowdChoices, action: str) -> Crowd:
    pool = crowd.pool
    actor.require(Role.EDITOR, pool.workspace_id)
    pool.refresh_from_db()
    crowd.query = " ".join(storable(crowd.query).split())
    result = search(actor, pool, crowd.query, crowd.size, crowd.method, choices)
    crowd.choices = asdict(choices)
    crowd.explanation = {name: value for name, value in result.items() if name != "members"}
    crowd.explanation |= {"seated": len(result["members"]), "pool_posts": pool.post_count}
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
