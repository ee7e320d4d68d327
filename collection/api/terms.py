"""A campaign's terms, on their way in and out. `Terms.check` has the rules that a schema cannot state."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date, datetime
from typing import Annotated

from django.conf import settings
from ninja import Field, Schema
from pydantic import BeforeValidator

from collection.api.money import Money, MoneyIn
from collection.estimation import ESTIMATORS
from collection.fields import FieldKind
from collection.models import Campaign
from collection.policies import POLICIES
from collection.selection import LIVE_SELECTORS
from collection.services.campaigns.terms import (
    COLOUR,
    LARGEST_SIZE,
    LONGEST,
    LONGEST_LABEL,
    MOST_EXTRA_FIELDS,
    MOST_QUIET_DAYS,
    AttributeTerms,
    Terms,
)
from collection.target import MOST_ATTRIBUTES, MOST_VALUES, AttributeKind
from muster.api.schemas import Changes, Input, one_of
from muster.errors import require

ATTRIBUTE_FIELDS = {"attribute", "target", "attributes"}
# JSON has no dates, and strict validation would refuse the text of one.
DateIn = Annotated[
    date, BeforeValidator(lambda day: date.fromisoformat(day) if isinstance(day, str) else day)
]
Share = Annotated[float, Field(ge=0, le=10**12)]


class ExtraField(Input):
    name: str = Field(min_length=1, max_length=100)
    required: bool = True
    kind: Annotated[str, one_of(FieldKind)] = FieldKind.TEXT.value
    minimum: float | None = Field(None, description="For a number: the lowest that is accepted.")
    maximum: float | None = Field(None, description="For a number: the highest that is accepted.")
    choices: list[str] = Field([], max_length=MOST_VALUES, description="For a choice.")


class AttributeIn(Input):
    name: str = Field(min_length=1, max_length=LONGEST_LABEL)
    kind: Annotated[str, one_of(AttributeKind)] = AttributeKind.CHOICE.value
    target: dict[str, Share] = Field(
        {},
        max_length=MOST_VALUES,
        description="Each value's share, on any scale. A bin is named by its range, such as “1960s”. "
        "For an open attribute, the values to suggest.",
    )
    asks_for: str = Field("", description="For a number or a date: what workers type, such as “Year”.")
    limit: int | None = Field(
        None, ge=1, le=LARGEST_SIZE, description="For an open one: the most of any one value."
    )


class TermsIn(Input):
    noun: str = Field(min_length=1, max_length=LONGEST["noun"], description="What to name, such as “a film”.")
    attribute: str = Field(
        "", max_length=LONGEST_LABEL, description="What to balance by, if it is one choice."
    )
    target: dict[str, Share] = Field(
        {}, max_length=MOST_VALUES, description="Each of its values' share, on any scale."
    )
    attributes: list[AttributeIn] = Field(
        [], max_length=MOST_ATTRIBUTES, description="In place of attribute and target."
    )
    crossed: bool = Field(False, description="Whether every combination of values has a quota of its own.")
    size: int = Field(ge=1, le=LARGEST_SIZE)
    title: str = Field("", max_length=LONGEST["title"])
    language: Annotated[str, one_of(dict(settings.LANGUAGES))] = Field(
        Terms.language, description="Of everything that workers read."
    )
    question: str = Field("", max_length=LONGEST["question"], description="In place of “Name a film”.")
    name_label: str = Field("", max_length=LONGEST["name_label"], description="In place of “Name”.")
    instructions: str = Field("", max_length=LONGEST["instructions"], description="In Markdown.")
    extra_consent: str = Field(
        "", max_length=LONGEST["extra_consent"], description="It follows Muster's terms."
    )
    thanks: str = Field("", max_length=LONGEST["thanks"], description="Shown when a worker has finished.")
    accent: str = Field(
        "", pattern=f"^({COLOUR})?$", description="A colour for workers' pages, such as #1a7f5a."
    )
    keywords: dict[str, str] = Field({}, description="Words that help to find people who know a value.")
    extra_fields: list[ExtraField] = Field([], max_length=MOST_EXTRA_FIELDS)
    policy: Annotated[str, one_of(POLICIES)] = Terms.policy
    estimator: Annotated[str, one_of(ESTIMATORS)] = Terms.estimator
    selector: Annotated[str, one_of(LIVE_SELECTORS)] = Terms.selector
    check_share: float = Field(Terms.check_share, ge=0, le=3, description="Checks per entity.")
    cap: int | None = Field(None, ge=1, le=LARGEST_SIZE, description="The most from one worker.")
    currency: str = Field(Terms.currency, pattern="^[A-Za-z]{3}$")
    reward: MoneyIn = Terms.reward
    check_reward: MoneyIn = Terms.check_reward
    budget: MoneyIn | None = Field(None, description="Never overspent. Null for no limit.")
    closes_on: DateIn | None = Field(
        None, description="It closes when this day ends in the site's time zone."
    )
    remind_after_days: int | None = Field(
        None, ge=1, le=MOST_QUIET_DAYS, description="Remind people after so many quiet days, twice at most."
    )

    def terms(self) -> Terms:
        given = self.model_dump(include=set(TermsIn.model_fields) - ATTRIBUTE_FIELDS)
        return Terms(attributes=self.attribute_terms([AttributeTerms("")]), **given)

    def attribute_terms(self, current: Sequence[AttributeTerms]) -> Sequence[AttributeTerms]:
        """`attribute` and `target` change the first of the current attributes."""
        given = self.model_fields_set & ATTRIBUTE_FIELDS
        if "attributes" in given:
            require(len(given) == 1, "attributes", "Give either attributes, or attribute and target.")
            return [AttributeTerms(**each.model_dump()) for each in self.attributes]
        first = current[0]
        name = self.attribute if "attribute" in given else first.name
        return [
            replace(first, name=name, target=self.target if "target" in given else first.target),
            *current[1:],
        ]


class CampaignIn(TermsIn):
    crowd_id: int | None = Field(None, description="Each person in this crowd gets a personal link.")
    draft: bool = Field(False, description="Nobody can answer until you set its state to running.")


class CampaignChanges(Changes, TermsIn):
    def applied_to(self, terms: Terms) -> Terms:
        attributes = self.attribute_terms(terms.attributes)
        # A value that leaves the target takes its keywords with it.
        listed = {value for attribute in attributes for value in attribute.target}
        kept = {value: words for value, words in terms.keywords.items() if value in listed}
        given = {name: value for name, value in self.given().items() if name not in ATTRIBUTE_FIELDS}
        return replace(replace(terms, attributes=attributes, keywords=kept), **given)


class WorkerAttributeOut(Schema):
    name: str
    kind: AttributeKind
    asks_for: str = Field(description="For a number or a date: what to ask the worker to type.")
    values: list[str] = Field(description="The choices or ranges, or for an open attribute the suggestions.")


class AttributeTermsOut(WorkerAttributeOut):
    target: dict[str, float]
    limit: int | None


class PreviewOut(Schema):
    quotas: dict[str, int]
    cost: Money = Field(description="Of a full list, with all of its checks.")


class BriefOut(Schema):
    """What a campaign's workers know of it."""

    title: str
    noun: str
    attribute: str = Field(description="The names of all its attributes, as they stand in a sentence.")
    attributes: Sequence[WorkerAttributeOut]
    language: str
    question: str = Field(description="The requester's own, if any. Each task has the whole sentence.")
    name_label: str
    instructions: str
    extra_consent: str
    thanks: str
    accent: str
    logo_link: str
    extra_fields: list[ExtraField]
    state: Annotated[str, one_of(Campaign.State.values)]
    closes_at: datetime | None
    currency: str
    reward: Money
    check_reward: Money

    @staticmethod
    def resolve_attributes(campaign: Campaign) -> list[dict[str, object]]:
        return [asdict(each) | {"values": list(each.target)} for each in Terms.of(campaign).attributes]


class CampaignOut(BriefOut):
    id: int
    crowd_id: int | None
    attributes: Sequence[AttributeTermsOut]
    crossed: bool
    target: dict[str, float] = Field(description="That of the first attribute.")
    keywords: dict[str, str]
    size: int
    collected: int
    policy: str
    estimator: str
    selector: str
    check_share: float
    cap: int | None
    budget: Money | None
    spent: Money
    closes_on: date | None
    remind_after_days: int | None
    warm_up: bool = Field(alias="has_qualification")
    created_at: datetime

    @staticmethod
    def resolve_target(campaign: Campaign) -> object:
        return Terms.of(campaign).attributes[0].target

    @staticmethod
    def resolve_keywords(campaign: Campaign) -> object:
        return Terms.of(campaign).keywords
