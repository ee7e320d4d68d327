"""Recognising a stored post that arrives again in another form.

A post's digest covers its text, and its id or else its date. It changes when a file is read again with one
more column, or by other rules for markup and quotations. Such a post is a repeat, and revises the stored one.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

from recruit import sources
from recruit.models import Import, Pool, Post, Repeat
from recruit.services import bulk
from recruit.services.people.recognition import DISTINCTIVE_LENGTH
from recruit.sources.markup import any_to_text, own_words

# The years 1000 to 9000. Nearer the calendar's ends, a change of time zone overflows.
EARLIEST, LATEST = -30_610_224_000, 221_845_392_000
POSTS_HAVE = {
    (True, True): Import.PostsHave.ID_AND_DATE,
    (True, False): Import.PostsHave.ID,
    (False, True): Import.PostsHave.DATE,
    (False, False): Import.PostsHave.NEITHER,
}

_CUT_WORD_OR_LINK = re.compile(r"(?<!\w)\w*…|…|https?://\S+|@\w+")


# A post's digest, source id, text and timestamp. A plain tuple passes between processes three times as fast.
PostContent = tuple[int, str, str, int | None]


class PostRow(NamedTuple):
    person_id: int
    origin_id: int
    digest: int
    source_id: str
    text: str
    timestamp: int | None


def post_content(post: sources.PostRecord) -> PostContent:
    _, _, key, text, created_at, unread_date = post
    timestamp = int(created_at.timestamp()) if created_at else None
    if timestamp and not EARLIEST < timestamp < LATEST:
        timestamp = None
    return _digest(key or unread_date or timestamp, text), key or "", text, timestamp


def _digest(id_or_date: str | int | None, text: str) -> int:
    # It covers the text too: files often reuse an id, and that must not cost a post.
    return int.from_bytes(blake2b(f"{id_or_date}\0{text}".encode(), digest_size=8).digest(), signed=True)


class StoredPosts:
    """One person's stored posts, by their ids in the database."""

    def __init__(self, rows: Mapping[int, PostRow], unrecorded_imports: Collection[int] = ()) -> None:
        self.rows = rows
        self.by_digest = {row.digest: pk for pk, row in rows.items()}
        self._unrecorded = {pk for pk, row in rows.items() if row.origin_id in unrecorded_imports}
        self._by_words: dict[str, list[int]] = defaultdict(list)
        self._by_part: dict[str, list[int]] = defaultdict(list)
        self._by_id_and_date: dict[tuple[str, int | None], list[int]] = defaultdict(list)
        for pk, row in rows.items():
            self._by_words[_words(row.text)].append(pk)
            if pk in self._unrecorded:
                for part in _title_and_body(row.text):
                    self._by_part[part].append(pk)
                if row.source_id and row.timestamp:
                    self._by_id_and_date[row.source_id, row.timestamp].append(pk)

    def possible_copies(self, post: PostRow) -> list[int]:
        """Return the stored posts that have this post's words, and no conflicting id or date."""
        same_words = self._by_words.get(_words(post.text), ())
        alike = [pk for pk in same_words if _ids_and_dates_agree(self.rows[pk], post)]
        if alike or not self._unrecorded:
            return alike
        # The first release kept quotations and cut long posts short, and only the id and date can show that.
        namesakes = self._by_id_and_date.get((post.source_id, post.timestamp), ())
        whole = [pk for pk in namesakes if _one_holds_the_other(self.rows[pk].text, post.text)]
        return whole or self._copies_by_title_or_body(post)

    def _copies_by_title_or_body(self, post: PostRow) -> list[int]:
        """Match by title or body alone, which the first release joined or split in other ways."""
        pairs = [(pk, post.text) for pk in self._by_part.get(_words(post.text), ())]
        pairs += [(pk, part) for part in _title_and_body(post.text) for pk in self._by_words.get(part, ())]
        return [
            pk
            for pk, shared in pairs
            if pk in self._unrecorded
            and _ids_and_dates_agree(self.rows[pk], post)
            and (len(shared) >= DISTINCTIVE_LENGTH or _have_same_id_or_date(self.rows[pk], post))
        ]


def load_posts(
    people: Collection[int], imports: Collection[int] | None = None
) -> defaultdict[int, StoredPosts]:
    """These people's posts. `imports` limits them to those imports."""
    rows: dict[int, dict[int, PostRow]] = defaultdict(dict)
    for part in bulk.slices(list(people)):
        for pk, *fields in Post.objects.filter(person__in=part).values_list("pk", *PostRow._fields):
            row = PostRow(*fields)
            if imports is None or row.origin_id in imports:
                rows[row.person_id][pk] = row
    origins = {row.origin_id for posts in rows.values() for row in posts.values()}
    done = Import.objects.filter(pk__in=origins, state=Import.State.DONE)
    unrecorded = set(done.filter(posts_have=Import.PostsHave.UNRECORDED).values_list("pk", flat=True))
    found = {person: StoredPosts(posts, unrecorded) for person, posts in rows.items()}
    return defaultdict(lambda: StoredPosts({}), found)


