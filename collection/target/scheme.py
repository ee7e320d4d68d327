"""A campaign's attributes and their values, under the names that people use."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property

from collection.matching import name_key
from collection.target.bins import Bin, read_date, read_number
from collection.target.mix import Mix, ValueId, ValueIds
from muster.errors import MusterError, TranslatableError

LONGEST_VALUE = 100
# A mix needs an attribute with quotas, so a campaign whose attributes are all open gets one with this value.
ANYTHING: ValueId = "*"


class AttributeKind(StrEnum):
    CHOICE = auto()
    NUMBER = auto()
    DATE = auto()
    OPEN = auto()


BINNED = (AttributeKind.NUMBER, AttributeKind.DATE)


@dataclass(frozen=True)
class AttributeValue:
    id: ValueId
    """Empty for a write-in that the campaign does not have yet."""
    name: str
    weight: float = 0
    quota: int = 0
    keywords: str = ""
    bin: Bin | None = None
    promoted: bool = False
    merged_into: ValueId | None = None


@dataclass(frozen=True)
class ListAttribute:
    name: str
    kind: str = AttributeKind.CHOICE
    field: str = ""
    """What workers type for a binned attribute, such as "Year". It is kept among the entity's details."""
    limit: int | None = None
    """For an open attribute, the most entities that may share a value."""
    values: Sequence[AttributeValue] = ()

    @property
    def is_open(self) -> bool:
        return self.kind == AttributeKind.OPEN

    @property
    def is_binned(self) -> bool:
        return self.kind in BINNED

    def value_named(self, name: str) -> AttributeValue | None:
        """Write-ins match whatever their accents and punctuation, and follow merges."""
        value = self._by_spelling.get(self._spelling(name))
        if value and value.merged_into:
            return next(each for each in self.values if each.id == value.merged_into)
        return value

    def read(self, text: str) -> tuple[AttributeValue, str]:
        """The value that a worker's text stands for, and for a bin also their number or date, tidied."""
        text = " ".join(text.split())
        if not text and self.kind == AttributeKind.CHOICE:
            raise TranslatableError("Choose its %(attribute)s.", attribute=self.name)
        if not text:
            raise TranslatableError("Give its %(attribute)s.", attribute=self.field or self.name)
        if self.is_binned:
            return self._read_binned(text)
        if value := self.value_named(text):
            return value, ""
        if not self.is_open:
            raise TranslatableError(
                "“%(text)s” is not one of the choices for %(attribute)s.",
                text=text[:100],
                attribute=self.name,
            )
        if len(text) > LONGEST_VALUE or not name_key(text):
            raise TranslatableError(
                "Give its %(attribute)s in words, within %(most)s characters.",
                attribute=self.name,
                most=LONGEST_VALUE,
            )
        return AttributeValue("", text), ""

    def bins_holding(self, text: str) -> tuple[list[AttributeValue], str]:
        """The bins that a number or a date is in, which are two at a shared end, and the text tidied."""
        if self.kind == AttributeKind.DATE:
            day = read_date(text)
            number, tidy = float(day.toordinal()), day.isoformat()
        else:
            exact = read_number(text)
            number, tidy = float(exact), f"{exact.normalize():f}"
        return [each for each in self.values if each.bin and each.bin.lower <= number <= each.bin.upper], tidy

    def _read_binned(self, text: str) -> tuple[AttributeValue, str]:
        holding, tidy = self.bins_holding(text)
        if not holding:
            choices = ", ".join(each.name for each in self.values if each.quota)
            raise TranslatableError(
                "%(text)s is in none of the ranges for %(attribute)s: %(ranges)s.",
                text=tidy,
                attribute=self.name,
                ranges=choices,
            )
        return max(holding, key=lambda each: each.bin or ()), tidy

    def _spelling(self, name: str) -> str:
        return name_key(name) if self.is_open else " ".join(name.split()).casefold()

    @cached_property
    def _by_spelling(self) -> dict[str, AttributeValue]:
        return {self._spelling(value.name): value for value in self.values}


