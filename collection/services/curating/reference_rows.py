"""Finding a name in a campaign's reference list, and what its row says in the campaign's terms."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest

from django.db.models import QuerySet

from collection.matching import name_key, without_article
from collection.models import Campaign, ReferenceList, ReferenceName, ReferenceRow
from collection.reference import DESCRIPTION, readings_of, split_qualifier
from collection.reference.cells import NO_VALUE, CellReading
from collection.services.curating import combinations
from collection.services.curating.listings import ReferenceListing
from collection.target import AttributeValue
from muster.compiled import compiled
from muster.errors import MusterError

MOST_CANDIDATES = 2000


@dataclass(frozen=True)
class ListedThing:
    """What the rows with one identifier say together."""

    number: int
    identifier: str
    name: str
    cells: Mapping[str, str]

    def has(self, qualifier: str) -> bool:
        """Whether a cell, or the brackets in its name, hold this text."""
        texts = [split_qualifier(self.name)[1], *self.cells.values()]
        return name_key(qualifier) in {name_key(part) for text in texts for part in text.split("|") if part}


@dataclass(frozen=True)
class ListedFacts:
    """A thing's values and fields, as far as its row gives them."""

    thing: ListedThing
    readings: Mapping[str, Sequence[CellReading]]
    """By attribute. One that the row lacks is left out, and one whose value is not collected is empty."""
    fields: Mapping[str, str]

    @property
    def is_collected(self) -> bool:
        return all(self.readings.values())

    def choose(self, preferred: Collection[str]) -> dict[str, CellReading]:
        """One reading for each attribute, with one of these value ids where the row gives several."""
        return {
            attribute: min(readings, key=lambda reading: reading[0].id not in preferred)
            for attribute, readings in self.readings.items()
            if readings
        }

    def listing(self, campaign: Campaign, chosen: Mapping[str, CellReading]) -> ReferenceListing:
        """What an entity keeps of this. A value of an open attribute is stored here if it is new."""
        values: list[str | None] = []
        details = dict(self.fields)
        for place, attribute in enumerate(campaign.scheme.attributes):
            value, number = chosen.get(attribute.name, (None, ""))
            if value and not value.id:
                value = replace(value, id=combinations.store_write_in(campaign, place, value.name))
            values.append(value.id if value else None)
            if number:
                details[attribute.field] = number
        return ReferenceListing(
            id=self.thing.identifier, name=self.thing.name, values=values, details=details
        )

    def agrees_with(self, values: Mapping[str, AttributeValue]) -> bool:
        return all(
            values[attribute].id in (value.id for value, _ in readings)
            for attribute, readings in self.readings.items()
            if attribute in values
        )

    def agrees_with_details(self, campaign: Campaign, details: Mapping[str, str]) -> bool:
        """Whether the row has the same fields, and the same number or date behind each bin."""
        listed = {label: [text] for label, text in self.fields.items()}
        for attribute in campaign.scheme.attributes:
            listed[attribute.field] = [
                number for _, number in self.readings.get(attribute.name, ()) if number
            ]
        return all(
            name_key(text) in map(name_key, listed[label])
            for label, text in details.items()
            if listed.get(label)
        )


def find(reference: ReferenceList, name: str, language: str) -> tuple[list[ListedThing], bool]:
    """The things of this name, and whether they are sure to be called so.

    They are not if the name ends in a qualifier, as "Hamlet (1921)" does, that none of them has, or if it
    is found only without its article, since "El Salvador" need not be "Salvador".
    """
    if things := _named(reference, name):
        return things, True
    if (shorter := without_article(name, language)) != name and (things := _named(reference, shorter)):
        return things, False
    bare, qualifier = split_qualifier(name)
    things = _named(reference, bare) if qualifier else []
    fitting = [thing for thing in things if thing.has(qualifier)]
    return fitting or things, bool(fitting)


def _named(reference: ReferenceList, name: str) -> list[ListedThing]:
    # With one query for both steps, PostgreSQL may read a new list whole, as its statistics lag behind.
    return with_identifiers(reference, [each for (each,) in _identifiers(reference.pk, name_key(name))])


@compiled
def _identifiers(list_id: int, key: str) -> QuerySet[ReferenceName, tuple[str]]:
    return ReferenceName.objects.filter(reference_list=list_id, key=key).values_list("identifier")[
        :MOST_CANDIDATES
    ]


@compiled
def _rows(list_id: int, identifiers: list[str]) -> QuerySet[ReferenceRow]:
    return ReferenceRow.objects.filter(reference_list=list_id, identifier__in=identifiers)


def with_identifiers(reference: ReferenceList, identifiers: list[str]) -> list[ListedThing]:
    return things_of(reference, _rows(reference.pk, identifiers)) if identifiers else []


def things_of(reference: ReferenceList, rows: Iterable[ReferenceRow]) -> list[ListedThing]:
    by_identifier = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.number):
        by_identifier[row.identifier].append(row)
    things = []
    for identifier, its_rows in by_identifier.items():
        columns = zip_longest(*(row.cells.split("\t") for row in its_rows), fillvalue="")
        joined = ("|".join(dict.fromkeys(filter(None, column))) for column in columns)
        cells = dict(zip(reference.headings, joined, strict=False))
        things.append(ListedThing(its_rows[0].number, identifier, its_rows[0].name, cells))
    return things


def facts_of(campaign: Campaign, reference: ReferenceList, thing: ListedThing) -> ListedFacts:
    def cell(label: str) -> str:
        return thing.cells.get(reference.columns.get(label, ""), "")

    readings = {each.name: readings_of(each, cell(each.name)) for each in campaign.scheme.attributes}
    fields = {}
    for field in campaign.typed_fields:
        if cell(field.name).casefold() not in NO_VALUE:
            with suppress(MusterError):  # The worker is asked instead, as for an empty cell.
                fields[field.name] = field.read(cell(field.name))
    return ListedFacts(thing, {name: found for name, found in readings.items() if found is not None}, fields)


def descriptions(reference: ReferenceList, things: Sequence[ListedThing]) -> list[str]:
    """What tells namesakes apart. A column that the campaign does not use is shown only if it must be."""

    def described(headings: Iterable[str]) -> list[str]:
        cells = ([thing.cells.get(heading, "") for heading in headings] for thing in things)
        return [" · ".join(filter(None, each)).replace("|", ", ") for each in cells]

    def distinct(headings: Iterable[str]) -> int:
        return len(set(zip((thing.name for thing in things), described(headings), strict=True)))

    shown = [
        heading
        for heading in reference.headings
        if heading in reference.columns.values() or heading.casefold() == DESCRIPTION.casefold()
    ]
    for heading in reference.headings:
        if distinct([*shown, heading]) > distinct(shown):
            shown.append(heading)
    return described(shown)
