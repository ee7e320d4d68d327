"""An import's records, gathered into batches that need no database to make.

A batch is about a segment's worth of posts, grouped by author. If posts were stored in the file's order, each
transaction would rewrite pages all over the database's indexes.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from recruit import index, sources
from recruit.services.imports.steps.skip_report import SkipReport
from recruit.services.imports.steps.stored_copies import PostContent, PostRow, post_content
from recruit.services.people.recognition import Identity
from recruit.services.pools.steps.segments import SEGMENT_CHARACTERS
from recruit.sources import AuthorDetails, PostRecord, Skipped, TableStart

MOST_NOTES = 20


@dataclass
class Batch:
    table: TableStart | None = None  # The table that starts with this batch. No batch spans two.
    posts: dict[Identity, list[PostContent]] = field(default_factory=dict)
    unread_dates: Counter[Identity] = field(default_factory=Counter)
    profiles: dict[Identity, AuthorDetails] = field(default_factory=dict)
    attributes: dict[Identity, set[tuple[str, str]]] = field(default_factory=dict)
    opted_out: dict[Identity, AuthorDetails] = field(default_factory=dict)
    skipped: SkipReport = field(default_factory=SkipReport)
    notes: list[str] = field(default_factory=list)  # Those of earlier batches too.
    progress: float = 0  # The fraction of the files that had been read by the end of this batch.
    is_last: bool = False

    def fill(self, records: Iterator[sources.Record]) -> TableStart | None:
        """Take records until the batch is full. If another table starts first, return that."""
        room, characters = index.SEGMENT_POSTS, SEGMENT_CHARACTERS
        for record in records:
            if isinstance(record, PostRecord):
                self.posts.setdefault(record[:2], []).append(post_content(record))
                if record.unread_date:
                    self.unread_dates[record[:2]] += 1
                room, characters = room - 1, characters - len(record.text)
                if room <= 0 or characters <= 0:
                    return None
            elif isinstance(record, TableStart):
                return record
            elif isinstance(record, Skipped):
                self.skipped.add(record.reason, 1, record.file, record.line, record.detail)
            else:
                self._add_profile(record)
                if len(self.profiles) > index.SEGMENT_POSTS:
                    return None
        self.is_last = True
        return None

    def rows_of(self, author: Identity) -> list[PostRow]:
        """Return the author's posts for comparing with stored ones. They have no person or import yet."""
        return [PostRow(0, 0, *post) for post in self.posts.get(author, ())]

    def profiles_of(self, authors: Iterable[Identity]) -> list[AuthorDetails]:
        """Return those of these authors that have one, in the order in which they were last described."""
        profiles = [self.profiles[each] for each in authors if each in self.profiles]
        if len(profiles) > 1:
            profiles.sort(key=lambda profile: self._profile_places[profile[:2]])
        return profiles

    @cached_property
    def _profile_places(self) -> dict[Identity, int]:
        return {author: place for place, author in enumerate(self.profiles)}

    def _add_profile(self, profile: AuthorDetails) -> None:
        """Keep a profile, merged with any earlier one of the same author, at the end of `profiles`."""
        identity = profile[:2]
        if profile.attributes:
            self.attributes.setdefault(identity, set()).update(profile.attributes)
        if profile.opted_out:
            self.opted_out[identity] = profile
        elif older := self.profiles.pop(identity, None):
            merged = (new or old for old, new in zip(older, profile, strict=True))
            self.profiles[identity] = AuthorDetails._make(merged)
        else:
            self.profiles[identity] = profile


def in_batches(records: Iterable[sources.Record]) -> Iterator[Batch]:
    """Yield the records in batches, of which none is empty unless it is the last."""
    unread, batch, next_table = iter(records), Batch(), None
    while not batch.is_last:
        batch = Batch(next_table)
        next_table = batch.fill(unread)
        if batch != Batch():
            yield batch


def read_files(request: dict[str, Any], report: Callable[[float], None]) -> Iterator[Batch]:
    """Yield the batches of an import's files. `report` is given the fraction that has been read."""
    notes: list[str] = []
    progress = 0.0

    def on_progress(fraction: float) -> None:
        nonlocal progress
        progress = fraction
        report(fraction)

    options = sources.ReadOptions(**request["options"])
    for batch in in_batches(sources.read_sources(request["paths"], options, on_progress, notes.append)):
        batch.notes, batch.progress = notes[:MOST_NOTES], progress
        yield batch