@dataclass(frozen=True)
class Scheme:
    attributes: Sequence[ListAttribute]
    """Those with quotas come before the open ones."""
    size: int
    crossed: bool = False
    keeps_surplus: bool = False
    stored: Mapping[int, ValueIds] = field(default_factory=dict)
    """The combinations that have a row, by its id. Each has one value for each attribute."""

    @cached_property
    def balanced(self) -> list[ListAttribute]:
        return [attribute for attribute in self.attributes if not attribute.is_open]

    @cached_property
    def balanced_values(self) -> list[AttributeValue]:
        return [value for attribute in self.balanced for value in attribute.values]

    @cached_property
    def mix(self) -> Mix:
        quotas = [{value.id: value.quota for value in each.values} for each in self.balanced]
        limits = [each.limit or 0 for each in self.attributes if each.is_open]
        return Mix(quotas or [{ANYTHING: self.size}], limits, self.crossed, self.keeps_surplus)

    @cached_property
    def values(self) -> dict[ValueId, AttributeValue]:
        return {value.id: value for attribute in self.attributes for value in attribute.values}

    @cached_property
    def labels(self) -> dict[ValueId, str]:
        """Each value's name, after its attribute's if another attribute has a value of the same name."""
        uses = Counter(value.name.casefold() for value in self.values.values())
        return {
            value.id: value.name if uses[value.name.casefold()] == 1 else f"{attribute.name}: {value.name}"
            for attribute in self.attributes
            for value in attribute.values
        }

    @cached_property
    def combinations(self) -> dict[int, ValueIds]:
        """The stored combinations, in the form that the mix takes."""
        prefix = () if self.balanced else (ANYTHING,)
        return {pk: prefix + values for pk, values in self.stored.items()}

    @cached_property
    def combination_ids(self) -> dict[ValueIds, int]:
        return {values: pk for pk, values in self.combinations.items()}

    @cached_property
    def stored_ids(self) -> dict[ValueIds, int]:
        return {values: pk for pk, values in self.stored.items()}

    def name_of(self, combination_id: int) -> str:
        return joined(self.values[value] for value in self.stored[combination_id])

    def find_value(self, label: str) -> tuple[ListAttribute, AttributeValue]:
        """The value that a requester means by its name, or by "attribute: name"."""
        found = []
        # A label is never in doubt, even if a worker has written in something that is spelled nearly so.
        labelled = [
            each for each in self.attributes if any(self.labels[value.id] == label for value in each.values)
        ]
        for attribute in labelled or self.attributes:
            prefix, _, rest = label.partition(":")
            is_qualified = prefix.strip().casefold() == attribute.name.casefold()
            if value := attribute.value_named(label) or (
                attribute.value_named(rest) if is_qualified else None
            ):
                found.append((attribute, value))
        if len(found) > 1:
            choices = " or ".join(f"“{self.labels[value.id]}”" for _, value in found)
            raise MusterError(f"Say which is meant: {choices}.", field="value")
        if not found:
            names = " or ".join(attribute.name for attribute in self.attributes)
            raise MusterError(f"“{label[:100]}” is not one of the choices for {names}.", field="value")
        return found[0]

    def read(
        self, texts: Mapping[str, str], *, bins_by_name: bool = False
    ) -> tuple[list[AttributeValue], dict[str, str]]:
        """A value of each attribute, and the numbers and dates behind the binned ones, by their fields.

        `texts` is keyed by attribute. Only requesters may name a bin.
        """
        if unknown := texts.keys() - {attribute.name for attribute in self.attributes}:
            raise TranslatableError(
                "This list has no attribute “%(name)s”.", name=min(unknown)[:100], field="values"
            )
        values, details = [], {}
        for attribute in self.attributes:
            text = texts.get(attribute.name, "")
            try:
                named = attribute.value_named(text) if bins_by_name else None
                value, number = (named, "") if named else attribute.read(text)
            except MusterError as error:
                raise MusterError(str(error), field=self.input_name(attribute)) from None
            values.append(value)
            if number:
                details[attribute.field] = number
        return values, details

    def input_name(self, attribute: ListAttribute) -> str:
        return "value" if len(self.attributes) == 1 else f"values.{attribute.name}"

    def asked(self, menu: Collection[ValueId] | None) -> dict[str, list[str] | None]:
        """The names of the values that a menu allows for each attribute, or None for any."""
        allowed = set(self.mix.values if menu is None else menu)
        asked: dict[str, list[str] | None] = {attribute.name: None for attribute in self.attributes}
        for attribute in self.balanced:
            names = [value.name for value in attribute.values if value.id in allowed]
            asked[attribute.name] = names if len(names) < len(attribute.values) else None
        return asked

    def names_on(self, menu: Collection[ValueId]) -> list[list[str]]:
        """The names of a menu's values, for each attribute that it restricts, or else for the only one."""
        if len(self.balanced) == 1 and menu:
            return [[self.values[value].name for value in menu]]
        return [names for names in self.asked(menu).values() if names]

    def contradicts(self, combination_id: int, label: str, text: str) -> bool:
        """Whether a detail is the number or date of a binned attribute, and outside the combination's bin."""
        pairs = zip(self.attributes, self.stored[combination_id], strict=True)
        return any(
            each.field == label and self.values[value] not in each.bins_holding(text)[0]
            for each, value in pairs
        )


def joined(values: Iterable[AttributeValue]) -> str:
    return " / ".join(value.name for value in values)
