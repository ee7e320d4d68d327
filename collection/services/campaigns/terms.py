"""What a requester sets for a campaign, and whether it makes sense. Pages and the API share these rules."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from decimal import Decimal
from typing import Any, Self

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from collection.checking import CHECK_SHARE
from collection.estimation import DEFAULT_ESTIMATOR
from collection.fields import TypedField
from collection.matching import name_key
from collection.models import Campaign
from collection.models.money import ZERO
from collection.policies import DEFAULT_POLICY, DEFAULT_SELECTOR, make_policy
from collection.presentation.formatting import all_of
from collection.target import (
    LONGEST_VALUE,
    MOST_ATTRIBUTES,
    MOST_COMBINATIONS,
    MOST_VALUES,
    AttributeKind,
    AttributeValue,
    ListAttribute,
    Scheme,
    to_quotas,
)
from collection.target.bins import Bin, check_bins, parse_bin
from collection.target.scheme import BINNED
from muster.errors import MusterError, require

LARGEST_SIZE = 1_000_000
# Each write-in can make a combination of its own, and an answer takes time for every combination.
LARGEST_OPEN_SIZE = 5000
MOST_CROSSED = 2500
LONGEST_LABEL = 100
MOST_EXTRA_FIELDS = 10
MOST_QUIET_DAYS = 90
LAST_YEAR = 2999
LARGEST_AMOUNT = Decimal(10**9)
LARGEST_REWARD = Decimal(1000)
LONGEST = {
    "title": 200,
    "noun": 200,
    "instructions": 5000,
    "question": 300,
    "name_label": 100,
    "extra_consent": 5000,
    "thanks": 2000,
}
COLOUR = "#[0-9A-Fa-f]{6}"


@dataclass(frozen=True)
class AttributeTerms:
    name: str
    target: Mapping[str, float] = field(default_factory=dict)
    """Each value's share. For an open attribute, these are the values suggested to workers."""
    kind: str = AttributeKind.CHOICE
    asks_for: str = ""
    """What workers type for a binned attribute, such as "Year"."""
    limit: int | None = None

    @classmethod
    def of(cls, attribute: ListAttribute) -> Self:
        listed = [value for value in attribute.values if value.promoted or not attribute.is_open]
        target = {value.name: 1 if attribute.is_open else value.weight for value in listed}
        return cls(attribute.name, target, attribute.kind, attribute.field, attribute.limit)

    @property
    def is_open(self) -> bool:
        return self.kind == AttributeKind.OPEN

    @property
    def is_binned(self) -> bool:
        return self.kind in BINNED

    @property
    def field_label(self) -> str:
        return self.asks_for.strip() if self.is_binned else ""

    def stored(self) -> dict[str, Any]:
        limit = self.limit if self.is_open else None
        return {"name": self.name, "kind": str(self.kind), "field": self.field_label, "limit": limit}

    def quotas(self, size: int) -> dict[str, int]:
        return dict.fromkeys(self.target, 0) if self.is_open else to_quotas(self.target, size)

    def bin_named(self, name: str) -> Bin:
        dates = self.kind == AttributeKind.DATE
        if found := parse_bin(name, dates=dates):
            return found
        examples = "2020 to 2024-06, before 2020" if dates else "10 to 19, under 10, 20+"
        raise MusterError(
            f"“{name}” is not a range. Write it like 1960s, {examples}, or “Old (before 1950)”.",
            field="target",
        )

    def check(self, size: int, existing: Collection[str]) -> None:
        """`existing` are the values that the campaign has, whose ranges are stored whatever their names."""
        require(
            0 < len(self.name.strip()) <= LONGEST_LABEL,
            "attribute",
            f"Say what the values are values of, within {LONGEST_LABEL} characters.",
        )
        require(self.kind in list(AttributeKind), "kind", f"The kind is one of: {', '.join(AttributeKind)}.")
        require(len(self.target) <= MOST_VALUES, "target", f"The limit is {MOST_VALUES} values.")
        for value, quota in self.quotas(size).items():
            check_value_name(value, "target")
            too_small = (
                f"At this size, the share of “{value}” comes to no entity. Raise the size, or its share."
            )
            require(bool(quota) or self.is_open or not self.target[value], "size", too_small)
        spellings = {name_key(value) if self.is_open else value.casefold() for value in self.target}
        require(
            len(spellings) == len(self.target), "target", "Two values differ only in how they are written."
        )
        if self.is_open:
            require(
                0 < (self.limit or 0) <= LARGEST_SIZE, "limit", "Say how many entities may share one value."
            )
            require(
                size <= LARGEST_OPEN_SIZE,
                "size",
                f"With an open attribute, the size can be at most {LARGEST_OPEN_SIZE:,}.",
            )
        if self.is_binned:
            require(
                0 < len(self.field_label) <= LONGEST_LABEL,
                "asks_for",
                "Say what workers type, such as “Year”.",
            )
            bins = {name: self.bin_named(name) for name in self.target if name not in existing}
            check_bins(bins)


