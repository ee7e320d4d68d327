"""Bins of a number or a date, such as 1960s or "10 to 20", and the bin that a typed number falls in.

Dates are handled as their day numbers.
"""

import calendar
import math
import re
import unicodedata
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from muster.errors import MusterError, TranslatableError
from muster.files.dates import AmbiguousDateError, parse_date

_NUMBER = r"-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?"
_DATE = r"\d{4}(?:-\d\d(?:-\d\d)?(?!\d))?"
_UNIT = r"(?:(?!to\b)[^\d\s+.-]+)?"
_BELOW = "<|under|below|before|less than|fewer than"
_UP_TO = "<=|≤|up to|at most|until"
_ABOVE = ">|over|above|after|more than"
_FROM = ">=|≥|from|at least|since"
_AND_BELOW = "(?:and|or) (?:under|below|less|fewer|before|earlier)"
_AND_ABOVE = r"\+|(?:and|or) (?:over|above|more|after|later|up)|onwards?"


class Bin(NamedTuple):
    """Both ends are inside the bin."""

    lower: float
    upper: float


def parse_bin(name: str, *, dates: bool) -> Bin | None:
    """The range that a bin's name states, either as a whole or in brackets at its end."""
    text = re.sub("[–—−]", "-", name.casefold())
    if bracketed := re.fullmatch(r".*\((.+)\)", text):
        text = bracketed[1]
    end = rf"[$€£¥]?(\d{{3}}0'?s|{_DATE if dates else _NUMBER})"
    unit = "" if dates else rf" ?{_UNIT}"
    if match := re.fullmatch(rf"(?:from )?{end}{unit} ?(?:-|to|\.\.) ?{end}{unit}", text):
        return Bin(_span(match[1], dates).lower, _span(match[2], dates).upper)
    if match := re.fullmatch(rf"(?:{_UP_TO}) ?{end}{unit}|{end}{unit} {_AND_BELOW}", text):
        return Bin(-math.inf, _span(match[1] or match[2], dates).upper)
    if match := re.fullmatch(rf"(?:{_FROM}) ?{end}{unit}|{end}{unit} ?(?:{_AND_ABOVE}){unit}", text):
        return Bin(_span(match[1] or match[2], dates).lower, math.inf)
    if match := re.fullmatch(rf"(?:{_BELOW}) ?{end}{unit}", text):
        return Bin(-math.inf, math.nextafter(_span(match[1], dates).lower, -math.inf))
    if match := re.fullmatch(rf"(?:{_ABOVE}) ?{end}{unit}", text):
        return Bin(math.nextafter(_span(match[1], dates).upper, math.inf), math.inf)
    match = re.fullmatch(rf"(?:the )?{end}", text)
    return _span(match[1], dates) if match else None


def _span(text: str, dates: bool) -> Bin:
    """All that one end of a range stands for: a decade, a year, a month, a day or a number."""
    if text.endswith("s"):
        first, last = text[:4], f"{text[:3]}9"
        return Bin(_span(first, dates).lower, _span(last, dates).upper)
    if not dates:
        return Bin(*[float(text.replace(",", ""))] * 2)
    year, *rest = map(int, text.split("-"))
    try:
        start = date(year, *[*rest, 1, 1][:2])
        last_month = start.month if rest else 12
        end = start if len(rest) == 2 else date(year, last_month, calendar.monthrange(year, last_month)[1])
    except ValueError:
        raise MusterError(f"“{text}” is not a date.") from None
    return Bin(start.toordinal(), end.toordinal())


def check_bins(bins: Mapping[str, Bin]) -> None:
    """Bins may share an end, which then belongs to the higher one, but may not otherwise overlap."""
    for name, each in bins.items():
        if each.lower > each.upper:
            raise MusterError(f"The range of “{name}” ends before it starts.")
    for (name, lower), (other, higher) in pairwise(sorted(bins.items(), key=lambda item: item[1])):
        if higher.lower < lower.upper or higher.lower == lower.lower:
            raise MusterError(f"The ranges of “{name}” and “{other}” overlap.")


def read_number(text: str) -> Decimal:
    """A number as people type it, in any script's digits, with a decimal point or comma."""
    digits = "".join(str(unicodedata.decimal(each, each)) for each in text if not each.isspace())
    digits = digits.replace("−", "-").replace("٫", ".").removeprefix("+")
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", digits):
        raise TranslatableError(
            "“%(text)s” could be thousands or a decimal. Write it without the comma, or with a point.",
            text=text,
        )
    if re.fullmatch(r"-?\d+,\d+", digits):
        digits = digits.replace(",", ".")
    if not re.fullmatch(rf"{_NUMBER}|-?\.\d+", digits):
        raise TranslatableError("“%(text)s” is not a number.", text=text[:100])
    return Decimal(digits.replace(",", ""))


def read_date(text: str) -> date:
    """A whole date in any usual spelling. One in which the day and month could be swapped is refused."""
    # The parser would make up a missing day, so there must be three numbers, or two beside a month's name.
    is_whole = len(re.findall(r"\d+", text)) + bool(re.search(r"[^\W\d]{3}", text)) >= 3
    try:
        moment = parse_date(text) if is_whole else None
    except AmbiguousDateError:
        raise TranslatableError(
            "“%(text)s” could have the day or the month first. Write it like 2024-03-31.", text=text
        ) from None
    if moment is None:
        raise TranslatableError("“%(text)s” is not a date. Write it like 2024-03-31.", text=text[:100])
    return moment.date()
