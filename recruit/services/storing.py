"""An import's posts into the database, a short transaction at a time. They show once the import is done.

A segment's worth is read, and then written person by person. In a feed's order, each transaction would
rewrite pages all over the database's indexes.
"""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from operator import itemgetter

from django.db.models import Max, Min

from muster.jobs.execution import Run
from recruit import index, sources
from recruit.models import Import, Pool, Post, Repeat
from recruit.services import bulk, skips
from recruit.services.authors import Authors
from recruit.services.segments import SEGMENT_CHARACTERS
from recruit.sources.records import MAX_POST_CHARACTERS

BATCH_CHARACTERS = 2_000_000
# The years 1000 to 9000. Nearer the calendar's ends, a change of time zone overflows.
EARLIEST, LATEST = -30_610_224_000, 221_845_392_000
COLUMNS = ("person_id", "digest", "origin_id", "source_id", "text", "timestamp")

Authored = tuple[int, sources.Post]  # With its person's id.


class Store:
    def __init__(self, run: Run, pool: Pool, origin: Import) -> None:
        self.added = 0
        self.report = skips.SkipReport()
        self.authors = Authors(run, pool)
        self._run, self._pool, self._origin = run, pool, origin

    def take(self, records: Iterable[sources.Record]) -> Iterator[tuple[int, int]]:
        """Store the records, yielding the first and last id of each segment's worth of new posts."""
        unread, last, ended = iter(records), 0, False
        while not ended:
            room, characters = index.SEGMENT_POSTS, SEGMENT_CHARACTERS
            # Repeats take no room, so it may take several readings to fill a segment.
            while not ended and room >= bulk.BATCH and characters >= BATCH_CHARACTERS:
                posts, ended = self._read(unread, room, characters - MAX_POST_CHARACTERS)
                added = self._write(posts)
                room -= added
                characters -= sum([len(post.text) for post in posts]) * added // max(len(posts), 1)
            ids = self._origin.posts.filter(pk__gt=last).aggregate(first=Min("pk"), last=Max("pk"))
            # There are none if all were repeats, or their authors have left since.
            if ids["first"]:
                last = ids["last"]
                yield ids["first"], last

    def _read(
        self, records: Iterator[sources.Record], room: int, characters: int
    ) -> tuple[list[sources.Post], bool]:
        """The posts that fill this room, and whether the records ran out."""
        posts: list[sources.Post] = []
        for record in records:
            if isinstance(record, sources.Post):
                posts.append(record)
                characters -= len(record.text)
                if len(posts) >= room or characters <= 0:
                    return posts, False
            elif isinstance(record, sources.Skipped):
                self.report.add(record.reason, 1, record.file, record.line, record.detail)
            else:
                self.authors.note(record)
                if len(self.authors.profiles) > index.SEGMENT_POSTS:
                    return posts, False
        return posts, True

    def _write(self, posts: list[sources.Post]) -> int:
        identities = [post[:2] for post in posts]
        people = map(self.authors.store(posts).get, identities)
        authored = [(person, post) for person, post in zip(people, posts, strict=True) if person]
        authored.sort(key=itemgetter(0))
        self.report.add(skips.EXCLUDED, len(posts) - len(authored))
        return sum(map(self._write_batch, _batches(authored)))

    def _write_batch(self, posts: Sequence[Authored]) -> int:
        origin = self._origin.pk
        rows = [_row(person, post, origin) for person, post in posts]
        with bulk.writing(self._run, self._pool.pk) as pool:
            # Somebody may have left since they were looked up.
            if gone := set(pool.departed):
                rows = [row for row in rows if row[0] not in gone]
            added = bulk.insert(Post, COLUMNS, rows)
            if added < len(rows):
                _note_repeats([row[:3] for row in rows])
        self.added += added
        self.report.add(skips.REPEATED, len(rows) - added)
        self.report.add(skips.EXCLUDED, len(posts) - len(rows))
        return added


def _batches(posts: list[Authored]) -> Iterator[list[Authored]]:
    start = characters = 0
    for end, (_, post) in enumerate(posts, 1):
        characters += len(post.text)
        if end - start >= bulk.BATCH or characters >= BATCH_CHARACTERS or end == len(posts):
            yield posts[start:end]
            start, characters = end, 0


def _row(person: int, post: sources.Post, origin: int) -> tuple[int, int, int, str, str, int | None]:
    _, _, key, text, created_at = post
    timestamp = int(created_at.timestamp()) if created_at else None
    if timestamp and not EARLIEST < timestamp < LATEST:
        timestamp = None
    # The digest covers the text too: files often reuse an id, and that must not cost a post.
    digest = blake2b(f"{key or timestamp}\0{text}".encode(), digest_size=8).digest()
    return person, int.from_bytes(digest, signed=True), origin, key or "", text, timestamp


def _note_repeats(keys: list[tuple[int, int, int]]) -> None:
    sql = f"""
        INSERT INTO {Repeat._meta.db_table} (post_id, origin_id)
        SELECT id, column3 FROM {{given}} CROSS JOIN {Post._meta.db_table}
        WHERE person_id = column1 AND digest = column2 AND origin_id <> column3
        ON CONFLICT DO NOTHING"""
    bulk.execute(sql, Post, COLUMNS[:3], keys)
