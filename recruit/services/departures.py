"""Opting out and erasure. Both hold for the same author in every pool of the workspace."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db.models import QuerySet

from muster.locking import locked
from muster.workspaces.access import Actor
from muster.workspaces.models import Role, Workspace
from recruit.models import Crowd, Exclusion, Person, Pool, Repeat
from recruit.services import leftovers
from recruit.services.bulk import BATCH
from recruit.services.exclusions import Identity, exclude
from recruit.services.schedule import request_upkeep
from recruit.services.settling import update_totals
from recruit.signals import person_erased, person_opted_out


def opt_out(actor: Actor, person: Person) -> None:
    """Remove their posts and keep them out. Who they are stays, so that they can be paid or erased later."""
    actor.require(Role.EDITOR, person.pool.workspace_id)
    with holding_pools(actor.workspace.pk):
        exclude(actor.workspace.pk, [(person.source, person.author_id)], Exclusion.Reason.OPTED_OUT)
        _opt_out(actor, list(same_author(person).filter(opted_out=False)))
    person.opted_out, person.post_count = True, 0


def erase(actor: Actor, person: Person) -> None:
    """Remove everything about them, and keep them out."""
    actor.require(Role.EDITOR, person.pool.workspace_id)
    with holding_pools(actor.workspace.pk):
        exclude(actor.workspace.pk, [(person.source, person.author_id)], Exclusion.Reason.ERASED)
        people = list(same_author(person))
        for each in people:
            person_erased.send(Person, person=each)
            actor.audit("erased the person", each.pseudonym)
        _withdraw(people)
        same_author(person).delete()
        leftovers.forget(person)


def honour_flags(actor: Actor, identities: Collection[Identity]) -> None:
    """Opt out those whose profiles ask for it. Of somebody new, nothing but the hash is kept."""
    exclude(actor.workspace.pk, identities, Exclusion.Reason.OPTED_OUT)
    authors = sorted({author for _, author in identities})
    for start in range(0, len(authors), BATCH):
        rows = _people_of(actor.workspace.pk).filter(author_id__in=authors[start : start + BATCH])
        people = [
            each for each in rows.filter(opted_out=False) if (each.source, each.author_id) in identities
        ]
        new = [each for each in people if not each.post_count]
        _opt_out(actor, [each for each in people if each.post_count])
        for each in new:
            person_opted_out.send(Person, person=each)
        _withdraw(new)
        Person.objects.filter(pk__in=[each.pk for each in new]).delete()


def same_author(person: Person) -> QuerySet[Person]:
    return _people_of(person.pool.workspace_id).filter(source=person.source, author_id=person.author_id)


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
