"""What the requester asked for besides the query, and the part of the pool that it leaves."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from muster.errors import MusterError
from recruit.arrays import Array
from recruit.index import Index
from recruit.index.pool import Postings


@dataclass(frozen=True)
class Options:
    """People are given by their database ids."""

    senses: Mapping[str, str] = field(default_factory=dict)  # A phrase's text to a sense's key; "" for none.
    dropped: Collection[str] = ()  # Keys of subtopics.
    pinned: Sequence[int] = ()  # Seated first, with or without evidence, unless excluded.
    exclude: Collection[int] = ()  # Never seated, and their posts are not read.
    allowed: Collection[int] | None = None  # If given, only these are chosen; everyone's posts are read.
    taken: Collection[int] = ()  # Not chosen, but their posts are read.
    since: datetime | None = None  # Inclusive. Either date leaves out posts that have none.
    until: datetime | None = None  # Exclusive.
    min_posts: int = 1  # The fewest matching posts that a member needs.

    def __post_init__(self) -> None:
        if self.since and self.until and self.since >= self.until:
            raise MusterError("The start date must come before the end date.", field="since")
        if self.min_posts < 1:
            raise MusterError("The fewest matching posts must be 1 or more.", field="min_posts")


class Scope:
    """An index, seen through a request's filters."""

    def __init__(self, index: Index, options: Options) -> None:
        self.index, self.options = index, options
        self._excluded = self._mask(options.exclude) if options.exclude else None
        self._allowed = None if options.allowed is None else self._mask(options.allowed)
        if options.taken:
            free = ~self._mask(options.taken)
            self._allowed = free if self._allowed is None else free & self._allowed
        pinned = index.people(dict.fromkeys(options.pinned))
        self.pinned: Array = pinned if self._excluded is None else pinned[~self._excluded[pinned]]

    def readable(self, posts: Array) -> Array:
        """Which of these posts may be read."""
        kept = np.ones(len(posts), bool)
        if self._excluded is not None:
            kept &= ~self._excluded.take(self.index.authors.take(posts))
        if self.options.since:
            kept &= self.index.times.take(posts) >= self.options.since.timestamp()
        if self.options.until:
            kept &= self.index.times.take(posts) < self.options.until.timestamp()
        return kept

    def postings(self, keys: Array) -> Postings:
        postings = self.index.postings(keys)
        kept = self.readable(postings.posts)
        return postings if kept.all() else Postings(*(column.compress(kept) for column in postings))

    def eligible(self, people: Array, matching_posts: Array) -> Array:
        """Which of these people, with so many matching posts, may be chosen."""
        kept: Array = matching_posts >= self.options.min_posts
        return kept if self._allowed is None else kept & self._allowed[people]

    def shortfall(self, found: int, wanted: int) -> str | None:
        if found >= wanted:
            return None
        options = self.options
        limits = {
            "between the dates chosen": options.since or options.until,
            f"in at least {options.min_posts} posts": options.min_posts > 1,
            "among the people allowed": self._allowed is not None,
            "outside the dropped subtopics": options.dropped,
            "apart from those excluded": options.exclude,
        }
        who = "Nobody else" if found else "Nobody"
        where = ", ".join(limit for limit, applies in limits.items() if applies)
        return f"{who} in this pool has posted about this topic{where and ' '}{where}."

    def _mask(self, ids: Collection[int]) -> Array:
        mask = np.zeros(len(self.index.person_ids), bool)
        mask[self.index.people(ids)] = True
        return mask
