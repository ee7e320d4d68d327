"""What the requester asked for besides the query, and the part of the pool that it leaves."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

import numpy as np

from muster.errors import MusterError
from recruit.arrays import Array, locate
from recruit.index import Index
from recruit.index.pool import Postings

NO_GROUP = -1


@dataclass(frozen=True)
class Options:
    """People are given by their database ids. Those who have no posts in the index are passed over."""

    senses: Mapping[str, str] = field(default_factory=dict)  # A phrase's text to a sense's key; "" for none.
    dropped: Collection[str] = ()  # Keys of subtopics.
    removed: Collection[str] = ()  # Phrases that may not be added to the topic.
    examples: Collection[int] = ()  # The crowd should be like these people, who get no seat for that.
    right: Sequence[int] = ()  # They keep their seats, after those pinned, and the rest should be like them.
    wrong: Collection[int] = ()  # They get no seat, and the rest should be unlike them.
    pinned: Sequence[int] = ()  # Seated first, with or without evidence, unless excluded.
    exclude: Collection[int] = ()  # Never seated, and their posts are not read.
    allowed: Collection[int] | None = None  # If given, only these are chosen; everyone's posts are read.
    taken: Collection[int] = ()  # Not chosen, but their posts are read.
    groups: Mapping[int, str] = field(default_factory=dict)  # Each person's group, if they have one.
    max_per_group: int | None = None  # Those pinned or marked right count towards it, but are never refused.
    since: datetime | None = None  # Inclusive. Either date leaves out posts that have none.
    until: datetime | None = None  # Exclusive.
    min_posts: int = 1  # The fewest matching posts that a member needs.

    def __post_init__(self) -> None:
        if self.since and self.until and self.since >= self.until:
            raise MusterError("The start date must come before the end date.", field="since")
        if self.min_posts < 1:
            raise MusterError("The fewest matching posts must be 1 or more.", field="min_posts")
        if self.max_per_group is not None and self.max_per_group < 1:
            raise MusterError("The most people from one group must be 1 or more.", field="max_per_group")


class Scope:
    """An index, seen through a request's filters. Here people have the index's numbers."""

    def __init__(self, index: Index, options: Options) -> None:
        self.index, self.options = index, options
        self.pinned = self.present(options.pinned)
        self.examples, self.right, self.wrong = map(
            self.present, (options.examples, options.right, options.wrong)
        )
        self.kept = self.present([*options.pinned, *options.right])  # Those who are seated first.
        self.removed_keys = set(map(index.linker.language.key, options.removed))
        self.allowed = self._allowed()  # A mask of the people who may be chosen, or None for all.
        self.groups = self._groups()  # Each person's group number, or None if groups have no limit.
        self._excluded = index.mask_of(index.people(options.exclude)) if options.exclude else None
        self._readable: Array | None = None

    def without(self, posts: Array) -> Self:
        """Return a scope that does not read these posts."""
        mask = np.ones(self.index.post_count, bool)
        mask[posts] = False
        return self._reading(mask)

    def within(self, posts: Array) -> Self:
        """Return a scope that reads no other posts than these."""
        mask = np.zeros(self.index.post_count, bool)
        mask[posts] = True
        return self._reading(mask)

    def readable(self, posts: Array) -> Array:
        """Return a mask of those of these posts that may be read."""
        kept = np.ones(len(posts), bool) if self._readable is None else self._readable.take(posts)
        if self._excluded is not None:
            kept &= ~self._excluded.take(self.index.authors.take(posts))
        if self.options.since:
            kept &= self.index.times.take(posts) >= self.options.since.timestamp()
        if self.options.until:
            kept &= self.index.times.take(posts) < self.options.until.timestamp()
        return kept

    def postings(self, keys: Array, suffixes: Array | None = None) -> Postings:
        postings = self.index.postings(keys, suffixes)
        return postings.where(self.readable(postings.posts))

    def eligible(self, people: Array, matching_posts: Array) -> Array:
        """Return a mask of those of these people, with so many matching posts, who may be chosen."""
        kept: Array = matching_posts >= self.options.min_posts
        return kept if self.allowed is None else kept & self.allowed[people]

    def marks(self, posts: Array) -> Array:
        """Return 1 for each post by an example or somebody marked right, -1 if marked wrong, and else 0."""
        authors = self.index.authors.take(posts)
        is_wanted = np.isin(authors, np.append(self.right, self.examples))
        marks: Array = is_wanted.astype(int) - np.isin(authors, self.wrong)
        return marks

    def has_room(self, people: Array, seated: Array) -> Array:
        """Return a mask of those of these people whose group is not full."""
        limit = self.options.max_per_group
        if self.groups is None or limit is None:
            return np.ones(len(people), bool)
        groups, seats = np.unique(self.groups[seated], return_counts=True)
        full = groups[(seats >= limit) & (groups != NO_GROUP)]
        return ~np.isin(self.groups[people], full)

    def first_by_name(self, people: Array) -> Callable[[Array], int]:
        """Return a rule for ties between indices into `people` that the order of imports cannot sway."""
        return lambda tied: int(min(zip(self.index.names(people[tied]), tied, strict=True))[1])

    def shortfall(self, found: int, wanted: int) -> str | None:
        if found >= wanted:
            return None
        options = self.options
        limits = {
            "between the dates chosen": options.since or options.until,
            f"in at least {options.min_posts} posts": options.min_posts > 1,
            "among the people allowed": options.allowed is not None or options.taken,
            "in a group that has room": self.groups is not None,
            "outside the dropped subtopics": options.dropped,
            "apart from the examples": options.examples,
            "apart from those excluded": options.exclude or options.wrong,
        }
        who = "Nobody else" if found else "Nobody"
        where = ", ".join(limit for limit, applies in limits.items() if applies)
        return f"{who} in this pool has posted about this topic{where and ' '}{where}."

    def present(self, ids: Collection[int]) -> Array:
        """Return the numbers of those of these people who have posts here and are not excluded."""
        excluded = set(self.options.exclude)
        return self.index.people(pk for pk in dict.fromkeys(ids) if pk not in excluded)

    def _allowed(self) -> Array | None:
        index, options = self.index, self.options
        refused = [*options.taken, *options.wrong, *options.examples]
        if options.allowed is None and not refused:
            return None
        mask = ~index.mask_of(index.people(refused))
        return mask if options.allowed is None else mask & index.mask_of(index.people(options.allowed))

    def _groups(self) -> Array | None:
        if self.options.max_per_group is None:
            return None
        numbers: dict[str, int] = {}
        given = np.array(
            [numbers.setdefault(name, len(numbers)) for name in self.options.groups.values()], int
        )
        found, people = locate(self.index.person_ids, np.fromiter(self.options.groups, np.int64))
        groups = np.full(len(self.index.person_ids), NO_GROUP)
        groups[people] = given[found]
        return groups

    def _reading(self, mask: Array) -> Self:
        narrower = copy(self)
        narrower._readable = mask if self._readable is None else mask & self._readable
        return narrower