class RepeatFinder:
    """Picks out the posts of one import that the pool has under another digest, or for another person."""

    def __init__(self, pool: Pool, origin: Import) -> None:
        self.revised = 0
        self._origin = origin
        self._earlier = dict(pool.imports.filter(state=Import.State.DONE).values_list("pk", "posts_have"))
        self._kinds: set[str] = set()
        self._claims: dict[int, tuple[int, int]] = {}  # A stored post, and the person and digest that it is.
        self._revised_imports: set[int] = set()  # Their posts may have any digest from now on.

    def split(self, rows: list[PostRow], former_ids: Mapping[int, int]) -> tuple[list[PostRow], list[Repeat]]:
        """The rows to insert, and the repeats among the others.

        `former_ids` maps a person to the one who holds their earlier posts, which may be themselves.
        """
        has_id_and_date = {(bool(row.source_id), row.timestamp is not None) for row in rows}
        kinds = {POSTS_HAVE[each] for each in has_id_and_date}
        self._kinds |= kinds
        # Reading stored posts is slow, and digests alone find the repeats among imports of one kind.
        imports = {pk for pk, have in self._earlier.items() if former_ids or {have} != kinds}
        if not imports:
            return rows, []
        stored = load_posts({former_ids.get(row.person_id, row.person_id) for row in rows}, imports)
        posts = [(row, stored[former_ids.get(row.person_id, row.person_id)]) for row in rows]
        # Exact matches claim their posts first, so that a looser match cannot take one of them.
        posts.sort(key=lambda pair: pair[0].digest not in pair[1].by_digest)
        new, repeats = [], []
        for row, theirs in posts:
            if (pk := self._claim(row, theirs)) is None:
                new.append(row)
            else:
                repeats.append(self._repeat(pk, theirs.rows[pk], row))
        return new, repeats

    def publish(self) -> None:
        """Record what this import's posts have, and that the imports it revised now have various digests."""
        is_uniform = len(self._kinds) == 1 and not self._revised_imports
        have = next(iter(self._kinds)) if is_uniform else Import.PostsHave.VARIOUS
        Import.objects.filter(pk=self._origin.pk).update(posts_have=have)
        recorded = Import.objects.exclude(posts_have=Import.PostsHave.UNRECORDED)
        recorded.filter(pk__in=self._revised_imports).update(posts_have=Import.PostsHave.VARIOUS)

    def _claim(self, row: PostRow, stored: StoredPosts) -> int | None:
        """Return the stored copy of the row, if any. No two different rows get the same stored post."""
        exact = stored.by_digest.get(row.digest)
        candidates = stored.possible_copies(row) if exact is None else [exact]
        claim = row.person_id, row.digest
        return next((pk for pk in candidates if self._claims.setdefault(pk, claim) == claim), None)

    def _repeat(self, pk: int, stored: PostRow, row: PostRow) -> Repeat:
        """Make the repeat of a stored post, with a revision if this import read it differently."""
        key, timestamp = row.source_id or stored.source_id, row.timestamp or stored.timestamp
        digest = _digest(key or timestamp, row.text) if key or timestamp else row.digest
        revised = PostRow(row.person_id, stored.origin_id, digest, key, row.text, timestamp)
        if stored.digest != row.digest or revised != stored:
            self._revised_imports.add(stored.origin_id)
        self.revised += revised != stored
        revision = revised._asdict() if revised != stored else None
        return Repeat(post_id=pk, origin=self._origin, revision=revision)


def count_shared(stored: StoredPosts, rows: Sequence[PostRow]) -> int:
    """Count the posts that are stored already. Return 0 if strangers could have written those alike."""
    shared = [(row, stored.rows[alike[0]]) for row in rows if (alike := stored.possible_copies(row))]
    same_date = any(row.timestamp and row.timestamp == old.timestamp for row, old in shared)
    length = sum(len(row.text.encode()) for row, _ in shared)
    return len(shared) if same_date or length >= DISTINCTIVE_LENGTH else 0


def _ids_and_dates_agree(stored: PostRow, post: PostRow) -> bool:
    if stored.source_id and post.source_id:
        return stored.source_id == post.source_id
    return stored.timestamp is None or post.timestamp is None or stored.timestamp == post.timestamp


def _have_same_id_or_date(stored: PostRow, post: PostRow) -> bool:
    same_date = post.timestamp is not None and stored.timestamp == post.timestamp
    return same_date or stored.source_id == post.source_id != ""


def _title_and_body(text: str) -> list[str]:
    return list(filter(None, map(_words, text.split("\n", 1)))) if "\n" in text else []


def _words(text: str) -> str:
    return "".join(own_words(any_to_text(text.replace("\\n", "\n"))).split())


def _one_holds_the_other(first: str, second: str) -> bool:
    one, other = (set(re.findall(r"\w+", _CUT_WORD_OR_LINK.sub("", text))) for text in (first, second))
    return one <= other or other <= one
