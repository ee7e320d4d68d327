"""Turn one row of a table, or one flattened JSON object, into posts."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache, lru_cache, partial
from itertools import chain
from typing import Any

from muster.errors import MusterError
from muster.files.dates import AmbiguousDateError, DateColumn
from muster.files.headers import label_key
from recruit.sources import authors
from recruit.sources.attributes import values_by_author
from recruit.sources.authors import Byline
from recruit.sources.columns import Columns
from recruit.sources.context import ReadContext
from recruit.sources.flag_columns import FlagColumn
from recruit.sources.items import Converted, Skip
from recruit.sources.json_rows import joined_text
from recruit.sources.markup import any_to_text, is_removed
from recruit.sources.records import AuthorDetails, PostRecord, Reason

DETAILS = ("name", "handle", "link", "email")
# A row with several reasons is reported under the first, so that no other reason hides an opt-out.
PRECEDENCE = (Reason.OPTED_OUT, Reason.PRIVATE, Reason.BOT, Reason.DELETED, Reason.REPOST, Reason.NOT_A_POST)

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d")
_PADDED = re.compile(r"\d{15}0{2,}")
_WRAPPED = re.compile(r'(\d+)\.0|="(\d+)"')


class WholeColumns:
    """Decides what takes a whole column: the order of dates, and whether ids were rounded.

    `values` reads all of one field's cells from the file again.
    """

    def __init__(self, name: str, context: ReadContext, values: Callable[[str], Iterable[str]]) -> None:
        self._name, self._context = name, context
        self._dates = DateColumn(partial(values, "date"), context.options.day_first)
        self._is_padded = cache(lambda field: _is_padded(values(field)))

    def date(self, text: str) -> tuple[datetime | None, str]:
        """The date, or else the text that could not be read as one."""
        try:
            return self._dates.read(text), ""
        except AmbiguousDateError:
            if not self._context.is_preview:  # The rows beyond a preview may settle it.
                raise
        except MusterError:
            pass
        return None, text

    def post_id(self, key: str) -> str | None:
        if not self.is_rounded("id", key):
            return _unwrapped_id(key)
        cause = _rounding_message("post ids")
        self._context.note(f"{self._name}: {cause} The posts were imported without them.")
        return None

    def note_unassigned(self, heading: str) -> None:
        self._context.note(
            f"{self._name}: some cells of “{heading}” list several values, but not one for each co-author. "
            "Those cells were not kept, since they do not show whose value is which."
        )

    def is_rounded(self, field: str, key: str) -> bool:
        return bool(_ROUNDED.fullmatch(key) or (_PADDED.fullmatch(key) and self._is_padded(field)))


class RowReader:
    """Reads rows that have the same headings. `text_of` gives a cell's text, and `kept` has headings."""

    def __init__(
        self,
        columns: Columns,
        flags: list[FlagColumn],
        whole: WholeColumns,
        network: str,
        text_of: Callable[[Any], str],
        kept: Sequence[str] = (),
    ) -> None:
        self._flags, self._whole, self._network, self._text_of = flags, whole, network, text_of
        self._places = list(columns.positions.items())
        if (place := columns.unused_author_column) is not None:
            self._places.append(("other_name", place))
        if (place := columns.fallback_text_column) is not None:
            self._places.append(("fallback_text", place))
        has_author = bool(columns.key_of("author"))
        self._guest_ids = columns.guest_ids(columns.positions["author"]) if has_author else set()
        self._kept = {heading: place for place, heading in enumerate(columns.headings) if heading in kept}
        self._text_place = columns.positions.get("text")
        self._has_details = not columns.positions.keys().isdisjoint(DETAILS)
        self._lists = {
            field: authors.AuthorLists(_is_plural(columns.headings[place]), columns.values(place))
            for field, place in self._places
            if field == "author" or field in DETAILS
        }
        self._byline_in = lru_cache(maxsize=10_000)(self._find_byline)
        self._attributes_in = lru_cache(maxsize=10_000)(self._find_attributes)
        # twarc-csv writes a line break as a backslash and an n. Elsewhere that is somebody's text.
        self._escapes_lines = any(key.startswith(("twarc", "referencedtweetsre")) for key in columns.keys)

    def fields(self, cells: Sequence[Any]) -> dict[str, str]:
        text_of = self._text_of
        fields = {field: text_of(cells[place]) for field, place in self._places}
        if self._text_place is not None and isinstance(parts := cells[self._text_place], list):
            fields["text"] = joined_text(parts).strip()
        if "fallback_text" in fields and not fields.get("text"):
            fields["text"] = fields["fallback_text"]
        return fields

    def convert(self, cells: Sequence[Any]) -> list[Converted]:
        """Return the row's author details and a post for each author, or the reason to skip it."""
        fields = self.fields(cells)
        if not any(fields.values()):
            return []
        reason = self._reason_to_skip(cells) if self._flags else None
        if reason and reason != Reason.OPTED_OUT:
            return [Skip(reason)]
        byline = self._byline_in(fields.get("author", ""))
        if isinstance(byline, Skip):
            return [byline]
        if self._has_details and (skip := _deleted_or_bot(fields.get("handle") or fields.get("name", ""))):
            return [skip]
        source = fields.get("network", "").lower() or self._network
        outcomes: list[Converted] = []
        if self._has_details or self._kept or reason or byline.people != [fields["author"]]:
            profiles = self._profiles(source, byline, fields, opted_out=bool(reason))
            if self._kept and not reason:
                profiles = self._with_attributes(profiles, byline, cells)
            outcomes += profiles
        if reason or is_removed(fields.get("text", "")):
            return [*outcomes, Skip(reason or Reason.DELETED)]
        key, text = fields.get("id") or None, self._text(fields)
        # Only such an id can have been rounded or wrapped, and testing for that first is quicker.
        if key and (not key.isalnum() or key[-2:] == "00"):
            key = self._whole.post_id(key)
        date, unread_date = self._whole.date(fields.get("date", ""))
        for author in byline.people:
            outcomes.append(PostRecord(source, author, key, text, date, unread_date))
        return outcomes

    def _reason_to_skip(self, cells: Sequence[Any]) -> Reason | None:
        reasons, unclear = set(), None
        for place, _, check in self._flags:
            if text := self._text_of(cells[place]):
                try:
                    reasons.add(check(text))
                except MusterError as error:
                    unclear = error
        reasons.discard(None)
        if unclear and not reasons:
            raise unclear
        return min(filter(None, reasons), key=PRECEDENCE.index) if reasons else None

    def _find_byline(self, cell: str) -> Byline | Skip:
        if skip := _deleted_or_bot(cell):
            return skip
        if cell in self._guest_ids:
            return Skip(Reason.NO_AUTHOR)
        if self._whole.is_rounded("author", cell):
            return Skip(Reason.ROUNDED_ID, _rounding_message("author id"))
        if cell.isalnum() and not authors.is_nobody(cell):  # This is by far the commonest case.
            return Byline([cell], (0,), 1)
        listed = self._lists["author"].split(cell) if cell else []
        places = [place for place, each in enumerate(listed) if not authors.is_nobody(each)]
        people = [_unwrapped_id(listed[place]) for place in places]
        return Byline(people, tuple(places), len(listed)) if people else Skip(Reason.NO_AUTHOR)

    def _profiles(
        self, source: str, byline: Byline, fields: dict[str, str], opted_out: bool
    ) -> list[AuthorDetails]:
        people, other_name = byline.people, fields.get("other_name", "")
        if byline.entries == 1:
            name, handle, link, email = (_clean_detail(fields.get(field, "")) for field in DETAILS)
            name = "" if name in ("0", "-1") else name  # A guest's number, under the heading “author”.
            is_as_written = people[0] == fields["author"]
            if is_as_written and not (name or handle or link or email or opted_out or self._kept):
                return []
            if not is_as_written:
                # Somebody may have been stored or erased under the whole cell, such as ["Ann Lee"].
                other_name = other_name or fields["author"]
            return [AuthorDetails(source, people[0], name, handle, link, email, opted_out, other_name)]
        aligned = [
            byline.own_details([*map(_clean_detail, self._lists[field].split(fields[field]))])
            if field in fields
            else [""] * len(people)
            for field in DETAILS
        ]
        return [
            AuthorDetails(
                source, author, name, handle, link, email, opted_out, byline=other_name or fields["author"]
            )
            for author, name, handle, link, email in zip(people, *aligned, strict=True)
        ]

    def _with_attributes(
        self, profiles: list[AuthorDetails], byline: Byline, cells: Sequence[Any]
    ) -> list[AuthorDetails]:
        """Give each of the row's authors their values in the kept columns."""
        columns = [
            self._attributes_in(heading, self._text_of(cells[place]), byline.places, byline.entries)
            for heading, place in self._kept.items()
        ]
        return [
            profile._replace(attributes=tuple(chain(*own)))
            for profile, *own in zip(profiles, *columns, strict=True)
        ]

    def _find_attributes(
        self, heading: str, cell: str, places: tuple[int, ...], entries: int
    ) -> list[list[tuple[str, str]]]:
        """Return the heading and each value, for the authors at these places among a byline's entries."""
        if values := values_by_author(cell, entries):
            values = [values[place] for place in places]
        elif len(places) > 1:  # The cell may have no value for a placeholder such as “et al.”
            values = values_by_author(cell, len(places))
        if values is None:
            self._whole.note_unassigned(heading)
        return [[(heading, value) for value in own] for own in values or [[]] * len(places)]

    def _text(self, fields: dict[str, str]) -> str:
        text = fields.get("text", "")
        if len(fields.get("long_text", "")) > len(text):
            text = fields["long_text"]
        if self._escapes_lines:
            text = text.replace("\\n", "\n")
        if "&" in text or "<" in text:
            text = any_to_text(text)
        title = fields.get("title")
        # A reply's title is that of the post which it answers, and some tools make one of the text's start.
        if not title or title[:3].lower() == "re:":
            return text
        title = any_to_text(title)
        return text if text.startswith(title.rstrip(".…")) else f"{title}\n{text}"


