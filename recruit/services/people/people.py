"""A pool's people: finding them, and what is held about one."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import orjson
from django.db.models import QuerySet

from muster.errors import MusterError
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.models import Crowd, Import, Person, Pool, Post
from recruit.models.people import LISTED
from recruit.services.people import matches
from recruit.services.people.erasure import erase, opt_out
from recruit.services.pools.steps import person_details
from recruit.signals import person_exported
from recruit.sources.ids import fold_id

__all__ = ["SEARCHED", "erase", "export", "find", "opt_out", "people_of", "posts_of", "visible_to"]

SEARCHED = ("name", "handle", "author_id", "email")


def visible_to(actor: Actor) -> QuerySet[Person]:
    rows = Person.objects.filter(pool__workspace=actor.workspace).exclude(pool__manifest={})
    return rows.select_related("pool__workspace")


def people_of(pool: Pool) -> QuerySet[Person]:
    return pool.people.filter(LISTED)


def posts_of(person: Person) -> QuerySet[Post]:
    return person.posts.filter(origin__state=Import.State.DONE)


def find(pool: Pool, who: str, source: str = "") -> Person:
    """Find one person by author id, or else by handle or e-mail address."""
    people = pool.people.filter(source=source) if source else pool.people.all()
    folded = fold_id(who)
    found = list(people.filter(author_id=who)[:10] or people.filter(folded_id=folded)[:10])
    found = found or list(matches.people_with_aliases(people, {folded}, ("handle", "email")).values())[:10]
    if not found:
        raise MusterError(f"Nobody in {pool} has the author id, handle or e-mail address “{who}”.")
    if len(found) > 1:
        listed = "; ".join(f"{person.author_id} on {person.source}" for person in found)
        raise MusterError(f"“{who}” could be several people: {listed}. Give the author id and its source.")
    return found[0]


def export(actor: Actor, person: Person, also: Collection[int] | None = None) -> Iterator[bytes]:
    """All that the workspace holds about this author, as one JSON document.

    `also` has the ids of the uncertain matches who are them too. Without it, the likeliest are presumed.
    """
    actor.require(Role.EDITOR, person.pool.workspace_id)
    found = matches.matches_of(person)
    also = matches.presumed_matches(person, found) if also is None else also
    records = matches.confirmed_people(person, found, also)
    actor.audit("exported everything about the person", person.pseudonym)
    to_json = partial(orjson.dumps, default=str)

    def document() -> Iterator[bytes]:
        yield b'{"pools": ['
        for number, each in enumerate(records):
            unclosed_object = to_json(_export_fields(each)).removesuffix(b"}")
            yield (b",\n" if number else b"\n") + unclosed_object + b', "posts": ['
            for place, post in enumerate(each.posts.order_by("pk").iterator()):
                fields = {"id": post.source_id, "date": post.posted_at, "text": post.text}
                yield (b",\n" if place else b"\n") + to_json(fields)
            yield b"]}"
        yield b"]}\n"

    return document()


def _export_fields(person: Person) -> dict[str, Any]:
    fields = "source", "author_id", "name", "handle", "url", "email", "opted_out", "pseudonym"
    seats = person.seats.select_related("crowd")
    about = {
        "pool": person.pool.name,
        **{field: getattr(person, field) for field in fields},
        "stated_details": list(person.stated_details.order_by("pk").values(*person_details.FIELDS)),
        "attributes": list(person.attributes.order_by("origin", "name", "value").values("name", "value")),
        "crowds": [{"query": seat.crowd.query, "rank": seat.rank, **seat.evidence} for seat in seats],
        "crowd_choices": [
            {"query": crowd.query, "choice": kind}
            for crowd in person.pool.crowds.defer("explanation").order_by("pk")
            for kind in Crowd.PEOPLE_CHOICES
            if person.pk in crowd.choices.get(kind, ())
        ],
    }
    answers: list[Any] = person_exported.send(Person, person=person)
    for _, sections in answers:
        about |= sections
    return about
