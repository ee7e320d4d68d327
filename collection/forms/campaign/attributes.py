"""The inputs for a campaign's attributes, whose values and shares are edited in rows."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django import forms

from collection.forms.campaign.rows import RowColumn, RowFormat, RowsAndText, RowsField
from collection.forms.widgets import text_input
from collection.services.campaigns.terms import AttributeTerms
from collection.target import MOST_ATTRIBUTES, AttributeKind
from collection.target.parsing import split_target, weigh_rows

KIND_LABELS = {
    AttributeKind.CHOICE: "Choosing one of the values",
    AttributeKind.NUMBER: "Typing a number, which falls in one of the ranges",
    AttributeKind.DATE: "Giving a date, which falls in one of the ranges",
    AttributeKind.OPEN: "Writing in any value",
}
ATTRIBUTE_PARTS = ("attribute", "kind", "asks_for", "limit", "target")
ATTRIBUTE_NUMBERS = range(1, MOST_ATTRIBUTES + 1)


def join_value(row: Sequence[str]) -> str:
    """In quotation marks, a value without a share is read back whole, whatever commas and numbers it has."""
    value, share = row
    return f"{value}, {share}" if share else f"“{value}”"


VALUE_ROWS = RowFormat(
    "values", "value", [RowColumn("Value"), RowColumn("Share", "equal")], split_target, join_value
)


def attribute_fields(number: int) -> dict[str, forms.Field]:
    """The fields for one attribute. Only the first must be filled in."""
    is_first = number == 1
    fields: dict[str, forms.Field] = {
        "attribute": forms.CharField(
            label="What should the list be balanced by?" if is_first else f"Attribute {number}",
            required=is_first,
            widget=text_input("borough" if is_first else "cuisine"),
        ),
        "kind": forms.ChoiceField(
            label="Workers give it by", choices=list(KIND_LABELS.items()), required=False
        ),
        "asks_for": forms.CharField(label="What do workers type?", required=False, widget=text_input("Year")),
        "limit": forms.IntegerField(label="Most entities with any one value", required=False, min_value=1),
        "target": RowsField(
            VALUE_ROWS,
            weigh_rows,
            "Bronx\nBrooklyn\nManhattan" if is_first else "Chinese\nItalian\nMexican",
            label="Values and their shares" if is_first else f"Values of attribute {number}",
            help_text="Type one a line, or paste one or two columns from a spreadsheet. Values alone get "
            "equal shares. A share is a count or a percentage, as in “Bronx, 30%”.",
        ),
    }
    return {numbered(name, number): field for name, field in fields.items()}


def numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name}_{number}"


def initial_attribute(attribute: AttributeTerms, number: int) -> dict[str, Any]:
    is_even = set(attribute.target.values()) == {1}
    rows = [[value, "" if is_even else share_text(weight)] for value, weight in attribute.target.items()]
    parts = [attribute.name, attribute.kind, attribute.asks_for, attribute.limit, RowsAndText(rows)]
    return {numbered(name, number): part for name, part in zip(ATTRIBUTE_PARTS, parts, strict=True)}


def take_attributes(given: dict[str, Any]) -> list[AttributeTerms]:
    """Remove the attributes' fields from the form's data, and return the attributes that are in use."""
    attributes = []
    for number in ATTRIBUTE_NUMBERS:
        name, kind, asks_for, limit, target = (
            given.pop(numbered(part, number), None) for part in ATTRIBUTE_PARTS
        )
        if name or target:
            attributes.append(
                AttributeTerms(name or "", target or {}, kind or AttributeKind.CHOICE, asks_for or "", limit)
            )
    return attributes


def share_text(weight: float) -> str:
    """Format a share. A zero is added to three decimals, which could be read back as thousands."""
    text = f"{Decimal(str(weight)).normalize():f}"
    return f"{text}0" if len(text.partition(".")[2]) == 3 else text
