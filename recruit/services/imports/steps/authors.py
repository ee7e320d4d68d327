"""The people behind an import's posts.

New people have no counted posts, so they cannot be seen yet. What an import says of somebody who is already
in the pool takes effect once it is done.
"""

from collections.abc import Iterator, Mapping, Sequence
from unicodedata import normalize

from muster.jobs.execution import Run
from recruit.models import Import, Person, PersonAttribute, Pool
from recruit.models.people import in_pool_unindexed, new_pseudonym
from recruit.services import bulk, locks
from recruit.services.imports.steps.batches import Batch
from recruit.services.imports.steps.collisions import CollisionCheck
from recruit.services.imports.steps.identities import (
    FormerIdentities,
    StoredPerson,
    comparable,
    find_people,
    last_person_id,
)
from recruit.services.people.exclusions import excluded_among
from recruit.services.people.recognition import Author, Identity
from recruit.services.pools.steps import person_details
from recruit.services.pools.steps.person_details import FIELDS
from recruit.sources.ids import fold_id
from recruit.sources.records import MAX_NAME_CHARACTERS

COLUMNS = ("pool_id", "source", "author_id", "folded_id", "pseudonym", "opted_out", "post_count")
NO_DETAILS = ("",) * len(FIELDS)

# A row's identity, and the ways in which the import spells it.
Spellings = dict[Identity, list[Identity]]


class AuthorWriter:
    """Finds or creates the person behind each author of an import, and leaves out the excluded."""

    def __init__(self, run: Run, pool: Pool, origin: Import) -> None:
        self.opted_out: dict[Identity, Author] = {}
        self.excluded: set[Identity] = set()
        self.former = FormerIdentities(pool)
        # These two are set for each table.
        self.exact_ids = False
        self.collisions: CollisionCheck | None = None
        self._run, self._pool, self._origin = run, pool, origin

    def store(self, batch: Batch) -> dict[Identity, int]:
        """Create the new people, and return each author's person id. Excluded authors have none."""
        for identity, profile in batch.opted_out.items():
            self.opted_out[identity] = Author(*identity, profile.name, profile.handle, profile.email)
        identities = dict.fromkeys([*batch.posts, *batch.profiles])
        for each in self.opted_out:
            # A flagged person with an address is stored until publication, which excludes the address too.
            if each not in batch.profiles or not batch.profiles[each].email:
                identities.pop(each, None)
        # The sort is stable, so of several spellings the file's first comes first.
        wanted = sorted(identities, key=lambda each: fold_id(each[1]))
        ids: dict[Identity, int] = {}
        for part in bulk.slices(wanted):
            ids |= self._store_slice(part, batch)
        return ids

    def _store_slice(self, identities: Sequence[Identity], batch: Batch) -> dict[Identity, int]:
        """Do the work of `store` for as many authors as one transaction takes."""
        found = find_people(self._pool, identities, self.exact_ids)
        if self.collisions:
            self.collisions.check(found, batch)
        found |= self.former.find([each for each in identities if each not in found], batch)
        spellings = self._group_spellings(identities, found)
        stated = _stated_details(spellings, batch)
        stored = {person.identity: person for person in found.values()}
        with locks.pool_transaction(self._run, self._pool.pk) as pool:
            authors = _authors_to_check(spellings, stored, stated, batch)
            self.excluded |= excluded_among(pool, authors)
            new = [each for each in spellings if each not in stored and each not in self.excluded]
            # Somebody may have left since they were looked up.
            departed_ids = set(pool.departed)
            ids = {
                each: person.id
                for each, person in stored.items()
                if not (person.opted_out or person.id in departed_ids or each in self.excluded)
            }
            ids |= self._insert(new, stated)
            self._record_details(stated, ids, stored)
            if batch.attributes:
                self._record_attributes(spellings, ids, batch)
        return {spelling: pk for each, pk in ids.items() for spelling in spellings[each]}

    def _group_spellings(
        self, identities: Sequence[Identity], found: Mapping[Identity, StoredPerson]
    ) -> Spellings:
        """Group the identities under that of their stored person, or else under their first spelling."""
        spellings: Spellings = {}
        first_spellings: dict[Identity, Identity] = {}
        for each in identities:
            if each in found:
                row = found[each].identity
            else:
                normal = each[0], normalize("NFC", each[1])[:MAX_NAME_CHARACTERS]
                row = first_spellings.setdefault(comparable(each, self.exact_ids), normal)
            spellings.setdefault(row, []).append(each)
        return spellings

    def _insert(
        self, new: Sequence[Identity], stated: Mapping[Identity, tuple[str, ...]]
    ) -> dict[Identity, int]:
        rows = [
            (self._pool.pk, *each, fold_id(each[1]), new_pseudonym(), False, 0, *stated.get(each, NO_DETAILS))
            for each in new
        ]
        before = last_person_id()
        bulk.insert_likely_new(Person, COLUMNS + FIELDS, rows)
        # The pool is locked, so nobody else can have added people to it.
        added = Person.objects.filter(in_pool_unindexed(self._pool), pk__range=(before + 1, last_person_id()))
        return {(site, author): pk for site, author, pk in added.values_list("source", "author_id", "pk")}

    def _record_details(
        self,
        stated: Mapping[Identity, tuple[str, ...]],
        ids: Mapping[Identity, int],
        stored: Mapping[Identity, StoredPerson],
    ) -> None:
        """Record the stated details. Those of people who are not yet listed take effect at once."""
        unlisted = {each: person.details for each, person in stored.items() if not person.post_count}

        def adds_something(author: Identity, details: tuple[str, ...]) -> bool:
            known = unlisted.get(author)
            return any(details) and (known is None or _merged(known, details) != known)

        changed = [each for each, details in stated.items() if each in ids and adds_something(each, details)]
        person_details.record(self._origin.pk, [(ids[each], stated[each]) for each in changed])
        person_details.refresh([ids[each] for each in changed if each in unlisted])

    def _record_attributes(self, spellings: Spellings, ids: Mapping[Identity, int], batch: Batch) -> None:
        rows = [
            (pk, self._origin.pk, name, value)
            for each, pk in ids.items()
            for spelling in spellings[each]
            for name, value in batch.attributes.get(spelling, ())
        ]
        bulk.insert(PersonAttribute, ("person_id", "origin_id", "name", "value"), rows)


