"""The people behind an import's posts.

New people have no counted posts, so they cannot be seen yet. What would change somebody already in the pool
waits in memory for publication.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any

from muster.jobs.execution import Run
from recruit import sources
from recruit.models import Person, Pool
from recruit.models.people import new_pseudonym
from recruit.services import bulk
from recruit.services.exclusions import Author, Identity, excluded_among
from recruit.sources.ids import fold_id

DETAILS = ("name", "handle", "url", "email")
COLUMNS = ("pool_id", "source", "author_id", "folded_id", "pseudonym", "opted_out", "post_count", *DETAILS)
EMAIL = DETAILS.index("email")
UNKNOWN = ("",) * len(DETAILS)

Details = tuple[str, ...]
Texts = Callable[[], Mapping[Identity, list[str]]]  # Grouped only if somebody has left the workspace.


class Authors:
    def __init__(self, run: Run, pool: Pool) -> None:
        self.opted_out: dict[Identity, Author] = {}
        self.excluded: set[Identity] = set()
        self.profiles: dict[Identity, Details] = {}  # Those read since the last `store`.
        self._new_details: dict[int, Details] = {}
        self._run, self._pool = run, pool

    def note(self, profile: sources.Profile) -> None:
        identity = profile[:2]
        if profile.opted_out:
            self.opted_out[identity] = Author(*identity, profile.name, profile.handle, profile.email)
        else:
            details = profile.name, profile.handle, profile.link, profile.email
            self.profiles[identity] = _merged(self.profiles.get(identity, UNKNOWN), details)

    def store(self, posts: Sequence[sources.Post]) -> dict[Identity, int | None]:
        """Add those who are new, and give everybody's id. Those who must stay out have none."""
        # A flagged person with an address is stored until publication, which then excludes the address too.
        left_out = {each for each in self.opted_out if not self.profiles.get(each, UNKNOWN)[EMAIL]}
        identities = {post[:2] for post in posts} | self.profiles.keys()
        wanted = sorted(identities - left_out - self.excluded, key=lambda each: each[1])
        texts = cache(partial(_texts_by_author, posts))
        ids: dict[Identity, int | None] = {}
        for part in bulk.slices(wanted):
            ids |= self._store_batch(part, texts)
        self.profiles.clear()
        return ids

    def publish(self) -> None:
        _save_details(self._new_details)

    def _store_batch(self, identities: Sequence[Identity], texts: Texts) -> dict[Identity, int | None]:
        ids = self._find(identities)
        new = {each: self.profiles.get(each, UNKNOWN) for each in identities if each not in ids}
        changes = self._changes([each for each in identities if each in self.profiles and ids.get(each)])
        rows = {
            each: (self._pool.pk, *each, fold_id(each[1]), new_pseudonym(), False, 0, *new[each])
            for each in new
        }
        with bulk.writing(self._run, self._pool.pk):
            barred = excluded_among(self._pool, self._described(identities, texts))
            bulk.insert(Person, COLUMNS, [row for each, row in rows.items() if each not in barred])
            _save_details(changes)
        self.excluded |= barred
        return ids | self._find(list(new)) | dict.fromkeys(barred)

    def _described(self, identities: Sequence[Identity], texts: Texts) -> Iterator[Author]:
        rows = self._select(f"source, author_id, post_count, {', '.join(DETAILS)}", identities)
        stored = {row[:2]: row[2:] for row in rows}
        for each in identities:
            post_count, *details = stored.get(each, (0, *UNKNOWN))
            name, handle, _, email = _merged(tuple(details), self.profiles.get(each, UNKNOWN))
            yield Author(*each, name, handle, email, texts().get(each, ()), is_listed=post_count > 0)

    def _find(self, identities: Sequence[Identity]) -> dict[Identity, int | None]:
        rows = self._select("source, author_id, id, opted_out", identities)
        return {(source, author): None if opted_out else pk for source, author, pk, opted_out in rows}

    def _changes(self, identities: Sequence[Identity]) -> dict[int, Details]:
        """The new details of those who cannot be seen yet. The others' are put by."""
        unseen: dict[int, Details] = {}
        for row in self._select(f"source, author_id, id, post_count, {', '.join(DETAILS)}", identities):
            identity, pk, post_count, stored = row[:2], row[2], row[3], row[4:]
            older = self._new_details.get(pk, stored)
            if (details := _merged(older, self.profiles[identity])) != older:
                (self._new_details if post_count else unseen)[pk] = details
        return unseen

    def _select(self, columns: str, identities: Sequence[Identity]) -> list[Any]:
        # As a constant, the pool would look empty to PostgreSQL's planner, which would then scan it per row.
        rows = [(self._pool.pk, *identity) for identity in identities]
        sql = f"""
            SELECT {columns} FROM {{given}} CROSS JOIN {Person._meta.db_table}
            WHERE pool_id = column1 AND source = column2 AND author_id = column3"""
        return bulk.select(sql, Person, COLUMNS[:3], rows)


def _texts_by_author(posts: Sequence[sources.Post]) -> dict[Identity, list[str]]:
    texts: dict[Identity, list[str]] = {}
    for post in posts:
        texts.setdefault(post[:2], []).append(post.text)
    return texts


def _merged(older: Details, newer: Details) -> Details:
    return newer if older is UNKNOWN else tuple(new or old for old, new in zip(older, newer, strict=True))


def _save_details(details: dict[int, Details]) -> None:
    changes = ", ".join(f"{name} = column{number}" for number, name in enumerate(DETAILS, 2))
    sql = f"UPDATE {Person._meta.db_table} SET {changes} FROM {{given}} WHERE id = column1 AND NOT opted_out"
    bulk.execute(sql, Person, ("id", *DETAILS), [(pk, *fields) for pk, fields in details.items()])
