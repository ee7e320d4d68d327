"""Bins of a number or a date, such as 1960s or "10 to 20", and the bin that a typed number falls in.

Dates are handled as their day numbers.
"""

import calendar
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from muster.errors import MusterError, TranslatableError
from muster.files.dates import AmbiguousDateError, parse_date

_NUMBER = r"-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?"
_DATE = r"\d{4}(?:-\d\d(?:-\d\d)?(?!\d))?"
_UNIT = r"(?:(?!to\b)[^\d\s+.¼-¾⅐-⅞-]+)?"
# These words after a number change it. Capitals are kept for M alone, since 5m may be metres.
_FACTORS = {"k": 10**3, "thousand": 10**3, "M": 10**6, "million": 10**6, "bn": 10**9, "billion": 10**9}
_FACTORS |= {"bc": -1, "bce": -1}
_BELOW = "<|under|below|before|less than|fewer than|pre-"
_UP_TO = "<=|≤|up to|at most|until"
_ABOVE = ">|over|above|after|more than|post-"
_FROM = ">=|≥|from|at least|since"
_AND_BELOW = "(?:and|or) (?:under|below|less|fewer|before|earlier)"
_AND_ABOVE = r"\+|(?:and|or) (?:over|above|more|after|later|up)|onwards?|(?:-|to) ?(?:present|now|today)"


class Bin(NamedTuple):
    """Both ends are inside the bin."""

    lower: float
    upper: float


def parse_bin(name: str, *, dates: bool) -> Bin | None:
    """The range that a bin's name states, either as a whole or in brackets at its end."""
    text = re.sub("[–—−]", "-", name)
    bracketed = re.fullmatch(r"(.*?) ?\((.+)\)", text)
    for part in bracketed.group(2, 1) if bracketed else [text]:
        if found := _parse_range(part, dates):
            return found
    return None


def _parse_range(text: str, dates: bool) -> Bin | None:
    if not dates and re.search(r"(?<![\d.,])[1-9]\d{0,2}\.000(?!\d)", text):
        raise MusterError(f"In “{text}”, the point could mark thousands or decimals. Leave it out.")
    # In "5+ million" the unit belongs to the number.
    text = text if dates else re.sub(r"(?<=\d)\+ ?([^\W\d]+)$", r" \1+", text)
    end = rf"[$€£¥]?(\d{{3}}0['’]?s|{_DATE if dates else _NUMBER})" + ("()" if dates else rf" ?({_UNIT})")

    def ends(pattern: str) -> list[Bin]:
        match = re.fullmatch(pattern, text, re.IGNORECASE)
        parts = [each for each in match.groups() if each is not None] if match else []
        return _spans(parts[::2], parts[1::2], dates, is_money=bool(re.search("[$€£¥]", text)))

    if found := ends(rf"(?:from )?{end} ?(?:-|to|\.\.) ?{end}|between {end} and {end}"):
        return Bin(found[0].lower, found[1].upper)
    if found := ends(rf"(?:{_UP_TO}) ?{end}|{end} {_AND_BELOW}"):
        return Bin(-math.inf, found[0].upper)
    if found := ends(rf"(?:{_FROM}) ?{end}|{end} ?(?:{_AND_ABOVE}) ?{_UNIT}"):
        return Bin(found[0].lower, math.inf)
    if found := ends(rf"(?:{_BELOW}) ?{end}"):
        return Bin(-math.inf, math.nextafter(found[0].lower, -math.inf))
    if found := ends(rf"(?:{_ABOVE}) ?{end}"):
        return Bin(math.nextafter(found[0].upper, math.inf), math.inf)
    # Without a space, letters after a lone number are no unit, as in "80s" and "19th".
    found = ends(rf"(?:the )?(?!\d{{1,3}}['’]?[a-z]){end}")
    return found[0] if found else None


def _spans(numbers: Sequence[str], units: Sequence[str], dates: bool, *, is_money: bool) -> list[Bin]:
    """The ends of a range. In "1-5 million" the last unit serves for both, but not in "500-1k"."""
    keys = ["M" if unit == "M" or (is_money and unit == "m") else unit.casefold() for unit in units]
    spans = [_span(number.casefold(), dates) for number in numbers]
    factors = [_FACTORS.get(key, 1) for key in keys]
    if len(spans) == 2 and not keys[0] and (spans[0] <= spans[1] or factors[1] < 0):
        factors[0] = factors[1]
    # Decimals multiply exactly, so that 1.1k is 1100.
    return [
        Bin(*sorted(float(Decimal(str(end)) * factor) for end in span))
        for span, factor in zip(spans, factors, strict=True)
    ]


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
    decades = [name for name in bins if re.fullmatch(r"(?i:the )?\d{3}0'?s", name)]
    if len(decades) > 1 and all(re.search("00'?s$", name) for name in decades):
        raise MusterError(
            f"“{decades[0]}” could be a decade or a century. Give its years, as in “1800s (1800 to 1899)”."
        )
    for name, each in bins.items():
        if each.lower > each.upper:
            raise MusterError(f"The range of “{name}” ends before it starts.")
    for (name, lower), (other, higher) in pairwise(sorted(bins.items(), key=lambda item: item[1])):
        if higher.lower < lower.upper or higher.lower == lower.lower:
            raise MusterError(f"The ranges of “{name}” and “{other}” overlap.")


def read_number(text: str) -> Decimal:
    """A number as people type it, in any script's digits, with a decimal point or comma."""
    digits = "".join(str(unicodedata.decimal(each, each)) for each in text).strip()
    # A space between digits can only mark thousands, so "5 10" is no number.
    digits = re.sub(r"(?<!\d)\s|\s(?!\d)|[\s٬](?=\d{3}(?!\d))", "", digits)
    digits = digits.replace("−", "-").replace("٫", ".").removeprefix("+")
    if re.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3})+(\.\d{3}|,\d+)", digits):
        return Decimal(digits.replace(".", "").replace(",", "."))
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
    # The day is the one that is written, which the parser would move to UTC.
    without_zone = re.sub(r"(:\d\d(?:\.\d+)?) ?[+-]\d\d:?\d\d$", r"\1", text)
    try:
        moment = parse_date(without_zone) if is_whole else None
    except AmbiguousDateError:
        raise TranslatableError(
            "“%(text)s” could have the day or the month first. Write it like 2024-03-31.", text=text
        ) from None
    except MusterError:  # The parser's own message is in English.
        moment = None
    if moment is None:
        raise TranslatableError("“%(text)s” is not a date. Write it like 2024-03-31.", text=text[:100])
    return moment.date()
