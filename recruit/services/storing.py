"""An import's records into the database, a short transaction at a time.

Nothing written here can be seen yet: the posts belong to an import that is not done, and new people have
no counted posts. What would change somebody already in the pool waits in memory for publication.
"""

from collections.abc import Collection, Iterable, Iterator
from hashlib import blake2b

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
UNKNOWN = ("",) * len(DETAILS)

Details = tuple[str, ...]


class Store:
    def __init__(self, run: Run, pool: Pool, origin: Import) -> None:
        self.added = 0
        self.report = skips.SkipReport()
        self.opted_out: set[Identity] = set()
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
                self.opted_out.add(record[:2])
            else:
                details = record.name, record.handle, record.link, record.email
                profiles[record[:2]] = merged(profiles.get(record[:2], UNKNOWN), details)
            if len(posts) >= bulk.BATCH or characters >= BATCH_CHARACTERS or len(profiles) >= bulk.BATCH:
                yield characters
                characters = 0
        yield characters

    def _write(self) -> int:
        authors = dict.fromkeys([post[:2] for post in self._posts])
        facts = [_facts(post) for post in self._posts]
        # People are looked up afresh under the lock, so that an erasure during the import holds.
        with bulk.writing(self._run, self._pool.pk):
            people = self._people([each for each in authors | self._profiles if each not in self.opted_out])
            origin = self._origin.pk
            rows = [
                (person, digest, origin, post.id or "", post.text, timestamp)
                for post, (digest, timestamp) in zip(self._posts, facts, strict=True)
                if (person := people.get(post[:2]))
            ]
            added = bulk.insert(Post, POST_COLUMNS, rows)
            if added < len(rows):
                self._note_repeats([row[:2] for row in rows])
        self.added += added
        self.report.add(skips.REPEATED, len(rows) - added)
        self.report.add(skips.EXCLUDED, len(self._posts) - len(rows))
        self._posts.clear()
        self._profiles.clear()
        return added

    def _people(self, identities: Collection[Identity]) -> dict[Identity, int]:
        """The ids of those who may be imported, adding the ones who are new."""
        known, unseen = self._find(identities), dict[int, Details]()
        for identity in known.keys() & self._profiles.keys():
            pk, _, post_count, stored = known[identity]
            if (details := merged(self.new_details.get(pk, stored), self._profiles[identity])) != stored:
                (self.new_details if post_count else unseen)[pk] = details
        save_details(unseen)

        new = [identity for identity in identities if identity not in known]
        barred = excluded_among(self._pool.workspace_id, new)
        rows = [
            (self._pool.pk, *identity, new_pseudonym(), False, 0, *self._profiles.get(identity, UNKNOWN))
            for identity in new
            if identity not in barred
        ]
        bulk.insert(Person, PERSON_COLUMNS, rows)
        known |= self._find(new)
        return {identity: pk for identity, (pk, opted_out, _, _) in known.items() if not opted_out}

    def _find(self, identities: Collection[Identity]) -> dict[Identity, tuple[int, bool, int, Details]]:
        wanted = set(identities)
        rows = self._pool.people.filter(author_id__in={author for _, author in wanted})
        return {
            (source, author): (pk, opted_out, post_count, tuple(details))
            for source, author, pk, opted_out, post_count, *details in rows.values_list(
                "source", "author_id", "pk", "opted_out", "post_count", *DETAILS
            )
            if (source, author) in wanted
        }

    def _note_repeats(self, keys: list[tuple[int, int]]) -> None:
        sql = f"""
            INSERT INTO {Repeat._meta.db_table} (post_id, origin_id)
            SELECT id, {self._origin.pk} FROM {{given}} CROSS JOIN {Post._meta.db_table}
            WHERE person_id = column1 AND digest = column2 AND origin_id <> {self._origin.pk}
            ON CONFLICT DO NOTHING"""
        bulk.execute(sql, Post, POST_COLUMNS[:2], keys)

    def _ids_after(self, last: int) -> tuple[int, int]:
        ids = self._origin.posts.filter(pk__gt=last).aggregate(first=Min("pk"), last=Max("pk"))
        return ids["first"] or last, ids["last"] or last


def _facts(post: sources.Post) -> tuple[int, int | None]:
    """The digest covers the text too: files often reuse an id, and that must not cost a post."""
    timestamp = int(post.created_at.timestamp()) if post.created_at else None
    if timestamp and not EARLIEST < timestamp < LATEST:
        timestamp = None
    digest = blake2b(f"{post.id or timestamp}\0{post.text}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True), timestamp


def merged(older: Details, newer: Details) -> Details:
    return newer if older is UNKNOWN else tuple(new or old for old, new in zip(older, newer, strict=True))


def save_details(details: dict[int, Details]) -> None:
    changes = ", ".join(f"{name} = column{number}" for number, name in enumerate(DETAILS, 2))
    sql = f"UPDATE {Person._meta.db_table} SET {changes} FROM {{given}} WHERE id = column1 AND NOT opted_out"
    bulk.execute(sql, Person, ("id", *DETAILS), [(pk, *fields) for pk, fields in details.items()])
