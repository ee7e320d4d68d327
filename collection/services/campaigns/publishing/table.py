"""The published list: its rows, and its columns as a Frictionless Table Schema describes them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import orjson

from collection.fields import FieldKind, TypedField
from collection.models import Campaign, Entity
from collection.services.curating.confirmation import Confirmation, confirmations
from collection.target import ListAttribute
from muster.files.cells import protect
from muster.files.exports import write_csv, write_json

UNCONFIRMED = (Confirmation.UNCONFIRMED, Confirmation.DISPUTED)
TYPES: dict[str, dict[str, str]] = {
    FieldKind.NUMBER: {"type": "number"},
    FieldKind.DATE: {"type": "date"},
    FieldKind.LINK: {"type": "string", "format": "uri"},
}


@dataclass(frozen=True)
class PublishedColumn:
    name: str
    description: str
    cells: Sequence[str]
    schema: dict[str, Any]
    """Its type and constraints."""


@dataclass(frozen=True)
class PublishedTable:
    columns: Sequence[PublishedColumn]
    """The name comes first, and then the attributes in their order."""
    confirmations: Sequence[Confirmation]

    @property
    def headings(self) -> list[str]:
        """The columns' names, numbered where two would otherwise be the same."""
        headings: list[str] = []
        for column in self.columns:
            heading = name = " ".join(column.name.split())
            number = 1
            while heading.casefold() in map(str.casefold, headings):
                number += 1
                heading = f"{name} ({number})"
            headings.append(heading)
        return headings

    def schema(self) -> dict[str, Any]:
        fields = [
            {"name": protect(heading), "description": column.description, **column.schema}
            for heading, column in zip(self.headings, self.columns, strict=True)
        ]
        return {"fields": fields}

    def as_csv(self) -> bytes:
        return b"".join(write_csv(self.headings, self.rows({"number": Decimal})))

    def as_json(self) -> bytes:
        # A fragment keeps every digit of a number, which a float might not.
        literals = dict.fromkeys(("number", "boolean"), orjson.Fragment)
        return b"".join(write_json(self.headings, self.rows(literals)))

    def rows(self, converters: Mapping[str, Callable[[str], object]]) -> Iterator[Sequence[object]]:
        """The rows, with the cells of these types converted, and None for what is empty."""
        converted = []
        for column in self.columns:
            convert = converters.get(column.schema["type"], str)
            converted.append([convert(cell) if cell else None for cell in column.cells])
        return zip(*converted, strict=True)


def published_table(campaign: Campaign) -> PublishedTable:
    """The collected entities by name. The order in which they came would show whose they are."""
    collected = campaign.entities.filter(state=Entity.State.COLLECTED).order_by("key", "name", "combination")
    rows = list(collected.values("pk", "name", "combination", "details", "reference_id"))
    values = {each.pk: each.named_values for each in campaign.combinations.all()}
    found = confirmations(campaign)
    confirmed = [found[row["pk"]] for row in rows]

    columns = [
        text_column("name", "What was named, in its most given spelling.", [row["name"] for row in rows])
    ]
    for place, attribute in enumerate(campaign.scheme.attributes):
        cells = [values[row["combination"] or 0][place][1] for row in rows]
        columns.append(attribute_column(attribute, cells))
    for field in campaign.detail_fields:
        columns.append(field_column(field, [row["details"].get(field.name, "") for row in rows]))
    if any(row["reference_id"] for row in rows):
        ids = [row["reference_id"] or "" for row in rows]
        columns.append(text_column("reference_id", "Its id in the reference list, if that has it.", ids))
    columns.append(
        PublishedColumn(
            "confirmed",
            "Whether another person, the requester or the reference list confirmed it.",
            ["false" if each in UNCONFIRMED else "true" for each in confirmed],
            {"type": "boolean"},
        )
    )
    return PublishedTable(columns, confirmed)


def text_column(name: str, description: str, cells: Sequence[str]) -> PublishedColumn:
    return PublishedColumn(name, description, cells, {"type": "string"})


def attribute_column(attribute: ListAttribute, cells: Sequence[str]) -> PublishedColumn:
    if attribute.is_open:
        return text_column(attribute.name, "An attribute whose values people wrote in.", cells)
    constraints = {"required": True, "enum": [protect(value.name) for value in attribute.values]}
    schema = {"type": "string", "constraints": constraints}
    return PublishedColumn(attribute.name, "An attribute by which the list is balanced.", cells, schema)


def field_column(field: TypedField, cells: Sequence[str]) -> PublishedColumn:
    """The schema claims only what holds of every row, since a field can change after it is answered."""
    if not all(map(field.fits, set(cells))):
        return text_column(field.name, "A field with some content from before its present rules.", cells)
    constraints = {
        "required": (field.required and all(cells)) or None,
        "minimum": field.minimum,
        "maximum": field.maximum,
        "enum": [protect(choice) for choice in field.choices] or None,
    }
    schema = {
        **TYPES.get(field.kind, {"type": "string"}),
        "constraints": {name: rule for name, rule in constraints.items() if rule is not None},
    }
    return PublishedColumn(field.name, f"A field of type {field.kind}, given with each name.", cells, schema)
