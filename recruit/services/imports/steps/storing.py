"""Writing an import's posts to the database in short transactions. They show once the import is done."""

from collections.abc import Iterable, Iterator

from django.db.models import Max, Min

from muster.files.layouts import Layout, without_rows
from muster.jobs.execution import Run
from recruit import index, sources
from recruit.models import Import, Pool, Post, Repeat
from recruit.services import bulk, locks
from recruit.services.imports.steps import skip_report
from recruit.services.imports.steps.authors import AuthorWriter
from recruit.services.imports.steps.batches import Batch
from recruit.services.imports.steps.collisions import CollisionCheck, table_signature
from recruit.services.imports.steps.stored_copies import PostRow, RepeatFinder
from recruit.services.pools.steps.segments import SEGMENT_CHARACTERS
from recruit.sources.records import MAX_POST_CHARACTERS

TRANSACTION_CHARACTERS = 2_000_000


class PostWriter:
    def __init__(self, run: Run, pool: Pool, origin: Import) -> None:
        self.added = self.unread_dates = 0
        self.report = skip_report.SkipReport()
        self.tables: dict[tuple[str, ...], Layout] = {}  # The first with each header.
        self.authors = AuthorWriter(run, pool, origin)
        self.repeat_finder = RepeatFinder(pool, origin)
        self._run, self._pool, self._origin = run, pool, origin
        self._last_indexed = 0
        earlier = pool.imports.filter(state=Import.State.DONE).values_list("tables", flat=True)
        self._earlier_kinds = {table_signature(layout) for tables in earlier for layout in tables}

    def write_segments(self, batches: Iterable[Batch]) -> Iterator[tuple[int, int]]:
        """Store the batches, yielding the first and last id of each segment's worth of new posts."""
        most_posts = index.SEGMENT_POSTS - bulk.BATCH
        most_characters = SEGMENT_CHARACTERS - TRANSACTION_CHARACTERS - MAX_POST_CHARACTERS
        posts = characters = 0
        for batch in batches:
            new_rows, former_ids = self._store_authors(batch)
            for rows, size in _transactions(new_rows):
                added = self._store_posts(rows, former_ids)
                posts, characters = posts + added, characters + size * added // len(rows)
                # One more transaction could overfill the segment.
                if posts > most_posts or characters > most_characters:
                    yield from self._end_segment()
                    posts = characters = 0
        yield from self._end_segment()

    def _end_segment(self) -> Iterator[tuple[int, int]]:
        ids = self._origin.posts.filter(pk__gt=self._last_indexed).aggregate(first=Min("pk"), last=Max("pk"))
        # There are none if all were repeats, or their authors have left since.
        if ids["first"]:
            self._last_indexed = ids["last"]
            yield ids["first"], ids["last"]

    def _store_authors(self, batch: Batch) -> tuple[list[PostRow], dict[int, int]]:
        """Return the batch's posts in the order of their people, and the ids that those people had before."""
        if batch.table:
            self._start_table(batch.table)
        self.report.extend(batch.skipped)
        ids, origin_id = self.authors.store(batch), self._origin.pk
        authors = sorted(filter(ids.__contains__, batch.posts), key=ids.__getitem__)
        rows = [PostRow(ids[each], origin_id, *post) for each in authors for post in batch.posts[each]]
        self.report.add(skip_report.EXCLUDED, sum(map(len, batch.posts.values())) - len(rows))
        self.unread_dates += sum(count for each, count in batch.unread_dates.items() if each in ids)
        return rows, {ids[each]: row.id for each, row in self.authors.former.rows.items() if each in ids}

    def _start_table(self, table: sources.TableStart) -> None:
        is_like_earlier = table_signature(table.layout) in self._earlier_kinds or not self._earlier_kinds
        self.authors.exact_ids = table.has_exact_ids
        self.authors.former.authors_are_names = not table.has_exact_ids
        if self._origin.request["options"].get("same_people") is None:
            self.authors.collisions = CollisionCheck(table.layout, is_like_earlier)
        self._earlier_kinds.add(table_signature(table.layout))
        self.tables.setdefault(tuple(table.layout["header"]), without_rows(table.layout))

    def _store_posts(self, posts: list[PostRow], former_ids: dict[int, int]) -> int:
        """Return the number of posts that were new."""
        rows, repeats = self.repeat_finder.split(posts, former_ids)
        with locks.pool_transaction(self._run, self._pool.pk) as pool:
            # Somebody may have left since they were looked up.
            if departed_ids := set(pool.departed):
                rows = [row for row in rows if row.person_id not in departed_ids]
                remaining = Post.objects.only("pk").in_bulk([each.post_id for each in repeats])
                repeats = [each for each in repeats if each.post_id in remaining]
            added = bulk.insert_likely_new(Post, PostRow._fields, rows)
            if added < len(rows):
                _record_repeats([row[:3] for row in rows])
            Repeat.objects.bulk_create(repeats, ignore_conflicts=True)
            bulk.note_growth(Repeat, len(rows) - added + len(repeats))
        self.added += added
        self.report.add(skip_report.REPEATED, len(rows) + len(repeats) - added)
        self.report.add(skip_report.EXCLUDED, len(posts) - len(rows) - len(repeats))
        return added


def _transactions(rows: list[PostRow]) -> Iterator[tuple[list[PostRow], int]]:
    """Yield the rows in slices for one transaction each, with their number of characters."""
    start = characters = 0
    for end, row in enumerate(rows, 1):
        characters += len(row.text)
        if end - start >= bulk.BATCH or characters >= TRANSACTION_CHARACTERS or end == len(rows):
            yield rows[start:end], characters
            start, characters = end, 0


def _record_repeats(keys: list[tuple[int, int, int]]) -> None:
    sql = f"""
        INSERT INTO {Repeat._meta.db_table} (post_id, origin_id)
        SELECT id, column2 FROM {{given}} CROSS JOIN {Post._meta.db_table}
        WHERE person_id = column1 AND digest = column3 AND origin_id <> column2
        ON CONFLICT DO NOTHING"""
    bulk.execute(sql, Post, PostRow._fields[:3], keys)
