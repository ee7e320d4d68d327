"""What a requester sets for a campaign, and whether it makes sense. Pages and the API share these rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from decimal import Decimal
from typing import Any, Self

from collection.checking import CHECK_SHARE
from collection.estimation import DEFAULT_ESTIMATOR
from collection.models import Campaign
from collection.models.campaigns import LONGEST_VALUE
from collection.models.money import ZERO
from collection.policies import DEFAULT_POLICY, DEFAULT_SELECTOR, make_policy
from collection.target import to_quotas
from muster.errors import MusterError

LARGEST_SIZE = 1_000_000
MOST_EXTRA_FIELDS = 10
LARGEST_AMOUNT = Decimal(10**9)
LARGEST_REWARD = Decimal(1000)
LONGEST = {"title": 200, "noun": 200, "attribute": 100, "instructions": 5000}


@dataclass(frozen=True)
class Terms:
    noun: str
    attribute: str
    target: Mapping[str, float]
    size: int
    title: str = ""
    instructions: str = ""
    keywords: Mapping[str, str] = field(default_factory=dict)
    extra_fields: Sequence[Mapping[str, Any]] = ()
    """Each has a `name`, and says whether it is `required`."""
    policy: str = DEFAULT_POLICY
    estimator: str = DEFAULT_ESTIMATOR
    selector: str = DEFAULT_SELECTOR
    check_share: float = CHECK_SHARE
    cap: int | None = None
    currency: str = "USD"
    reward: Decimal = ZERO
    check_reward: Decimal = ZERO
    budget: Decimal | None = None

    @classmethod
    def of(cls, campaign: Campaign) -> Self:
        values = list(campaign.values.all())
        return cls(
            target={value.name: value.weight for value in values},
            keywords={value.name: value.keywords for value in values if value.keywords},
            **{name: getattr(campaign, name) for name in cls.column_names()},
        )

    @classmethod
    def column_names(cls) -> list[str]:
        return [each.name for each in fields(cls) if each.name not in ("target", "keywords")]

    @property
    def automatic_title(self) -> str:
        return f"Name {self.noun}, by {self.attribute}"[: LONGEST["title"]]

    def columns(self) -> dict[str, Any]:
        """The campaign's own fields."""
        return {name: getattr(self, name) for name in self.column_names()} | {
            "title": self.title or self.automatic_title,
            "extra_fields": list(self.extra_fields),
            "currency": self.currency.upper(),
            "reward": self.reward.quantize(ZERO),
            "check_reward": self.check_reward.quantize(ZERO),
        }

    def quotas(self) -> dict[str, int]:
        return to_quotas(self.target, self.size)

    def cost(self) -> Decimal:
        """What a full list costs, with all of its checks, if no name arrives too late for its place."""
        return self.size * self.reward + int(self.size * self.check_share) * self.check_reward

    def check(self) -> None:
        make_policy(self.policy, estimator=self.estimator, selector=self.selector)
        for name, longest in LONGEST.items():
            require(len(getattr(self, name)) <= longest, name, f"Keep it within {longest:,} characters.")
        require(bool(self.noun.strip()), "noun", "Say what workers should name.")
        require(bool(self.attribute.strip()), "attribute", "Say what the values are values of.")
        require(self.size <= LARGEST_SIZE, "size", f"The size can be at most {LARGEST_SIZE:,}.")
        require(
            self.cap is None or 0 < self.cap <= LARGEST_SIZE, "cap", f"The cap must be 1 to {LARGEST_SIZE:,}."
        )
        require(0 <= self.check_share <= 3, "check_share", "Ask for 0 to 3 checks an entity.")
        self.check_target()
        self.check_money()

        labels = [each["name"].casefold() for each in self.extra_fields]
        require(
            len(labels) <= MOST_EXTRA_FIELDS,
            "extra_fields",
            f"The limit is {MOST_EXTRA_FIELDS} extra fields.",
        )
        distinct = len(set(labels)) == len(labels) and all(0 < len(label.strip()) <= 100 for label in labels)
        require(distinct, "extra_fields", "Each extra field needs a name of its own, within 100 characters.")

    def check_target(self) -> None:
        for value, quota in self.quotas().items():
            check_value_name(value, "target")
            too_small = (
                f"At this size, the share of “{value}” comes to no entity. Raise the size, or its share."
            )
            require(bool(quota) or not self.target[value], "size", too_small)
        spellings = {value.casefold() for value in self.target}
        require(len(spellings) == len(self.target), "target", "Two values differ only in letter case.")
        for value in self.keywords:
            require(value in self.target, "keywords", f"“{value}” has keywords, but is not in the target.")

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


def require(holds: bool, name: str, message: str) -> None:
    if not holds:
        raise MusterError(message, field=name)
