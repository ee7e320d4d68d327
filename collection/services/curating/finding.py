"""Filtering and sorting a campaign's entities by their values and fields."""

import math
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.db.models import (
    Case,
    Expression,
    F,
    FloatField,
    Func,
    OrderBy,
    Q,
    QuerySet,
    TextField,
    Value,
    When,
)
from django.db.models.fields.json import KeyTextTransform, KeyTransform
from django.db.models.functions import Cast, Concat, Lower, NullIf, StrIndex
from django.db.models.lookups import Regex

from collection.fields import VALUE_PREFIX, FieldKind, TypedField
from collection.models import Campaign, Entity
from collection.target import Scheme
from collection.target.bins import parse_bin
from muster.errors import MusterError
from muster.web.listing import by_id_if_few, searched

EMPTY = "(empty)"
PLAIN_SORTS = {"name": "key", "mentions": "mentions", "named": "pk"}


@dataclass(frozen=True)
class EntityFilter:
    state: str = Entity.State.COLLECTED
    search: str = ""
    values: Sequence[str] = ()
    """Values' labels. An entity must have one of those that are given for each attribute."""
    details: Mapping[str, str] = field(default_factory=dict)
    """By field: some of its text, a choice, a range of numbers or dates, or `EMPTY`."""


class FieldText(Func):
    """The text of one field. Django's own lookup would take a name such as "2020" for a place in an array."""

    template = "(%(expressions)s)"
    arg_joiner = " ->> "
    output_field = TextField()

    def __init__(self, name: str) -> None:
        super().__init__(F("details"), Cast(Value(name), TextField()))

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "(SELECT value FROM json_each(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") WHERE key = ", **context)


def find(campaign: Campaign, wanted: EntityFilter) -> QuerySet[Entity]:
    rows = campaign.entities.filter(state=wanted.state)
    if wanted.values:
        rows = rows.filter(combination__in=combinations_with(campaign.scheme, wanted.values))
    fields = {each.name: each for each in campaign.detail_fields}
    for name, text in wanted.details.items():
        if name not in fields:
            raise MusterError(f"This list has no field “{name[:100]}”.", field="field")
        rows = with_field(rows, fields[name], " ".join(text.replace("\0", "").split()))
    return searched(rows, ["name", "combination__name"], wanted.search)


def combinations_with(scheme: Scheme, labels: Sequence[str]) -> list[int]:
    by_attribute = defaultdict(set)
    for attribute, value in map(scheme.find_value, labels):
        by_attribute[attribute.name].add(value.id)
    return [
        pk
        for pk, values in scheme.stored.items()
        if all(allowed.intersection(values) for allowed in by_attribute.values())
    ]


def with_field(rows: QuerySet[Entity], typed: TypedField, text: str) -> QuerySet[Entity]:
    alias = f"content_{len(rows.query.annotations)}"
    test: tuple[str, object]
    content: Expression = FieldText(typed.name)
    if text == EMPTY and text not in typed.choices:
        test = ("isnull", True)
    elif typed.kind in (FieldKind.NUMBER, FieldKind.DATE):
        content, test = comparable(typed), ("range", range_of(typed, text))
    elif typed.kind == FieldKind.CHOICE:
        test = ("exact", next((each for each in typed.choices if each.casefold() == text.casefold()), text))
    else:
        return searched(rows.alias(**{alias: content}), [alias], text)
    return by_id_if_few(rows, rows.alias(**{alias: content}).filter(Q((f"{alias}__{test[0]}", test[1]))))


def range_of(typed: TypedField, text: str) -> tuple[float, float] | tuple[str, str]:
    """The lowest and highest content that a filter allows. It is written like the name of a bin."""
    is_date = typed.kind == FieldKind.DATE
    found = parse_bin(text, dates=is_date)
    if found is None:
        examples = (
            "2024-03-31, 2024-03, before 2020 or 2020 to 2024" if is_date else "5, 10 to 20 or under 10"
        )
        raise MusterError(f"Filter “{typed.name}” like this: {examples}.", field="field")
    if not is_date:
        return max(found.lower, -sys.float_info.max), min(found.upper, sys.float_info.max)
    first, last = (min(max(end, 1), date.max.toordinal()) for end in found)
    return date.fromordinal(math.ceil(first)).isoformat(), date.fromordinal(math.floor(last)).isoformat()


def comparable(typed: TypedField) -> Any:
    """A field's content in the order of its kind. It is null for text from before the field had that kind."""
    text = FieldText(typed.name)
    match typed.kind:
        case FieldKind.NUMBER:
            return Case(When(Regex(text, r"^-?[0-9]+(\.[0-9]+)?$"), then=Cast(text, FloatField())))
        case FieldKind.DATE:
            return Case(When(Regex(text, "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"), then=text))
        case FieldKind.CHOICE:
            # Where a choice stands in the text of all of them gives its rank, in one step for any number.
            all_choices = Value("\n".join(["", *typed.choices, ""]))
            line = Concat(Value("\n"), text, Value("\n"), output_field=TextField())
            return NullIf(StrIndex(all_choices, line), Value(0))
    return Lower(text)


def sort_keys(campaign: Campaign) -> dict[str, Any]:
    """What the entities can be sorted by. Values keep the target's order, and write-ins the alphabet's."""
    scheme = campaign.scheme
    keys: dict[str, Any] = {name: F(column) for name, column in PLAIN_SORTS.items()}
    for place, attribute in enumerate(scheme.attributes):
        if attribute.is_open:
            pair = KeyTransform(str(place), "combination__named_values")
            keys[VALUE_PREFIX + attribute.name] = Lower(KeyTextTransform("1", pair))
        else:
            # A combination's position counts through the attributes' values like the digits of a number.
            step, length = math.prod(scheme.mix.shape[place + 1 :]), scheme.mix.shape[place]
            keys[VALUE_PREFIX + attribute.name] = F("combination__position") / step % length
    return keys | {each.key: comparable(each) for each in campaign.detail_fields}


def in_order(campaign: Campaign, rows: QuerySet[Entity], sort: str) -> QuerySet[Entity]:
    """A leading minus reverses the order. Entities with nothing to sort by come last either way."""
    keys, name, descending = sort_keys(campaign), sort.removeprefix("-"), sort.startswith("-")
    if name not in keys:
        raise MusterError(f"Sort by one of: {', '.join(keys)}.", field="sort")
    # The plain columns are never null, and their indexes serve only an order that does not mention nulls.
    key = OrderBy(keys[name], descending=descending, nulls_last=None if name in PLAIN_SORTS else True)
    return rows.order_by(key, "-pk" if descending else "pk")
