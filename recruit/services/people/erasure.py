"""Opting out and erasure. Both hold for the same person in every pool of the workspace."""

from collections.abc import Collection, Iterable

from muster.errors import MusterError
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.models import Crowd, Exclusion, Import, Person, Pool, Repeat
from recruit.services.bulk import slices
from recruit.services.locks import lock_all_pools
from recruit.services.people import redaction
from recruit.services.people.exclusions import exclude, excluded_among, exclusion_record
from recruit.services.people.matches import (
    MatchReason,
    PersonMatch,
    certain_matches_by_id,
    confirmed_people,
    matches_of,
    presumed_matches,
)
from recruit.services.people.recognition import Author, Identity, sentences_of
from recruit.services.pools import temporary_data
from recruit.services.pools.schedule import request_upkeep
from recruit.services.pools.steps.publishing import update_totals
from recruit.signals import person_erased, person_opted_out

# Actions in the audit trail.
ERASED, OPTED_OUT = "erased the person", "opted out the person"


def opt_out(actor: Actor, person: Person, also: Collection[int] | None = None) -> list[Person]:
    """Remove their posts and keep them out. Who they are stays, so that they can be paid or erased later.

    `also` has the ids of the uncertain matches who are them too, and is required if there are any such
    matches. The result has every row that was covered.
    """
    actor.require(Role.EDITOR, person.pool.workspace_id)
    with lock_all_pools(actor.workspace.pk):
        people = _exclude_confirmed(person, matches_of(person), also, Exclusion.Reason.OPTED_OUT)
        opt_out_rows(actor, people)
    return people


def opt_out_by_worker(actor: Actor, person: Person) -> None:
    """Opt a worker out. They may not see other people's rows, so their matches are presumed."""
    with lock_all_pools(actor.workspace.pk):
        matches = matches_of(person)
        also, reason = presumed_matches(person, matches), Exclusion.Reason.OPTED_OUT
        opt_out_rows(actor, _exclude_confirmed(person, matches, also, reason, unsubscribed=True))


def erase(actor: Actor, person: Person, also: Collection[int] | None = None) -> list[Person]:
    """Remove everything about them, and keep them out. `also` and the result are as for `opt_out`."""
    actor.require(Role.EDITOR, person.pool.workspace_id)
    with lock_all_pools(actor.workspace.pk):
        people = _exclude_confirmed(person, matches_of(person), also, Exclusion.Reason.ERASED)
        erase_rows(actor, people)
    return people


def _exclude_confirmed(
    person: Person,
    matches: list[PersonMatch],
    also: Collection[int] | None,
    reason: str,
    *,
    unsubscribed: bool = False,
) -> list[Person]:
    """Record exclusions for the person and their confirmed matches, and return all those rows."""
    if also is None and (uncertain := [match.person for match in matches if not match.certain]):
        listed = "; ".join(f"{each} in {each.pool} (id {each.pk})" for each in uncertain)
        raise MusterError(f"First say which of these are the same person, if any: {listed}.", field="also")
    people = confirmed_people(person, matches, also or ())
    theirs = {alias for each in people for alias in Author.of(each).aliases}
    # An alias or a sentence that somebody else has too would shut them out of later imports.
    others = [match for match in matches if match.person not in people]
    shared = {alias for match in others for alias in Author.of(match.person).aliases}
    alike = [match.person for match in others if match.evidence == MatchReason.FEW_POSTS]
    workspace_id, common_sentences = person.pool.workspace_id, set().union(*map(sentences_of, alike))
    record = exclusion_record(
        workspace_id, people, reason, theirs - shared, common_sentences, unsubscribed=unsubscribed
    )
    exclude(workspace_id, record)
    return people