def _deleted_or_bot(name: str) -> Skip | None:
    if name.casefold() in authors.DELETED:
        return Skip(Reason.DELETED)
    return Skip(Reason.BOT) if name == "AutoModerator" or name.endswith("[bot]") else None


def _is_plural(heading: str) -> bool:
    return bool(re.search("authors|creators|ids$|names$", label_key(heading)))


def _clean_detail(text: str) -> str:
    text = text.rstrip(";")
    return "" if not text or authors.is_nobody(text) or authors.is_object(text) else text


def _unwrapped_id(key: str) -> str:
    """Return 7 for 7.0, which pandas writes in a column with gaps, and for ="7", which is meant for Excel."""
    match = _WRAPPED.fullmatch(key)
    return match[1] or match[2] if match else key


def _is_padded(column: Iterable[str]) -> bool:
    """Whether Excel replaced the digits after the 15th by zeros. One id may end so by chance, but not all."""
    long_ids = (key for key in column if len(key) > 16 and key.isdecimal())
    count = 0
    for key in long_ids:
        if not _PADDED.fullmatch(key):
            return False
        count += 1
    return count > 1


def _rounding_message(what: str) -> str:
    return (
        f"A spreadsheet such as Excel rounded the {what}, so different ones look alike. "
        "Use the original file, or open it with that column as text."
    )
