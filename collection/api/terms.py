"""A campaign's terms, on their way in and out. `Terms.check` has the rules that a schema cannot state."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated

from ninja import Field, Schema

from collection.api.money import Money, MoneyIn
from collection.estimation import ESTIMATORS
from collection.models import Campaign
from collection.policies import POLICIES
from collection.selection import SELECTORS
from collection.services.campaigns.terms import LARGEST_SIZE, LONGEST, MOST_EXTRA_FIELDS, Terms
from collection.target import MOST_VALUES
from muster.api.schemas import Changes, Input, one_of

# Enumeration is for experiments: it refuses a crowd of any real size.
LIVE_SELECTORS = [name for name in SELECTORS if name != "enumeration"]
Share = Annotated[float, Field(ge=0, le=10**12)]


class ExtraField(Input):
    name: str = Field(min_length=1, max_length=100)
    required: bool = True


class TermsIn(Input):
    noun: str = Field(min_length=1, max_length=LONGEST["noun"], description="What to name, such as “a film”.")
    attribute: str = Field(min_length=1, max_length=LONGEST["attribute"], description="What to balance by.")
    target: dict[str, Share] = Field(
        min_length=1, max_length=MOST_VALUES, description="Each value's share, on any scale."
    )
    size: int = Field(ge=1, le=LARGEST_SIZE)
    title: str = Field("", max_length=LONGEST["title"])
    instructions: str = Field("", max_length=LONGEST["instructions"])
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

    def terms(self) -> Terms:
        return Terms(**self.model_dump(include=set(TermsIn.model_fields)))


class CampaignIn(TermsIn):
    crowd_id: int | None = Field(None, description="Each person in this crowd gets a personal link.")


class CampaignChanges(Changes, TermsIn):
    def applied_to(self, terms: Terms) -> Terms:
        target = self.target or terms.target
        # A value that leaves the target takes its keywords with it.
        kept = {value: words for value, words in terms.keywords.items() if value in target}
        return replace(replace(terms, keywords=kept), **self.given())


class PreviewOut(Schema):
    quotas: dict[str, int]
    cost: Money = Field(description="Of a full list, with all of its checks.")


class BriefOut(Schema):
    """What a campaign's workers know of it."""

    title: str
    noun: str
    attribute: str
    instructions: str
    extra_fields: list[ExtraField]
    state: Annotated[str, one_of(Campaign.State.values)]
    currency: str
    reward: Money
    check_reward: Money


class CampaignOut(BriefOut):
    id: int
    crowd_id: int | None
    target: dict[str, float]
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
    warm_up: bool = Field(alias="has_qualification")
    created_at: datetime

    @staticmethod
    def resolve_target(campaign: Campaign) -> object:
        return Terms.of(campaign).target

    @staticmethod
    def resolve_keywords(campaign: Campaign) -> object:
        return Terms.of(campaign).keywords

    @staticmethod
    def resolve_collected(campaign: Campaign) -> int:
        return sum(value.collected for value in campaign.values.all())
