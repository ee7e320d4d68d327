from typing import Any

from ninja import Field, Router, Schema

from collection.api.campaigns import get_campaign
from collection.api.money import Money
from collection.services.campaigns import monitoring, outlook
from muster.api.keys import KeyRequest

router = Router(tags=["campaigns"])


class ValueOut(Schema):
    attribute: str
    name: str
    quota: int
    collected: int
    dry: bool = Field(description="Whether those who came seem to know no more of it.")


class FunnelOut(Schema):
    linked: int
    invited: int
    agreed: int
    asked: int
    contributing: int = Field(description="Those who were first to name an entity in the list.")


class ProgressOut(Schema):
    collected: int
    balance: float | None = Field(description="The part of the list that is in the target's proportions.")
    kl_divergence: float = Field(description="From the target to the collected mix, in nats.")
    values: list[ValueOut]
    all_finished: bool = Field(description="Whether nobody who came can be asked for more.")
    all_waiting: bool = Field(description="Whether all who could add more wait for you to vouch for them.")
    funnel: FunnelOut
    to_review: int = Field(description="Open reviews, flagged entities and paused workers.")


class MomentOut(Schema):
    answers: int
    collected: int
    balance: float | None
    spent: Money

    @staticmethod
    def resolve_spent(moment: outlook.Moment) -> str:
        return f"{moment.spent:.2f}"


class ValueForecastOut(Schema):
    room: int
    coverage: float | None = Field(description="The chance that an unprompted answer is a repeat.")
    answers: int = Field(description="About how many further answers would fill it.")


class ForecastOut(Schema):
    values: dict[str, ValueForecastOut]
    answers: int = Field(description="About how many more it takes to finish, if such people keep coming.")
    curve: list[list[int]] = Field(description="Pairs of further answers, and entities collected by then.")


class OutlookOut(Schema):
    history: list[MomentOut]
    forecast: ForecastOut | None = Field(
        description="Null before the tenth answer, once complete or closed, and while nobody can add more."
    )


@router.get("/campaigns/{int:campaign_id}/progress", response=ProgressOut)
def get_progress(request: KeyRequest, campaign_id: int) -> dict[str, Any]:
    campaign = get_campaign(request, campaign_id)
    standing = monitoring.progress(campaign)
    return {
        "collected": standing.collected,
        "balance": standing.balance,
        "kl_divergence": standing.divergence,
        "values": standing.values,
        "all_finished": standing.all_finished,
        "all_waiting": standing.all_waiting,
        "funnel": monitoring.funnel(campaign),
        "to_review": monitoring.to_review(campaign),
    }


@router.get("/campaigns/{int:campaign_id}/forecast", response=OutlookOut)
def get_forecast(request: KeyRequest, campaign_id: int) -> outlook.Outlook:
    """The course so far, and what the rest should take."""
    campaign = get_campaign(request, campaign_id)
    return outlook.outlook(campaign, monitoring.progress(campaign))