def apply_opt_out_flags(actor: Actor, pool: Pool, authors: Iterable[Author]) -> None:
    """Opt out those whose profiles ask for it. Of somebody new, nothing but the hashes is kept."""
    flagged = [
        Person(pool=pool, source=source, author_id=author_id, name=name, handle=handle, email=email)
        for source, author_id, name, handle, email, *_ in authors
    ]
    if not flagged:
        return
    # Nobody reviews what a file's flags do, so only certain matches count. The second search is by the
    # addresses and posts that the flags' own rows lack.
    stored = certain_matches_by_id(pool.workspace_id, flagged)
    people = [each for each in certain_matches_by_id(pool.workspace_id, stored) if not each.opted_out]
    record = exclusion_record(pool.workspace_id, [*flagged, *people], Exclusion.Reason.OPTED_OUT)
    exclude(pool.workspace_id, record)
    _delete_unlisted([each for each in people if not each.post_count])
    opt_out_rows(actor, [each for each in people if each.post_count])


def remove_unlisted(pool: Pool, identities: Iterable[Identity]) -> None:
    """Remove what an import stored of excluded people before it recognised them. Lock the pools first."""
    excluded, unlisted = set(identities), pool.people.filter(post_count=0, opted_out=False)
    began = pool.imports.filter(state=Import.State.WORKING).values("created_at").order_by("pk")[:1]
    if pool.workspace.audit_events.filter(action__in=[ERASED, OPTED_OUT], at__gte=began).exists():
        # Somebody left during the import, perhaps between its asking about them and storing their posts.
        excluded |= excluded_among(pool, map(Author.of, unlisted.iterator()))
    for author_ids in slices(list({author_id for _, author_id in excluded})):
        namesakes = unlisted.filter(author_id__in=author_ids)
        _delete_unlisted([each for each in namesakes if (each.source, each.author_id) in excluded])


def _delete_unlisted(people: list[Person]) -> None:
    for each in people:
        person_opted_out.send(Person, person=each)
    _remove_posts_and_seats(people)
    for ids in slices([each.pk for each in people]):
        Person.objects.filter(pk__in=ids).delete()


def erase_rows(actor: Actor, people: list[Person]) -> None:
    """Erase just these rows, which are already excluded. Lock the pools first."""
    for person in people:
        person_erased.send(Person, person=person)
        actor.audit(ERASED, person.pseudonym)
        temporary_data.discard_for_erasure(person)
        redaction.redact(person)
    _remove_posts_and_seats(people)
    Person.objects.filter(pk__in=[person.pk for person in people]).delete()


def opt_out_rows(actor: Actor, people: list[Person]) -> None:
    """Opt out just these rows, which are already excluded. Lock the pools first."""
    people = [person for person in people if not person.opted_out]
    for person in people:
        person.opted_out, person.post_count = True, 0
        person.save(update_fields=["opted_out"])
        person_opted_out.send(Person, person=person)
        actor.audit(OPTED_OUT, person.pseudonym)
    _remove_posts_and_seats(people)


def _remove_posts_and_seats(people: list[Person]) -> None:
    """Take their posts, seats and attributes away now, and have the index files rewritten without them."""
    for person in people:
        Repeat.objects.filter(post__person=person).delete()
        person.posts.all().delete()
        person.seats.all().delete()
        person.attributes.all().delete()
        Person.objects.filter(pk=person.pk).update(post_count=0)
    for pool in Pool.objects.filter(pk__in={person.pool_id for person in people}):
        gone = {person.pk for person in people if person.pool_id == pool.pk}
        pool.departed = sorted({*pool.departed, *gone})
        pool.save(update_fields=["departed"])
        update_totals(pool)
        for crowd in pool.crowds.only("choices", "pool"):
            _remove_from_choices(crowd, gone)
        request_upkeep(pool)


def _remove_from_choices(crowd: Crowd, gone: set[int]) -> None:
    for kind in Crowd.PEOPLE_CHOICES:
        if gone.intersection(crowd.choices.get(kind, ())):
            crowd.choices[kind] = [pk for pk in crowd.choices[kind] if pk not in gone]
            crowd.save(update_fields=["choices"])
