"""Writing an import's posts to the database in short transactions. They show once the import is done.

A segment's worth is read, and then written person by person. In a feed's order, each transaction would
rewrite pages all over the database's indexes.
"""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

from django.db.models import Max, Min

from muster.files.layouts import Layout, without_rows
from muster.jobs.execution import Run
from recruit import index, sources
from recruit.models import Import, Pool, Post, Repeat
from recruit.services import bulk
from recruit.services.imports.steps import skip_report
from recruit.services.imports.steps.authors import AuthorWriter
from recruit.services.imports.steps.collisions import CollisionCheck, table_signature
from recruit.services.imports.steps.stored_copies import PostRow, RepeatFinder, post_row
from recruit.services.pools.steps.segments import SEGMENT_CHARACTERS
from recruit.sources.records import MAX_POST_CHARACTERS

BATCH_CHARACTERS = 2_000_000

Authored = tuple[int, sources.PostRecord]  # With its person's id.


class PostWriter:
    def __init__(self, run: Run, pool: Pool, origin: Import) -> None:
        self.added = self.unread_dates = 0
        self.report = skip_report.SkipReport()
        self.tables: dict[tuple[str, ...], Layout] = {}  # The first with each header.
        self.authors = AuthorWriter(run, pool, origin)
        self.repeat_finder = RepeatFinder(pool, origin)
        self._run, self._pool, self._origin = run, pool, origin
        self._next_table: sources.TableStart | None = None
        earlier = pool.imports.filter(state=Import.State.DONE).values_list("tables", flat=True)
        self._earlier_kinds = {table_signature(layout) for tables in earlier for layout in tables}

    def write_segments(self, records: Iterable[sources.Record]) -> Iterator[tuple[int, int]]:
        """Store the records, yielding the first and last id of each segment's worth of new posts."""
        unread, last, ended = iter(records), 0, False
        while not ended:
            room, characters = index.SEGMENT_POSTS, SEGMENT_CHARACTERS
            # Repeats take no room, so it may take several reads to fill a segment.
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
    ) -> tuple[list[sources.PostRecord], bool]:
        """Read posts until a limit or the next table. Return them, and whether the records ran out."""
        if self._next_table:
            self._start_table(self._next_table)
        posts: list[sources.PostRecord] = []
        for record in records:
            if isinstance(record, sources.PostRecord):
                posts.append(record)
                characters -= len(record.text)
                if len(posts) >= room or characters <= 0:
                    return posts, False
            elif isinstance(record, sources.Skipped):
                self.report.add(record.reason, 1, record.file, record.line, record.detail)
            elif isinstance(record, sources.TableStart):
                self._next_table = record
                return posts, False
            else:
                self.authors.add_profile(record)
                if len(self.authors.profiles) > index.SEGMENT_POSTS:
                    return posts, False
        return posts, True

    def _start_table(self, table: sources.TableStart) -> None:
        is_like_earlier = table_signature(table.layout) in self._earlier_kinds or not self._earlier_kinds
        self.authors.exact_ids = table.has_exact_ids
        self.authors.former.authors_are_names = not table.has_exact_ids
        if self._origin.request["options"].get("same_people") is None:
            self.authors.collisions = CollisionCheck(table.layout, is_like_earlier)
        self._earlier_kinds.add(table_signature(table.layout))
        self.tables.setdefault(tuple(table.layout["header"]), without_rows(table.layout))
        self._next_table = None

    def _write(self, posts: list[sources.PostRecord]) -> int:
        """Store the posts and their authors, and return the number of posts that were new."""
        ids = self.authors.store(posts)
        people = map(ids.get, [post[:2] for post in posts])
        authored = [(person, post) for person, post in zip(people, posts, strict=True) if person]
        authored.sort(key=itemgetter(0))
        self.report.add(skip_report.EXCLUDED, len(posts) - len(authored))
        self.unread_dates += sum([1 for _, post in authored if post.unread_date])
        former_ids = {ids[each]: row.id for each, row in self.authors.former.rows.items() if each in ids}
        return sum(self._write_batch(batch, former_ids) for batch in _batches(authored))

    def _write_batch(self, posts: Sequence[Authored], former_ids: dict[int, int]) -> int:
        rows = [post_row(person, post, self._origin.pk) for person, post in posts]
        rows, repeats = self.repeat_finder.split(rows, former_ids)
        with bulk.pool_transaction(self._run, self._pool.pk) as pool:
            # Somebody may have left since they were looked up.
            if departed_ids := set(pool.departed):
                rows = [row for row in rows if row.person_id not in departed_ids]
                remaining = Post.objects.only("pk").in_bulk([each.post_id for each in repeats])
                repeats = [each for each in repeats if each.post_id in remaining]
            added = bulk.insert_likely_new(Post, PostRow._fields, rows)
            if added < len(rows):
                _record_repeats([row[:3] for row in rows])
            Repeat.objects.bulk_create(repeats, ignore_conflicts=True)
        self.added += added
        self.report.add(skip_report.REPEATED, len(rows) + len(repeats) - added)
        self.report.add(skip_report.EXCLUDED, len(posts) - len(rows) - len(repeats))
        return added


def _batches(posts: list[Authored]) -> Iterator[list[Authored]]:
    start = characters = 0
    for end, (_, post) in enumerate(posts, 1):
        characters += len(post.text)
        if end - start >= bulk.BATCH or characters >= BATCH_CHARACTERS or end == len(posts):
            yield posts[start:end]
            start, characters = end, 0


def _record_repeats(keys: list[tuple[int, int, int]]) -> None:
    sql = f"""
        INSERT INTO {Repeat._meta.db_table} (post_id, origin_id)
        SELECT id, column3 FROM {{given}} CROSS JOIN {Post._meta.db_table}
        WHERE person_id = column1 AND digest = column2 AND origin_id <> column3
        ON CONFLICT DO NOTHING"""
    bulk.execute(sql, Post, PostRow._fields[:3], keys)
