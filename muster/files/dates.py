"""Dates in any usual spelling. One without a time zone is taken as UTC."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cache

from dateutil import parser

from muster.errors import MusterError

NO_DATE = {
    "",
    "-",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "nat",
    "null",
    "none",
    "\\n",
    "0000-00-00",
    "0000-00-00 00:00:00",
}
ZONE_HOURS = {
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "MSK": 3,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
}
MONTH_LANGUAGES = "ca cs da de el es fi fr hu id it nb nl pl pt ro ru sv tr uk"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
_TWITTER = re.compile(r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d (?:\+0000|[PMCE][SD]T) \d{4}")
_EAST_ASIAN = re.compile(r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]")
_YEAR = re.compile(r"\d{4}|\d\d?([./ -])\w+\1\d\d")
_WORD = re.compile(r"[^\W\d_]+")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?:\s?[ap]m\b)?", re.IGNORECASE)
_ZONE_BESIDE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|[(\[].*[)\]]$|(?<=[+-]\d{4}) [A-Z]{3,5}$")


class AmbiguousDateError(MusterError):
    """Nothing tells whether the day or the month comes first."""


class DateColumn:
    """Reads the dates of one column.

    `values` returns all of the column's text afresh. It is called at most once, and only if a date
    such as 01/02/2024 turns up while `day_first` is None.
    """

    def __init__(self, values: Callable[[], Iterable[str]] = tuple, day_first: bool | None = None) -> None:
        self._values = values
        self._day_first = day_first

    def parse(self, text: str, line: int) -> datetime | None:
        """As `read`, with the line named in any error."""
        try:
            return self.read(text)
        except MusterError as error:
            raise type(error)(f"Line {line}: {error}", field=error.field) from None

    def read(self, text: str) -> datetime | None:
        """Return the date, or None for an empty cell. Raises MusterError if it is ambiguous or no date."""
        try:
            return parse_date(text, self._day_first)
        except AmbiguousDateError:
            orders = {order for value in self._values() if (order := _evident_order(value)) is not None}
            if len(orders) != 1:
                raise AmbiguousDateError(
                    f"“{text}” could have the day or the month first, and the other dates do not "
                    "settle it. Say which comes first, or write dates as 2024-12-31.",
                    field="day_first",
                ) from None
            self._day_first = orders.pop()
            return self.read(text)


def parse_date(text: str, day_first: bool | None = None) -> datetime | None:
    """Return the date as an aware datetime in UTC, or None if the text stands for no date."""
    try:
        try:
            moment = datetime.fromisoformat(text) if text[4:5] == "-" else _parse(text, day_first)
        except ValueError:
            moment = _parse(text, day_first)
        if moment is None or moment.tzinfo is UTC:
            return moment
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, ArithmeticError):
        raise MusterError(f"“{text[:60]}” is not a date. Write it as 2024-12-31.") from None


def looks_like_date(text: str, *, numbers: bool) -> bool:
    """Whether a cell of unknown meaning is a date. A bare number can be one only if `numbers` allows."""
    if not (numbers if _NUMBER.fullmatch(text) else _YEAR.search(text)):
        return False
    try:
        moment = parse_date(text, day_first=True)
    except MusterError:
        return False
    return moment is not None and 1900 <= moment.year <= 2100


def _parse(text: str, day_first: bool | None) -> datetime | None:
    text = text.strip()
    if text.lower() in NO_DATE:
        return None
    if len(text) > 100:
        raise ValueError(text)
    if _NUMBER.fullmatch(text):
        return _from_number(text.replace(",", "."))
    if _TWITTER.fullmatch(text):  # Millions of rows come so, and dateutil is ten times slower.
        return parsedate_to_datetime(text)
    return _from_words(text, _is_day_first(text, day_first))


def _from_number(text: str) -> datetime:
    """Read a year, a spreadsheet's day number, YYYYMMDD[hhmmss] or a Unix time, as its digits suggest."""
    number, digits = float(text), len(text.partition(".")[0])
    if digits == 4:
        return datetime(int(number), 1, 1, tzinfo=UTC)
    if digits == 5:
        return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    if digits in (8, 14):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:14] or '00'}")
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e10:
            return EPOCH + timedelta(seconds=number / per_second)
    raise ValueError(text)


def _from_words(text: str, day_first: bool) -> datetime:
    # dateutil reads GMT+2 as POSIX does, with the sign reversed; people do not.
    text = _ZONE_BESIDE_OFFSET.sub("", text)
    text = _EAST_ASIAN.sub(r"\1-\2-\3 ", text).replace("·", " ").replace("M - ", "M ")
    try:
        moment = parser.parse(text, default=datetime(1, 1, 1), dayfirst=day_first, tzinfos=_zone_offset)  # noqa: DTZ001
    except parser.ParserError:
        moment = _from_other_language(text)
    if moment.year < 1000:
        raise ValueError(text)
    return moment


def _from_other_language(text: str) -> datetime:
    """Read a day, a month's name, a year and an optional time, ignoring any other words."""
    clock = _CLOCK.search(text)
    day, year = sorted(map(int, re.findall(r"\d+", text[: clock.start()] if clock else text)))
    # The weekday comes first, and can look like a month: “mar” is also Tuesday.
    months = [_month_numbers()[word] for word in _WORD.findall(text.casefold()) if word in _month_numbers()]
    if not months or year < 1000:
        raise ValueError(text)
    return parser.parse(f"{year:04}-{months[-1]:02}-{day:02} {clock[0] if clock else ''}", yearfirst=True)


@cache
def _month_numbers() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.casefold().removeprefix("de ").removeprefix("d’").rstrip("."): number
        for language in ("en", *MONTH_LANGUAGES.split())
        for width in ("abbreviated", "wide")
        for number, name in get_month_names(width, locale=language).items()
    }


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in ZONE_HOURS:
        raise ValueError(name)
    return ZONE_HOURS[name] * 3600


def _is_day_first(text: str, day_first: bool | None) -> bool:
    """Whether to read this date with its day first."""
    match = _DAY_AND_MONTH.search(text)
    if not match or int(match[1]) == int(match[3]):
        return False
    for order in (_evident_order(text), day_first):
        if order is not None:
            return order
    if match[2] == ".":  # No country writes the month first with dots.
        return True
    raise AmbiguousDateError(f"“{text}” could have the day or the month first. Write it as 2024-12-31.")


def _evident_order(text: str) -> bool | None:
    """Whether the day comes first, if a number above 12 shows it; otherwise None."""
    match = _DAY_AND_MONTH.search(text)
    if not match or (int(match[1]) > 12) == (int(match[3]) > 12):
        return None
    return int(match[1]) > 12
