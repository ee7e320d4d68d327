"""Opting out and erasure. Both hold for the same author in every pool of the workspace."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db.models import QuerySet
from django.db.models.functions import Lower

from muster.locking import locked
from muster.workspaces.access import Actor
from muster.workspaces.models import Role, Workspace
from recruit.models import Crowd, Exclusion, Person, Pool, Repeat
from recruit.services import leftovers
from recruit.services.bulk import BATCH, slices
from recruit.services.exclusions import Addresses, Identity, exclude, fold, marks
from recruit.services.schedule import request_upkeep
from recruit.services.settling import update_totals
from recruit.signals import person_erased, person_opted_out


def opt_out(actor: Actor, person: Person) -> None:
    """Remove their posts and keep them out. Who they are stays, so that they can be paid or erased later."""
    actor.require(Role.EDITOR, person.pool.workspace_id)
    with holding_pools(actor.workspace.pk):
        people = list(same_author(person))
        exclude(actor.workspace.pk, _marks_of([person, *people]), Exclusion.Reason.OPTED_OUT)
        _opt_out(actor, [each for each in people if not each.opted_out])
    person.opted_out, person.post_count = True, 0


def erase(actor: Actor, person: Person) -> None:
    """Remove everything about them, and keep them out."""
    actor.require(Role.EDITOR, person.pool.workspace_id)
    with holding_pools(actor.workspace.pk):
        people = list(same_author(person))
        exclude(actor.workspace.pk, _marks_of([person, *people]), Exclusion.Reason.ERASED)
        for each in people:
            person_erased.send(Person, person=each)
            actor.audit("erased the person", each.pseudonym)
        _withdraw(people)
        Person.objects.filter(pk__in=[each.pk for each in people]).delete()
        leftovers.forget(person)


def honour_flags(actor: Actor, pool: Pool, authors: Addresses) -> None:
    """Opt out those whose profiles ask for it. Of somebody new, nothing but the hashes is kept."""
    # Nobody reviews what a file's flags do, so a name in common is not enough to reach another pool.
    flagged = {mark for each in authors.items() for mark in marks(pool, *each, by_name=False)}
    found = list(_marked(pool.workspace_id, authors, flagged))
    # The flag's row may lack an address that the pool has for them.
    if more := _marks_of([each for each in found if each.pool_id == pool.pk], by_name=False) - flagged:
        found = list(_marked(pool.workspace_id, authors, flagged | more))
    people = [each for each in found if not each.opted_out]
    exclude(pool.workspace_id, flagged | _marks_of(people, by_name=False), Exclusion.Reason.OPTED_OUT)
    new = [each for each in people if not each.post_count]
    _opt_out(actor, [each for each in people if each.post_count])
    for each in new:
        person_opted_out.send(Person, person=each)
    _withdraw(new)
    for ids in slices([each.pk for each in new]):
        Person.objects.filter(pk__in=ids).delete()


def same_author(person: Person) -> QuerySet[Person]:
    workspace_id = person.pool.workspace_id
    found = _marked(workspace_id, [(person.source, person.author_id)], _marks_of([person]))
    return _people_of(workspace_id).filter(pk__in=[each.pk for each in found])


def _marks_of(people: Iterable[Person], *, by_name: bool = True) -> set[str]:
    return {
        mark
        for each in people
        for mark in marks(each.pool, (each.source, each.author_id), each.email, by_name=by_name)
    }


def _marked(workspace_id: int, identities: Iterable[Identity], wanted: set[str]) -> Iterator[Person]:
    """Those who have one of these author ids, however it is written, and one of these marks."""
    people, authors = _people_of(workspace_id), {fold(author) for _, author in identities}
    rows = people.values_list("pk", "author_id")
    # SQLite lowers only ASCII letters, so other ids are compared here alone.
    if len(authors) <= BATCH and all(map(str.isascii, authors)):
        written = [sign + author for author in authors for sign in ("", "@")]
        rows = rows.alias(lowered=Lower("author_id")).filter(lowered__in=written)
    namesakes = people.in_bulk([pk for pk, author in rows.iterator() if fold(author) in authors])
    return (each for each in namesakes.values() if _marks_of([each]) & wanted)


def _people_of(workspace_id: int) -> QuerySet[Person]:
    pools = Pool.objects.filter(workspace=workspace_id).values("pk")
    return Person.objects.filter(pool__in=pools).select_related("pool")


@contextmanager
def holding_pools(workspace_id: int) -> Iterator[None]:
    """A transaction during which no import writes to any pool of the workspace."""
    with locked(Workspace, workspace_id):
        pools = Pool.objects.filter(workspace=workspace_id).order_by("pk")
        list(pools.select_for_update(no_key=True).values_list("pk"))
        yield


def _opt_out(actor: Actor, people: list[Person]) -> None:
    for person in people:
        person.opted_out = True
        person.save(update_fields=["opted_out"])
        person_opted_out.send(Person, person=person)
        actor.audit("opted out the person", person.pseudonym)
    _withdraw(people)


def _withdraw(people: list[Person]) -> None:
    """Take their posts and seats away now, and have the index files rewritten without them."""
    for person in people:
        Repeat.objects.filter(post__person=person).delete()
        person.posts.all().delete()
        person.seats.all().delete()
        Person.objects.filter(pk=person.pk).update(post_count=0)
    for pool in Pool.objects.filter(pk__in={person.pool_id for person in people}):
        gone = {person.pk for person in people if person.pool_id == pool.pk}
        pool.departed = sorted({*pool.departed, *gone})
        pool.save(update_fields=["departed"])
        update_totals(pool)
        for crowd in pool.crowds.only("choices", "pool"):
            _unchoose(crowd, gone)
        request_upkeep(pool)


def _unchoose(crowd: Crowd, gone: set[int]) -> None:
    for kind in ("pinned", "excluded"):
        if gone.intersection(crowd.choices.get(kind, ())):
            crowd.choices[kind] = [pk for pk in crowd.choices[kind] if pk not in gone]
            crowd.save(update_fields=["choices"])
