"""The campaign's extra fields as rows: a name, a type, a range or choices, and whether it is required."""

import csv
import re
from collections.abc import Sequence
from math import isfinite
from typing import Any

from collection.fields import FieldKind, TypedField
from collection.forms.campaign.rows import RowColumn, RowFormat, Rows
from collection.target.bins import parse_bin
from collection.target.parsing import LONGEST_TEXT
from muster.errors import MusterError

REQUIRED, OPTIONAL = "required", "optional"
NEEDS = {REQUIRED: REQUIRED, "yes": REQUIRED, OPTIONAL: OPTIONAL, "no": OPTIONAL}
KINDS = {kind.value: kind.value for kind in FieldKind} | {"url": FieldKind.LINK.value}


def split_fields(text: str) -> Rows:
    """Cells are separated by tabs, as a spreadsheet copies them, or else by bars."""
    if len(text) > LONGEST_TEXT:
        raise MusterError(f"That is too long: the limit is {LONGEST_TEXT:,} characters.")
    lines = [line for line in text.splitlines() if line.strip()]
    rows = [[cell.strip() for cell in line.split("\t" if "\t" in line else "|")] for line in lines]
    has_headings = len(rows) > 1 and "".join(rows[0][1:2]).casefold() in ("type", "kind")
    return [field_row(*row) for row in rows[has_headings:]]


def field_row(name: str, *cells: str) -> list[str]:
    """Sort the cells after a name into their columns. Any of them can be left out."""
    rest = [cell for cell in cells if cell]
    bare_name = name.removesuffix(f"({OPTIONAL})").strip()
    need = REQUIRED if bare_name == name else OPTIONAL
    kind = KINDS[rest.pop(0).casefold()] if rest and rest[0].casefold() in KINDS else FieldKind.TEXT.value
    for place in (-1, 0):
        if rest and rest[place].casefold() in NEEDS:
            need = NEEDS[rest.pop(place).casefold()]
            break
    if len(rest) > (kind in (FieldKind.NUMBER, FieldKind.CHOICE)):
        raise MusterError(
            f"After “{bare_name}” comes its type ({', '.join(FieldKind)}), then a number's range or the "
            f"choices, then “{OPTIONAL}” if it is. “{rest[-1][:100]}” does not fit there."
        )
    return [bare_name, kind, "".join(rest), need]


def join_field(row: Sequence[str]) -> str:
    return ("\t" if "|" in "".join(row) else " | ").join(filter(None, row))


def read_fields(rows: Rows) -> list[dict[str, Any]]:
    fields = []
    for name, kind, allowed, need in rows:
        limits: dict[str, Any] = {}
        if allowed and kind == FieldKind.NUMBER:
            limits = read_range(name, allowed)
        elif kind == FieldKind.CHOICE:
            limits = {"choices": read_choices(allowed)}
        fields.append(TypedField(name, need != OPTIONAL, kind, **limits).stored())
    return fields


def read_range(name: str, text: str) -> dict[str, float]:
    found = parse_bin(text, dates=False)
    # An end that is left out of its range, as in "under 10", is read as a number with endless decimals.
    if not found or any(float(f"{end:.15g}") != end or 0 < abs(end) < 1e-300 for end in found):
        raise MusterError(f"Write the range of “{name}” like “1 to 500”, “at least 0” or “at most 10”.")
    return {name: end for name, end in zip(("minimum", "maximum"), found, strict=True) if isfinite(end)}


def read_choices(text: str) -> list[str]:
    """Choices are separated by semicolons or else by commas, and can stand in quotation marks."""
    if len(text) > LONGEST_TEXT:
        raise MusterError(f"The choices are too long: the limit is {LONGEST_TEXT:,} characters.")
    separator = ";" if ";" in re.sub('"[^"]*"', "", text) else ","
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]


def row_of(field: TypedField) -> list[str]:
    bounds = field.bounds
    if len(bounds) == 2:
        allowed = " to ".join(bounds.values())
    elif bounds:
        allowed = f"at least {bounds['minimum']}" if "minimum" in bounds else f"at most {bounds['maximum']}"
    else:
        allowed = ", ".join(map(quoted_choice, field.choices))
    return [field.name, field.kind, allowed, REQUIRED if field.required else OPTIONAL]


def quoted_choice(choice: str) -> str:
    return '"' + choice.replace('"', '""') + '"' if re.search('[,;"]', choice) else choice


FIELD_ROWS = RowFormat(
    "fields",
    "field",
    [
        RowColumn("Field"),
        RowColumn("Type", options=[kind.value for kind in FieldKind]),
        RowColumn("Range or choices", "Range (1 to 5) or choices (red, green)"),
        RowColumn("Needed", options=[REQUIRED, OPTIONAL]),
    ],
    split_fields,
    join_field,
)
