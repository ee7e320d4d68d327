"""Finding the person in a pool whom an import's author is."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from django.db.models import F, Max, Q

from recruit import sources
from recruit.models import Person, Pool
from recruit.services import bulk
from recruit.services.imports.steps.batches import Batch
from recruit.services.imports.steps.stored_copies import count_shared, load_posts
from recruit.services.people.recognition import Identity, has_separate_ids, is_siteless_table
from recruit.sources.ids import fold_id


class StoredPerson(NamedTuple):
    id: int
    source: str
    author_id: str
    opted_out: bool
    post_count: int
    name: str
    handle: str
    url: str
    email: str

    @property
    def identity(self) -> Identity:
        return self.source, self.author_id

    @property
    def details(self) -> tuple[str, ...]:
        return self.name, self.handle, self.url, self.email


def last_person_id() -> int:
    last: int = Person.objects.aggregate(last=Max("pk", default=0))["last"]
    return last


def people_by_folded_id(pool: Pool, folded_ids: Collection[str]) -> dict[str, list[StoredPerson]]:
    # CASE hides the pool from PostgreSQL's planner. It would take a new pool to be tiny, and compare all
    # of its people with every id.
    sql = f"""
        SELECT folded_id, {", ".join(StoredPerson._fields)} FROM {{given}} CROSS JOIN {Person._meta.db_table}
        WHERE folded_id = column1 AND CASE WHEN pool_id = {pool.pk:d} THEN true ELSE false END"""
    found: dict[str, list[StoredPerson]] = {}
    for row in sorted(bulk.select(sql, Person, ["folded_id"], [(each,) for each in folded_ids])):
        found.setdefault(row[0], []).append(StoredPerson._make(row[1:]))
    return found


def comparable(identity: Identity, exact_ids: bool) -> Identity:
    """Return a key that all spellings of an author share. Case counts only in an exact id without @."""
    source, author = identity
    return source, normalize("NFC", author) if exact_ids and "@" not in author else fold_id(author)


def find_people(pool: Pool, identities: Sequence[Identity], exact_ids: bool) -> dict[Identity, StoredPerson]:
    """Return the stored person for each identity that has one, preferring the exact spelling."""
    folded_ids = [fold_id(author) for _, author in identities]
    stored, found = people_by_folded_id(pool, dict.fromkeys(folded_ids)), {}
    for identity, folded_id in zip(identities, folded_ids, strict=True):
        for person in stored.get(folded_id, ()):
            if person.identity == identity:
                found[identity] = person
            elif comparable(person.identity, exact_ids) == comparable(identity, exact_ids):
                found.setdefault(identity, person)
    return found


class FormerIdentities:
    """Finds authors whom an earlier table stored under another id or no site, by their posts or contact.

    The first to be recognised keeps the row, under their new identity. If that row stood for several
    people, the others get rows of their own, and their posts move there. A row keeps its identity when
    the newcomer's says less: it has no site, or is only the row's handle, address or name.
    """

    def __init__(self, pool: Pool) -> None:
        self.rows: dict[Identity, StoredPerson] = {}
        self.authors_are_names = False  # Whether the current table gives handles or the like in place of ids.
        self._keepers: dict[int, Identity] = {}  # By a person's id, the newcomer who keeps their row.
        self._renamed: dict[int, Identity] = {}
        self._pool = pool

    def find(self, newcomers: Sequence[Identity], batch: Batch) -> dict[Identity, StoredPerson]:
        """Recognise these new authors, and return the stored person for each who keeps that row."""
        if self._pool.person_count:
            unknown = [each for each in newcomers if not (each in self.rows or has_separate_ids(each[0]))]
            self._recognise(unknown, batch)
        known = (each for each in newcomers if each in self.rows)
        return {each: self.rows[each] for each in known if self._keepers[self.rows[each].id] == each}

    def publish(self) -> list[int]:
        """Give the rows their new identities, and return their ids."""
        sql = f"""
            UPDATE {Person._meta.db_table} SET source = column2, author_id = column3, folded_id = column4
            FROM {{given}} WHERE id = column1"""
        rows = [(pk, source, author, fold_id(author)) for pk, (source, author) in self._renamed.items()]
        bulk.execute(sql, Person, ("id", "source", "author_id", "folded_id"), rows)
        return list(self._renamed)

    def _recognise(self, newcomers: list[Identity], batch: Batch) -> None:
        """Match each newcomer to the first stored namesake who has their posts or their contact."""
        described = {each: batch.profiles.get(each) or sources.AuthorDetails(*each) for each in newcomers}
        by_name = self._people_by_name(newcomers) if self.authors_are_names else {}
        candidates = [*self._namesakes(described), *by_name.items()]
        stored = load_posts({person.id for _, person in candidates})
        for identity, person in candidates:
            theirs = batch.rows_of(identity)
            # A stranger of the same name may quote one post, but not most of them.
            has_posts = 2 * count_shared(stored[person.id], theirs) >= min(len(theirs), person.post_count) > 0
            if identity not in self.rows and (has_posts or _has_their_contact(described[identity], person)):
                self.rows[identity] = person
                keeper = self._keepers.setdefault(person.id, identity)
                id_is_only_a_name = by_name.get(identity) == person
                if is_siteless_table(person.source) and not id_is_only_a_name and keeper == identity:
                    self._renamed[person.id] = identity

    def _namesakes(
        self, profiles: Mapping[Identity, sources.AuthorDetails]
    ) -> Iterator[tuple[Identity, StoredPerson]]:
        """Pair each author with the listed people whose id is one of their aliases, if a site is missing."""
        aliases = {identity: _aliases(profile) for identity, profile in profiles.items()}
        people = people_by_folded_id(self._pool, set().union(*aliases.values()))
        for identity, names in aliases.items():
            for person in (person for name in sorted(names) for person in people.get(name, ())):
                # The person's own file may be imported again, this time without naming its site.
                lost_site = is_siteless_table(identity[0]) and identity[1] == person.author_id
                if person.post_count and (lost_site or is_siteless_table(person.source)):
                    yield identity, person

    def _people_by_name(self, newcomers: list[Identity]) -> dict[Identity, StoredPerson]:
        """For each newcomer whose id is the handle, address or name of just one person, that person."""
        owners = {each: pk for each in newcomers if (pk := self._owner_of_name.get(fold_id(each[1])))}
        rows = Person.objects.filter(pk__in=owners.values()).values_list(*StoredPerson._fields)
        people = {row[0]: StoredPerson._make(row) for row in rows}
        return {each: people[pk] for each, pk in owners.items() if pk in people}

    @cached_property
    def _owner_of_name(self) -> dict[str, int | None]:
        """Map each handle, address and name to its person's id, or to None if several have it.

        No index covers these, so they are read once for the whole import.
        """
        fields = ("handle", "email", "name")
        uninformative = [Q(**{field: ""}) | Q(**{field: F("author_id")}) for field in fields]
        people = self._pool.people.filter(post_count__gt=0).exclude(*uninformative)
        owners: dict[str, int | None] = {}
        for pk, folded_id, *names in people.values_list("pk", "folded_id", *fields).iterator(bulk.BATCH):
            for name in {fold_id(text) for text in names if text} - {folded_id}:
                owners[name] = None if name in owners else pk
        return owners


def _has_their_contact(profile: sources.AuthorDetails, person: StoredPerson) -> bool:
    """Whether they have the same address or handle on the same site, whatever their ids are."""
    pairs = (profile.email, person.email), (profile.handle, person.handle)
    return profile.source == person.source and any(new and fold_id(new) == fold_id(old) for new, old in pairs)


def _aliases(profile: sources.AuthorDetails) -> set[str]:
    names = profile.author, profile.name, profile.handle, profile.email, profile.other_name, profile.byline
    return {fold_id(name) for name in names if name}
