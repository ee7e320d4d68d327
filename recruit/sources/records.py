"""What every source yields, and what it may be told."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

MAX_POST_CHARACTERS = 200_000
MAX_NAME_CHARACTERS = 255


class Reason(StrEnum):
    BAD_ROW = "bad row"
    NO_AUTHOR = "no author"
    NO_TEXT = "no text"
    TOO_LONG = "too long"
    ROUNDED_ID = "rounded id"
    REPOST = "repost"
    DELETED = "deleted"
    BOT = "bot"
    PRIVATE = "private"
    OPTED_OUT = "opted out"
    NOT_A_POST = "not a post"
    EMPTY_FEED = "empty feed"


class Post(NamedTuple):
    source: str
    author: str
    id: str | None
    text: str
    created_at: datetime | None


class Profile(NamedTuple):
    source: str
    author: str
    name: str = ""
    handle: str = ""
    link: str = ""
    email: str = ""
    opted_out: bool = False


class Skipped(NamedTuple):
    file: str
    line: int
    reason: Reason
    detail: str = ""


Record = Post | Profile | Skipped


@dataclass(frozen=True)
class Options:
    """`columns` maps a field to the header or key that holds it, or to "" for none.

    `network` names the site that a plain table, a Stack Exchange dump or a Discourse file came from.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None
    network: str = ""