@dataclass(frozen=True)
class Terms:
    noun: str
    attributes: Sequence[AttributeTerms]
    size: int
    title: str = ""
    language: str = "en"
    question: str = ""
    name_label: str = ""
    instructions: str = ""
    extra_consent: str = ""
    thanks: str = ""
    accent: str = ""
    crossed: bool = False
    keywords: Mapping[str, str] = field(default_factory=dict)
    extra_fields: Sequence[Mapping[str, Any]] = ()
    """Each holds the arguments of a `TypedField`."""
    policy: str = DEFAULT_POLICY
    estimator: str = DEFAULT_ESTIMATOR
    selector: str = DEFAULT_SELECTOR
    check_share: float = CHECK_SHARE
    cap: int | None = None
    currency: str = "USD"
    reward: Decimal = ZERO
    check_reward: Decimal = ZERO
    budget: Decimal | None = None
    closes_on: date | None = None
    remind_after_days: int | None = None

    @classmethod
    def of(cls, campaign: Campaign) -> Self:
        scheme = campaign.scheme
        return cls(
            attributes=[AttributeTerms.of(attribute) for attribute in scheme.attributes],
            keywords={value.name: value.keywords for value in scheme.values.values() if value.keywords},
            **{name: getattr(campaign, name) for name in cls.column_names()},
        )

    @classmethod
    def column_names(cls) -> list[str]:
        return [each.name for each in fields(cls) if each.name not in ("attributes", "keywords")]

    @property
    def automatic_title(self) -> str:
        with translation.override(self.language):
            names = all_of([attribute.name for attribute in self.ordered_attributes])
            title = _("Name %(noun)s, by %(attributes)s") % {"noun": self.noun, "attributes": names}
        return title[: LONGEST["title"]]

    def columns(self) -> dict[str, Any]:
        """The campaign's own fields."""
        return {name: getattr(self, name) for name in self.column_names()} | {
            "title": self.title or self.automatic_title,
            "attributes": [attribute.stored() for attribute in self.ordered_attributes],
            "extra_fields": [TypedField(**each).stored() for each in self.extra_fields],
            "currency": self.currency.upper(),
            "reward": self.reward.quantize(ZERO),
            "check_reward": self.check_reward.quantize(ZERO),
        }

    @property
    def ordered_attributes(self) -> list[AttributeTerms]:
        """The attributes as the campaign stores them, with the open ones last."""
        return sorted(self.attributes, key=lambda attribute: attribute.is_open)

    def scheme(self) -> Scheme:
        """The scheme that a campaign on these terms would have, for a preview."""
        attributes = []
        for place, attribute in enumerate(self.ordered_attributes):
            quotas = attribute.quotas(self.size).items()
            values = [
                AttributeValue(f"{place} {name}", name, quota=quota, promoted=attribute.is_open)
                for name, quota in quotas
            ]
            attributes.append(ListAttribute(**attribute.stored(), values=values))
        return Scheme(attributes, self.size, self.crossed)

    def field_of(self, attribute: AttributeTerms, name: str) -> str:
        """The field to blame for a fault: "target" in the first attribute, then "target_2" and so on."""
        number = [each is attribute for each in self.attributes].index(True) + 1
        return name if number == 1 or name == "size" else f"{name}_{number}"

    def cost(self) -> Decimal:
        """What a full list costs, with all of its checks, if no name arrives too late for its place."""
        return self.size * self.reward + int(self.size * self.check_share) * self.check_reward

    def check(self, existing_values: Collection[str] = ()) -> None:
        make_policy(self.policy, estimator=self.estimator, selector=self.selector)
        for name, longest in LONGEST.items():
            require(len(getattr(self, name)) <= longest, name, f"Keep it within {longest:,} characters.")
        languages = dict(settings.LANGUAGES)
        require(self.language in languages, "language", f"The language is one of: {', '.join(languages)}.")
        require(bool(re.fullmatch(f"({COLOUR})?", self.accent)), "accent", "Write a colour like #1a7f5a.")
        require(bool(self.noun.strip()), "noun", "Say what workers should name.")
        require(
            0 < self.size <= LARGEST_SIZE,
            "size",
            f"The size must be at least 1, and at most {LARGEST_SIZE:,}.",
        )
        require(
            self.cap is None or 0 < self.cap <= LARGEST_SIZE, "cap", f"The cap must be 1 to {LARGEST_SIZE:,}."
        )
        require(0 <= self.check_share <= 3, "check_share", "Ask for 0 to 3 checks an entity.")
        self.check_attributes(existing_values)
        self.check_money()
        require(not self.closes_on or self.closes_on.year <= LAST_YEAR, "closes_on", "That is too far ahead.")
        days_fit = self.remind_after_days is None or 1 <= self.remind_after_days <= MOST_QUIET_DAYS
        require(days_fit, "remind_after_days", f"Wait 1 to {MOST_QUIET_DAYS} days.")

        labels = [each["name"].casefold() for each in self.extra_fields]
        require(
            len(labels) <= MOST_EXTRA_FIELDS,
            "extra_fields",
            f"The limit is {MOST_EXTRA_FIELDS} extra fields.",
        )
        for each in self.extra_fields:
            fault = TypedField(**each).fault()
            require(not fault, "extra_fields", fault)
        require(len(set(labels)) == len(labels), "extra_fields", "Each extra field needs a name of its own.")

    def check_attributes(self, existing: Collection[str]) -> None:
        require(
            0 < len(self.attributes) <= MOST_ATTRIBUTES,
            "attribute",
            f"Give 1 to {MOST_ATTRIBUTES} attributes.",
        )
        labels = {each["name"].casefold() for each in self.extra_fields}
        names: set[str] = set()
        for attribute in self.attributes:
            try:
                attribute.check(self.size, existing)
                require(attribute.name.casefold() not in names, "attribute", "Two attributes have this name.")
                is_taken = attribute.is_binned and attribute.field_label.casefold() in labels
                require(not is_taken, "asks_for", "Another attribute or an extra field asks for this too.")
            except MusterError as error:
                raise MusterError(
                    str(error), field=self.field_of(attribute, error.field or "target")
                ) from None
            names.add(attribute.name.casefold())
            labels.add(attribute.field_label.casefold())
        combinations = math.prod(len(each.target) for each in self.attributes if not each.is_open)
        most = MOST_CROSSED if self.crossed else MOST_COMBINATIONS
        require(
            combinations <= most,
            "target",
            f"The values make {combinations:,} combinations; the limit is {most:,}.",
        )
        for value in self.keywords:
            is_listed = any(value in attribute.target for attribute in self.attributes)
            require(is_listed, "keywords", f"“{value}” has keywords, but is not in the target.")

    def check_money(self) -> None:
        currency = self.currency
        require(
            len(currency) == 3 and currency.isascii() and currency.isalpha(),
            "currency",
            "Use a code like USD.",
        )
        for name, largest in [
            ("reward", LARGEST_REWARD),
            ("check_reward", LARGEST_REWARD),
            ("budget", LARGEST_AMOUNT),
        ]:
            amount = getattr(self, name) or ZERO
            sound = amount.is_finite() and 0 <= amount <= largest and amount == amount.quantize(ZERO)
            require(sound, name, f"Give an amount from 0 to {largest:,}, with at most two decimals.")
        require(
            self.budget is None or self.budget >= self.reward, "budget", "That would not pay for one entity."
        )


def check_value_name(value: str, name: str) -> None:
    tidy = value == " ".join(value.split()) and 0 < len(value) <= LONGEST_VALUE and "\0" not in value
    require(tidy, name, f"A value is 1 to {LONGEST_VALUE} characters on one line: “{value[:40]}”.")
