"""Tables and JSON objects of no particular network, understood by their column names."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial

from muster.files.dates import DateColumn
from muster.files.delimited import Fault
from muster.files.streams import File
from muster.files.tables import table_rows
from recruit.sources.context import Context
from recruit.sources.fields import wanted_columns
from recruit.sources.items import Outcome, Skip, convert_items, opts_out
from recruit.sources.markup import any_to_text
from recruit.sources.records import Post, Profile, Reason, Record

DEFAULT_NETWORK = "table"
FLAGS = {"opted_out": Reason.OPTED_OUT, "private": Reason.PRIVATE, "bot": Reason.BOT, "repost": Reason.REPOST}
# Excel writes TRUE and FALSE in its own language. The last of each are values of a visibility column.
YES = {
    *("1", "1.0", "true", "t", "yes", "y", "x", "✓", "opted out"),
    *("wahr", "ja", "vrai", "oui", "verdadero", "sí"),
    *("private", "direct", "dm", "followers", "followers only", "friends", "protected"),
}
NO = {
    *("", "0", "0.0", "false", "f", "no", "n", "falsch", "nein", "faux", "non", "falso"),
    *("-", "na", "n/a", "nan", "null", "none", "\\n", "public", "unlisted"),
}
NOBODY = {"NULL", "NaN", "NA", "N/A", "#N/A", "\\N"}
DELETED = ("[deleted]", "[removed]")
ESSENTIALS = {"author", "text", "id", "date"}

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d")
_PADDED = re.compile(r"\d{15}0{2,}")
_WRAPPED = re.compile(r'(\d+)\.0|="(\d+)"')


class Rows:
    """Converts the fields of one file's rows. `column` returns all of one field's text afresh."""

    def __init__(self, file: File, context: Context, column: Callable[[str], Iterable[str]]) -> None:
        self._name = file.name
        self._context = context
        self._network = context.options.network.strip().lower() or DEFAULT_NETWORK
        self._dates = DateColumn(partial(column, "date"), context.options.day_first)
        self._is_padded = cache(lambda field: _is_padded(column(field)))

    def convert(self, fields: dict[str, str]) -> list[Outcome]:
        """A field may be absent or empty."""
        author, key, text = fields.get("author", ""), fields.get("id"), fields.get("text", "")
        if author in NOBODY:
            return [Skip(Reason.NO_AUTHOR)]
        source = self._network
        outcomes: list[Outcome] = []
        if not author.isalnum() or author[-2:] == "00":
            if self._is_rounded("author", author):
                return [Skip(Reason.ROUNDED_ID, _rounding(f"author id ({author})"))]
            author = _whole(author)
        if not ESSENTIALS.issuperset(fields):
            source = fields.get("network", "").lower() or source
            outcomes = _about(source, author, fields)
            if outcomes and isinstance(outcomes[-1], Skip):
                return outcomes
            if (title := fields.get("title")) and not text.startswith(title):
                text = f"{title}\n{'' if text in DELETED else text}"
        if author in DELETED or text in DELETED:
            return [Skip(Reason.DELETED)]
        if text[:4] == "RT @":
            return [Skip(Reason.REPOST)]
        if key and (not key.isalnum() or key[-2:] == "00"):
            key = self._post_id(key)
        if "&" in text or "<" in text:
            text = any_to_text(text)
        outcomes.append(Post(source, author, key or None, text, self._dates.read(fields.get("date", ""))))
        return outcomes

    def _post_id(self, key: str) -> str | None:
        if not self._is_rounded("id", key):
            return _whole(key)
        self._context.note(f"{self._name}: {_rounding('post ids')} The posts were imported without them.")
        return None

    def _is_rounded(self, field: str, key: str) -> bool:
        return bool(_ROUNDED.fullmatch(key) or (_PADDED.fullmatch(key) and self._is_padded(field)))


def read_table(file: File, context: Context) -> Iterator[Record]:
    read = partial(table_rows, file, wanted_columns(context.options.columns))

    def column(field: str) -> Iterator[str]:
        return (fields.get(field, "") for _, fields in read() if isinstance(fields, dict))

    rows = read(context.meter(file))
    items = ((line, bad_row(row) if isinstance(row, Fault) else row) for line, row in rows)
    return convert_items(file.name, items, Rows(file, context, column).convert)


def bad_row(fault: Fault) -> Skip:
    return Skip(Reason.BAD_ROW, f"{fault.cause.capitalize()}.")


def _about(source: str, author: str, fields: Mapping[str, str]) -> list[Outcome]:
    """The author's profile if the row has one, then a Skip if a flag rules the post out."""
    flags = {field: fields.get(field, "").lower() for field in FLAGS}
    reasons = [FLAGS[field] for field, value in flags.items() if value in YES]
    if opts_out(fields.get("bio")):
        reasons.insert(0, Reason.OPTED_OUT)
    if not reasons and (unclear := [field for field, value in flags.items() if value not in NO]):
        cause = f"“{fields[unclear[0]][:60]}” is neither yes nor no, in the column for {unclear[0]}."
        return [Skip(Reason.BAD_ROW, f"{cause} Write yes or no, or choose no column for it.")]
    name, handle, link, email = (fields.get(field, "") for field in ("name", "handle", "link", "email"))
    opted_out = Reason.OPTED_OUT in reasons
    if reasons and not opted_out:
        return [Skip(reasons[0])]
    known = name or handle or link or email or opted_out
    profile: list[Outcome] = [Profile(source, author, name, handle, link, email, opted_out)] if known else []
    return [*profile, *map(Skip, reasons[:1])]


def _whole(key: str) -> str:
    """pandas writes 7 as 7.0 in a column with gaps, and exports write ="7" so that Excel cannot round it."""
    match = _WRAPPED.fullmatch(key)
    return match[1] or match[2] if match else key


def _is_padded(column: Iterable[str]) -> bool:
    """Excel keeps 15 digits and shows zeros for the rest. One id may end so by chance, but not all."""
    long_ids = (key for key in column if len(key) > 16 and key.isdecimal())
    count = 0
    for key in long_ids:
        if not _PADDED.fullmatch(key):
            return False
        count += 1
    return count > 1


def _rounding(what: str) -> str:
    return (
        f"A spreadsheet such as Excel rounded the {what}, so different ones look alike. "
        "Use the original file, or open it with that column as text."
    )
