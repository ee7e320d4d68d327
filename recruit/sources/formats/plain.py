"""Tables and JSON objects of no particular network, understood by their column names."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from muster.files.dates import DateColumn
from muster.files.delimited import Fault
from muster.files.headers import Wanted
from muster.files.streams import File
from muster.files.tables import table_rows
from recruit.sources.context import Context
from recruit.sources.items import Json, Outcome, Skip, convert_items, opts_out
from recruit.sources.markup import any_to_text
from recruit.sources.records import Post, Profile, Reason, Record

DEFAULT_NETWORK = "table"
REQUIRED = ("author", "text")


def _names(names: str) -> list[str]:
    return names.split()


COLUMNS = {
    "author": _names(
        "author_id user_id_str user_id author user username user_screen_name screen_name author_username "
        "handle account_id account author_name posted_by poster sender from creator member person name email"
    ),
    "text": _names(
        "full_text text tweet_text post_text body content raw_content message comment_text comment tweet "
        "post selftext review_text review answer abstract title"
    ),
    "id": _names("id_str id post_id tweet_id status_id message_id comment_id"),
    "date": _names(
        "created_at created_utc datetime timestamp date created creation_date posted_at published_at "
        "published post_date date_posted posted time"
    ),
    "title": _names("title subject"),
    "name": _names("display_name author_name full_name name user_display_name"),
    "handle": _names("handle username screen_name user_screen_name author_username author_handle"),
    "link": _names("profile_url profile_link author_url user_url profile"),
    "email": _names("email email_address author_email user_email mail"),
    "bio": _names("bio user_description author_description"),
    "network": _names("network platform"),
    "opted_out": _names("opted_out opt_out noindex"),
    "bot": _names("is_bot bot"),
    "repost": _names("is_retweet is_repost"),
    "private": _names("is_private private protected author_protected visibility"),
}
FLAGS = {"opted_out": Reason.OPTED_OUT, "private": Reason.PRIVATE, "bot": Reason.BOT, "repost": Reason.REPOST}
YES = {"1", "1.0", "true", "t", "yes", "y", "x", "private", "direct"}
DELETED = {"[deleted]", "[removed]"}
ESSENTIALS = {"author", "text", "id", "date"}

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d")
_WHOLE = re.compile(r"\d+\.0")


class Rows:
    """Converts the fields of one file's rows. `dates` returns the file's date column afresh."""

    def __init__(self, file: File, context: Context, dates: Callable[[], Iterable[str]]) -> None:
        self._name = file.name
        self._context = context
        self._network = context.options.network.strip().lower() or DEFAULT_NETWORK
        self._dates = DateColumn(dates, context.options.day_first)

    def convert(self, row: tuple[int, Mapping[str, str]]) -> list[Outcome]:
        """A field may be absent or empty."""
        line, fields = row
        author, key, text = fields.get("author", ""), fields.get("id"), fields.get("text", "")
        source, outcomes = self._network, list[Outcome]()
        if not author.isalnum():
            if _ROUNDED.fullmatch(author):
                return [Skip(Reason.ROUNDED_ID, _rounding("author id", author))]
            author = _whole(author)
        if not fields.keys() <= ESSENTIALS:
            source = fields.get("network", "").lower() or source
            outcomes = _about(source, author, fields)
            if outcomes and isinstance(outcomes[-1], Skip):
                return outcomes
            if (title := fields.get("title")) and not text.startswith(title):
                text = f"{title}\n{'' if text in DELETED else text}"
        if author in DELETED or text in DELETED:
            return [Skip(Reason.DELETED)]
        if text.startswith("RT @"):
            return [Skip(Reason.REPOST)]
        if key and not key.isalnum():
            key = self._post_id(key)
        date = self._dates.parse(fields.get("date", ""), line)
        outcomes.append(Post(source, author, key or None, any_to_text(text), date))
        return outcomes

    def _post_id(self, key: str) -> str | None:
        if not _ROUNDED.fullmatch(key):
            return _whole(key)
        self._context.note(
            f"{self._name}: {_rounding('post ids', '1.2E+18')} They were left out, not the posts."
        )
        return None


class Keys:
    """Finds the fields among an object's keys, once for each set of keys."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self.wanted = Wanted(COLUMNS, REQUIRED, chosen)
        self._layouts: dict[tuple[str, ...], list[tuple[str, str]]] = {}

    def fields(self, item: Json) -> dict[str, str]:
        keys = tuple(item)
        if (layout := self._layouts.get(keys)) is None:
            if len(self._layouts) > 1000:
                self._layouts.clear()
            layout = self._layouts[keys] = [(f, keys[i]) for f, i in self.wanted.positions(keys).items()]
        fields = {}
        for field, key in layout:
            value = item[key]
            if type(value) is str:
                fields[field] = value.strip()
            elif isinstance(value, dict):
                return self.fields(flattened(item))
            elif isinstance(value, list) and field in REQUIRED:
                raise TypeError(key)
            else:
                fields[field] = _text(value)
        return fields


def flattened(item: Json) -> Json:
    """{"user": {"id": 1}} as {"user.id": 1}. What lies deeper is dropped."""
    flat = {key: value for key, value in item.items() if not isinstance(value, dict)}
    for key, value in item.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": leaf for inner, leaf in value.items() if not isinstance(leaf, dict)}
    return flat


def read_table(file: File, context: Context) -> Iterator[Record]:
    read = partial(table_rows, file, COLUMNS, REQUIRED, context.options.columns)

    def dates() -> Iterator[str]:
        return (fields.get("date", "") for _, fields in read() if isinstance(fields, dict))

    rows = read(context.meter(file))
    items = ((line, bad_row(row) if isinstance(row, Fault) else (line, row)) for line, row in rows)
    return convert_items(file.name, items, Rows(file, context, dates).convert)


def bad_row(fault: Fault) -> Skip:
    return Skip(Reason.BAD_ROW, f"{fault.cause.capitalize()}.")


def _about(source: str, author: str, fields: Mapping[str, str]) -> list[Outcome]:
    """The author's profile if the row has one, then a Skip if a flag rules the post out."""
    reasons = [reason for field, reason in FLAGS.items() if fields.get(field, "").lower() in YES]
    if opts_out(fields.get("bio")):
        reasons.insert(0, Reason.OPTED_OUT)
    name, handle, link, email = (fields.get(field, "") for field in ("name", "handle", "link", "email"))
    opted_out = Reason.OPTED_OUT in reasons
    if reasons and not opted_out:
        return [Skip(reasons[0])]
    known = name or handle or link or email or opted_out
    profile: list[Outcome] = [Profile(source, author, name, handle, link, email, opted_out)] if known else []
    return [*profile, *map(Skip, reasons[:1])]


def _text(value: Any) -> str:
    if value is None or value != value:
        return ""
    return f"{value:.14E}" if isinstance(value, float) and abs(value) >= 1e15 else str(value)


def _whole(key: str) -> str:
    """pandas writes 7 as 7.0 in a column with gaps."""
    return key[:-2] if _WHOLE.fullmatch(key) else key


def _rounding(what: str, example: str) -> str:
    return (
        f"A spreadsheet such as Excel rounded the {what} (to {example}), so different ones look alike. "
        "Use the original file, or open it with that column as text."
    )
