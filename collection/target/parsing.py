"""Reading a target as people type or paste it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from collection.target.shares import check_weights
from muster.errors import MusterError

LONGEST_TEXT = 100_000
LONGEST_ENTRY = 500
PERCENT_SLACK = 1.0  # Thirds typed as 33% each add up to 99%.

_NUMBER = r"[-+−]?(?:\d+(?:[.,]\d+)*|[.,]\d+)(?: ?/ ?\d+)?\s?%?"
_EQUALS = r"(?<![<>])="  # In "<=10" it is part of the value.
_ENTRY = re.compile(rf'(?P<value>.*?)(?P<separator>(?:[,;:\t]|{_EQUALS})\s*"?)(?P<share>{_NUMBER})"?')
_SPACED_NUMBER = re.compile(rf"(?P<stem>.+) {_NUMBER}")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_THOUSANDS = r"(?<![\d,])[1-9]\d{0,2}(?:,\d{3})+(?!\d)"
# A number after one of these is a bound, and so part of the value: nothing is called "Under".
_BOUND = re.compile(
    r"(?:.*\W)?(?:under|over|below|above|before|after|since|until|than|to|at least|at most|[<>≤≥]=?) ?"
    r"\W?\d[\d.,:]*%?",
    re.IGNORECASE,
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+")
_HEADINGS = re.compile(r".*[,;\t] ?(shares?|counts?|weights?|quotas?|percent|target|wanted|%)", re.IGNORECASE)


def parse_target(text: str) -> dict[str, float]:
    """Read a typed or pasted target as a weight per value.

    Accepts one "value, share" a line (or with =, :, ; or a tab), "a=2,b=1" on one line, or values
    alone for equal shares. A share is a count, a decimal, a fraction or a percentage. A number
    that could be either a share or part of a value's name is refused.
    """
    return weigh_rows(split_target(text))


def split_target(text: str) -> list[tuple[str, str]]:
    """Each value in the text, with its share as it was written, which is empty if it has none."""
    if len(text) > LONGEST_TEXT:
        raise _refusal(f"The target is too long: the limit is {LONGEST_TEXT:,} characters.")
    return list(_entries(text))


def weigh_rows(rows: Iterable[Sequence[str]]) -> dict[str, float]:
    """Read rows of a value and its share as a weight per value."""
    shares: dict[str, str] = {}
    spellings: set[str] = set()
    for value, share in rows:
        if not value:
            raise _refusal(f"The share {share} has no value before it.")
        if value.casefold() in spellings:
            raise _refusal(f"“{value}” is in the target twice.")
        spellings.add(value.casefold())
        shares[value] = share

    given = {value: share for value, share in shares.items() if share}
    if given and (missing := [value for value in shares if value not in given]):
        raise _refusal(f"“{missing[0]}” has no share. Give every value a number, or none for equal shares.")
    weights = {value: _weight(value, given.get(value, "1")) for value in shares}
    check_weights(weights)
    _check_percentages(given, weights)
    return weights


def _entries(text: str) -> Iterator[tuple[str, str]]:
    lines = [line for raw in text.lstrip("\ufeff").splitlines() if (line := raw.strip().rstrip(",;\t "))]
    if len(lines) == 1:
        lines = _split_line(re.sub(" +", " ", lines[0]))
    if any(len(line) > LONGEST_ENTRY for line in lines):
        raise _refusal(f"A value or its share is too long: the limit is {LONGEST_ENTRY} characters.")
    has_headings = len(lines) > 1 and bool(_HEADINGS.fullmatch(lines[0]))
    if has_headings:
        del lines[0]
    entries = [_entry(line) for line in lines]
    if None in entries and all(_splits_digits(entry) for entry in entries if entry):
        entries = [None] * len(lines)
    if not has_headings:
        _refuse_doubtful_numbers(lines, entries)
    for line, entry in zip(lines, entries, strict=True):
        value = entry["value"] if entry else line
        if not _QUOTED.fullmatch(value.strip()) and (re.search(_EQUALS, value) or "\t" in value.strip()):
            raise _refusal(f"“{value}” does not end in a share, such as 2, 0.25 or 25%.")
        yield _tidy(value), entry["share"] if entry else ""


def _entry(line: str) -> re.Match[str] | None:
    """The line as a value, a separator and a share, unless its last number cannot be a share."""
    entry = None if _QUOTED.fullmatch(line) else _ENTRY.fullmatch(line)
    if not (entry and _splits_digits(entry)):
        return entry
    is_one_number = entry["separator"] == ":" or re.search(f"{_THOUSANDS}$", line)
    return None if (is_one_number and _BOUND.fullmatch(line)) or re.match(r"0\d", entry["share"]) else entry


def _splits_digits(entry: re.Match[str]) -> bool:
    """Whether the separator may be inside a number, as in 1,500 or 16:9. After a year it is not."""
    return entry["separator"] in (",", ":") and bool(re.search(r"(?<!\d)\d{1,3}$", entry["value"]))


def _refuse_doubtful_numbers(lines: list[str], entries: list[re.Match[str] | None]) -> None:
    """Refuse lines that can be read either way. All have shares or none has, so one sure line decides."""
    if all(entry and _splits_digits(entry) for entry in entries):
        doubtful = lines
    elif any(entries):
        # Beside lines with shares, "1,500" could still be a name whose share was left out.
        doubtful = [
            entry.string
            for entry in entries
            if entry and _splits_digits(entry) and re.search(f"{_THOUSANDS}$", entry.string)
        ]
    else:
        # In "Zone 1" and "Zone 2" the numbers are all that tells the values apart.
        spaced = (_SPACED_NUMBER.fullmatch(line) for line in lines if not _BOUND.fullmatch(line))
        doubtful = (
            lines if len({each["stem"].casefold() for each in spaced if each}) == len(lines) > 1 else []
        )
    if doubtful:
        raise _refusal(
            f"In “{doubtful[0]}”, the last number could be a share or part of the name. Put a comma and a "
            "space before a share, and put a name that has no share in quotation marks."
        )


def _split_line(line: str) -> list[str]:
    share = rf"(?:(?<!\d):|(?<=\d{{4}}):|: |{_EQUALS}) ?{_NUMBER}"
    if re.search(share, _QUOTED.sub("", line)):
        # A comma ends an entry only after a share, and not inside one such as 0,5.
        marked = re.sub(rf"({share}) ?(?:[,;]|$)", "\\1\n", line)
        return [part.strip() for part in marked.splitlines() if part.strip()]
    if re.fullmatch(_THOUSANDS, line):
        raise _refusal(f"“{line}” could be one value or several. Put each value on a line of its own.")
    # Where a space follows the commas between values, one between digits is part of a number.
    number = r"\d(?:,\d+)+" if re.search(", |;", line) else _THOUSANDS
    pieces = re.findall(rf"(?:{_QUOTED.pattern}|{number}|[^,;])+", line)
    parts = [part.strip() for part in pieces if part.strip()]
    is_number = [bool(re.fullmatch(_NUMBER, part)) for part in parts]
    if is_number == [False, True] * (len(parts) // 2):
        return [f"{value}={share}" for value, share in zip(parts[::2], parts[1::2], strict=True)]
    return parts


def _tidy(value: str) -> str:
    return " ".join(value.strip(" \t,;").strip('"“”').split())


def _weight(value: str, share: str) -> float:
    number = "".join(share.rstrip("%").split()).replace("−", "-")
    if _GROUPED.fullmatch(number):
        raise _refusal(
            f"The share of “{value}”, {share}, could be thousands or a decimal. "
            "Write thousands without a separator, and decimals with fewer or more than three places."
        )
    if re.fullmatch(_NUMBER, share):
        with suppress(ValueError, ZeroDivisionError, OverflowError):
            return float(Fraction(number.replace(",", ".")))
    raise _refusal(f"The share of “{value}”, {share}, is not a number.")


def _check_percentages(shares: Mapping[str, str], weights: Mapping[str, float]) -> None:
    percentages = {value for value, share in shares.items() if share.endswith("%")}
    if not percentages:
        return
    if any(weight and value not in percentages for value, weight in weights.items()):
        raise _refusal("Some shares are percentages and some are not. Use one kind for all.")
    total = sum(weights.values())
    if abs(total - 100) > max(PERCENT_SLACK, len(weights) / 2):
        raise _refusal(f"The percentages add up to {total:g}%, not 100%.")


def _refusal(message: str) -> MusterError:
    return MusterError(message, field="target")
