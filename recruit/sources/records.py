"""The records that every source yields, and the options for reading files."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from muster.files.layouts import Layout, TableChoices

MAX_POST_CHARACTERS = 200_000
MAX_NAME_CHARACTERS = 255


class Reason(StrEnum):
    BAD_ROW = "bad row"
    NO_AUTHOR = "no author"
    NO_TEXT = "no text"
    TOO_LONG = "too long"
    ROUNDED_ID = "rounded id"
    CUT_OFF = "cut off"
    REPOST = "repost"
    DELETED = "deleted"
    BOT = "bot"
    PRIVATE = "private"
    OPTED_OUT = "opted out"
    NOT_A_POST = "not a post"
    EMPTY_FEED = "empty feed"


class PostRecord(NamedTuple):
    source: str
    author: str
    id: str | None
    text: str
    created_at: datetime | None
    unread_date: str = ""  # What stood for the date, if that could not be read.


class AuthorDetails(NamedTuple):
    source: str
    author: str
    name: str = ""
    handle: str = ""
    link: str = ""
    email: str = ""
    opted_out: bool = False
    other_name: str = ""  # What else the row gives as its only author, which may be their id elsewhere.
    attributes: tuple[tuple[str, str], ...] = ()  # Names and values, from the columns that are kept.
    byline: str = ""  # The row's whole list, if it has several authors.

    @property
    def details(self) -> tuple[str, ...]:
        return self.name, self.handle, self.link, self.email


class Skipped(NamedTuple):
    file: str
    line: int
    reason: Reason
    detail: str = ""


class TableStart(NamedTuple):
    layout: Layout
    has_exact_ids: bool  # Whether letter case tells its authors apart.


Record = PostRecord | AuthorDetails | Skipped | TableStart


@dataclass(frozen=True)
class ReadOptions(TableChoices):
    """How to read an import's files. The table choices apply to every file that has none in `files`.

    A key of `files` is a file's name, or else `sheet_key` for the columns of one sheet.

    `network` names the site that a table, a bibliography or a forum's file came from. `public` and
    `same_people` answer the questions that an import can ask.
    """

    files: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    day_first: bool | None = None
    network: str = ""
    public: bool = False
    same_people: bool | None = None

    @property
    def site(self) -> str:
        return self.network.strip().lower()

    @property
    def all_kept(self) -> list[str]:
        """The headings that are to be kept, in any of the files."""
        return [*self.keep, *(name for choices in self.files.values() for name in choices.get("keep", ()))]

    def choices_for(self, file_name: str, sheet: str = "") -> TableChoices:
        shared = {each.name: getattr(self, each.name) for each in fields(TableChoices)}
        choices = TableChoices(**{**shared, **self.files.get(file_name, {})})
        own = self.files.get(sheet_key(file_name, sheet)) if sheet and choices.has_header else None
        return TableChoices(**own) if own else choices


def sheet_key(file_name: str, sheet: str) -> str:
    return f"{file_name}/{sheet}"
