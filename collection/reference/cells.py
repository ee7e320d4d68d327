"""What a reference list's cell says of an attribute."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal

from collection.matching import name_key
from collection.target import AttributeKind, AttributeValue, ListAttribute
from collection.target.bins import parse_bin, read_date, read_number
from muster.errors import MusterError

# What databases and scripts write in an empty cell.
NO_VALUE = frozenset({"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "unknown"})
_QUOTES_AND_BRACKETS = "[]'\" "

CellReading = tuple[AttributeValue, str]
"""A value, and for a bin the number or date behind it."""


def readings_of(attribute: ListAttribute, cell: str) -> list[CellReading] | None:
    """The campaign's values that the cell gives, such as two for "Comedy|Horror".

    The result is None if the cell says nothing that can be read, and empty if the campaign lacks its values.
    """
    if not attribute.is_open and (value := attribute.value_named(cell)):
        return [(value, "")]
    if cell.casefold() in NO_VALUE:
        return None
    if attribute.kind == AttributeKind.CHOICE:
        parts = [cell, *cell.split("|"), *re.split("[|;,]", cell), *re.split("[|;,/]", cell)]
        values = (_choice(attribute, part.strip(_QUOTES_AND_BRACKETS)) for part in dict.fromkeys(parts))
        return [(value, "") for value in dict.fromkeys(values) if value]
    readings, is_readable = [], False
    for part in re.split("[|;]", cell):
        with suppress(MusterError):
            text = _number_or_date(attribute, part.strip()) if attribute.is_binned else part
            is_readable |= attribute.is_binned
            readings.append(attribute.read(text))
    return readings if readings or is_readable else None


def _choice(attribute: ListAttribute, text: str) -> AttributeValue | None:
    """The choice of that name or, for a number, the one that names its range, as "1950s" does for 1958."""
    if value := attribute.value_named(text):
        return value
    alike = [value for value in attribute.values if name_key(value.name) == name_key(text)]
    if not alike and text[:1].isdecimal():
        with suppress(MusterError):
            number = float(_number_or_date(attribute, text))
            bins = ((value, parse_bin(value.name, dates=False)) for value in attribute.values)
            alike = [value for value, span in bins if span and span.lower <= number <= span.upper]
    return alike[0] if len(alike) == 1 else None


def _number_or_date(attribute: ListAttribute, text: str) -> str:
    """The text as a worker would type it. A date stands for its year where a number is wanted."""
    text = unicodedata.normalize("NFKC", text)
    if attribute.kind == AttributeKind.DATE:
        return read_date(text).isoformat()
    if year_last := re.fullmatch(r"\d\d?[/.-]\d\d?[/.-](\d{4})", text):
        return year_last[1]
    if re.fullmatch(r"-?\d(?:\.\d+)?[eE][+-]?\d\d?", text):
        return f"{Decimal(text):f}"
    try:
        return f"{read_number(text):f}"
    except MusterError:
        return str(read_date(text).year)
