"""An import's records into the database, a short transaction at a time.

Nothing written here can be seen yet: the posts belong to an import that is not done, and new people have
no counted posts. What would change somebody already in the pool waits in memory for publication.
"""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import Any

from django.db.models import Max, Min

from muster.jobs.execution import Run
from recruit import index, sources
from recruit.models import Import, Person, Pool, Post, Repeat
from recruit.models.people import new_pseudonym
from recruit.services import bulk, skips
from recruit.services.exclusions import Identity, excluded_among
from recruit.services.segments import SEGMENT_CHARACTERS

BATCH_CHARACTERS = 2_000_000
# The years 1000 to 9000. Nearer the calendar's ends, a change of time zone overflows.
EARLIEST, LATEST = -30_610_224_000, 221_845_392_000

DETAILS = ("name", "handle", "url", "email")
PERSON_COLUMNS = ("pool_id", "source", "author_id", "pseudonym", "opted_out", "post_count", *DETAILS)
POST_COLUMNS = ("person_id", "digest", "origin_id", "source_id", "text", "timestamp")
EMAIL = DETAILS.index("email")
UNKNOWN = ("",) * len(DETAILS)

Details = tuple[str, ...]


class Store:
    def __init__(self, run: Run, pool: Pool, origin: Import) -> None:
        self.added = 0
        self.report = skips.SkipReport()
        self.opted_out: dict[Identity, str] = {}  # With their e-mail addresses.
        self.new_details: dict[int, Details] = {}
        self._run, self._pool, self._origin = run, pool, origin
        self._posts: list[sources.Post] = []
        self._profiles: dict[Identity, Details] = {}

    def take(self, records: Iterable[sources.Record]) -> Iterator[tuple[int, int]]:
        """Store the records, yielding the first and last id of each segment's worth of new posts."""
        last = posts = characters = 0
        for batch_characters in self._gather(records):
            offered = len(self._posts)
            added = self._write()
            posts += added
            characters += batch_characters * added // max(offered, 1)
            if posts + bulk.BATCH > index.SEGMENT_POSTS or characters + BATCH_CHARACTERS > SEGMENT_CHARACTERS:
                yield (ids := self._ids_after(last))
                last, posts, characters = ids[1], 0, 0
        if posts:
            yield self._ids_after(last)

    def _gather(self, records: Iterable[sources.Record]) -> Iterator[int]:
        """Fill the batch, and yield its size in characters whenever it should be written."""
        posts, profiles, characters = self._posts, self._profiles, 0
        for record in records:
            if isinstance(record, sources.Post):
                posts.append(record)
                characters += len(record.text)
            elif isinstance(record, sources.Skipped):
                self.report.add(record.reason, 1, record.file, record.line, record.detail)
            elif record.opted_out:
                self.opted_out[record[:2]] = record.email
            else:
                details = record.name, record.handle, record.link, record.email
                profiles[record[:2]] = merged(profiles.get(record[:2], UNKNOWN), details)
            if len(posts) >= bulk.BATCH or characters >= BATCH_CHARACTERS or len(profiles) >= bulk.BATCH:
                yield characters
                characters = 0
        yield characters

    def _write(self) -> int:
        authors = [post[:2] for post in self._posts]
        wanted = [each for each in dict.fromkeys(authors) | self._profiles if each not in self.opted_out]
        origin = self._origin.pk
        posts = [_row(post, origin) for post in self._posts]
        # People are looked up afresh under the lock, so that an erasure during the import holds.
        with bulk.writing(self._run, self._pool.pk):
            people = map(self._people(wanted).get, authors)
            rows = [(person, *post) for person, post in zip(people, posts, strict=True) if person]
            added = bulk.insert(Post, POST_COLUMNS, rows)
            if added < len(rows):
                self._note_repeats([(person, digest, origin) for person, digest, *_ in rows])
        self.added += added
        self.report.add(skips.REPEATED, len(rows) - added)
        self.report.add(skips.EXCLUDED, len(posts) - len(rows))
        self._posts.clear()
        self._profiles.clear()
        return added

    def _people(self, identities: list[Identity]) -> dict[Identity, int | None]:
        """Their ids, or None for those who must stay out. People who are new are added."""
        ids = self._find(identities)
        self._update_details([identity for identity in self._profiles if ids.get(identity)])
        new = [identity for identity in identities if identity not in ids]
        barred = excluded_among(self._pool, {each: self._profiles.get(each, UNKNOWN)[EMAIL] for each in new})
        rows = [
            (self._pool.pk, *identity, new_pseudonym(), False, 0, *self._profiles.get(identity, UNKNOWN))
            for identity in new
            if identity not in barred
        ]
        bulk.insert(Person, PERSON_COLUMNS, rows)
        return ids | self._find(new)

    def _find(self, identities: list[Identity]) -> dict[Identity, int | None]:
        rows = self._select("source, author_id, id, opted_out", identities)
        return {(source, author): None if opted_out else pk for source, author, pk, opted_out in rows}

    def _update_details(self, identities: list[Identity]) -> None:
        unseen: dict[int, Details] = {}
        for row in self._select(f"source, author_id, id, post_count, {', '.join(DETAILS)}", identities):
            identity, pk, post_count, stored = row[:2], row[2], row[3], row[4:]
            older = self.new_details.get(pk, stored)
            if (details := merged(older, self._profiles[identity])) != older:
                (self.new_details if post_count else unseen)[pk] = details
        save_details(unseen)

    def _select(self, columns: str, identities: list[Identity]) -> list[Any]:
        # As a constant, the pool would look empty to PostgreSQL's planner, which would then scan it per row.
        rows = [(self._pool.pk, *identity) for identity in identities]
        sql = f"""
            SELECT {columns} FROM {{given}} CROSS JOIN {Person._meta.db_table}
            WHERE pool_id = column1 AND source = column2 AND author_id = column3"""
        return bulk.select(sql, Person, PERSON_COLUMNS[:3], rows)

    def _note_repeats(self, keys: list[tuple[int, int, int]]) -> None:
        sql = f"""
            INSERT INTO {Repeat._meta.db_table} (post_id, origin_id)
            SELECT id, column3 FROM {{given}} CROSS JOIN {Post._meta.db_table}
            WHERE person_id = column1 AND digest = column2 AND origin_id <> column3
            ON CONFLICT DO NOTHING"""
        bulk.execute(sql, Post, POST_COLUMNS[:3], keys)

    def _ids_after(self, last: int) -> tuple[int, int]:
        ids = self._origin.posts.filter(pk__gt=last).aggregate(first=Min("pk"), last=Max("pk"))
        return ids["first"] or last, ids["last"] or last


def _row(post: sources.Post, origin: int) -> tuple[int, int, str, str, int | None]:
    """The POST_COLUMNS after the first."""
    _, _, key, text, created_at = post
    timestamp = int(created_at.timestamp()) if created_at else None
    if timestamp and not EARLIEST < timestamp < LATEST:
        timestamp = None
    # The digest covers the text too: files often reuse an id, and that must not cost a post.
    digest = blake2b(f"{key or timestamp}\0{text}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True), origin, key or "", text, timestamp


def merged(older: Details, newer: Details) -> Details:
    return newer if older is UNKNOWN else tuple(new or old for old, new in zip(older, newer, strict=True))


def save_details(details: dict[int, Details]) -> None:
    changes = ", ".join(f"{name} = column{number}" for number, name in enumerate(DETAILS, 2))
    sql = f"UPDATE {Person._meta.db_table} SET {changes} FROM {{given}} WHERE id = column1 AND NOT opted_out"
    bulk.execute(sql, Person, ("id", *DETAILS), [(pk, *fields) for pk, fields in details.items()])