def _authors_to_check(
    spellings: Spellings,
    stored: Mapping[Identity, StoredPerson],
    stated: Mapping[Identity, tuple[str, ...]],
    batch: Batch,
) -> Iterator[Author]:
    """Yield each author with the names and posts by which an exclusion could recognise them."""
    for each, variants in spellings.items():
        person = stored.get(each)
        known = person.details if person else NO_DETAILS
        name, handle, _, email = _merged(known, stated.get(each, NO_DETAILS))
        texts = [post.text for spelling in variants for post in batch.rows_of(spelling)]
        other_name = batch.profiles[variants[0]].other_name if variants[0] in batch.profiles else ""
        yield Author(*each, name, handle, email, texts, bool(person and person.post_count), other_name)


def _stated_details(spellings: Spellings, batch: Batch) -> dict[Identity, tuple[str, ...]]:
    """Return each row's details. Where its spellings disagree, the one that was described last wins."""
    stated: dict[Identity, tuple[str, ...]] = {}
    for row, variants in spellings.items() if batch.profiles else ():
        for profile in batch.profiles_of(variants):
            stated[row] = _merged(stated.get(row, NO_DETAILS), profile.details)
    return stated


def _merged(older: tuple[str, ...], newer: tuple[str, ...]) -> tuple[str, ...]:
    if older is NO_DETAILS:
        return newer
    if newer is NO_DETAILS:
        return older
    return tuple(new or old for old, new in zip(older, newer, strict=True))
