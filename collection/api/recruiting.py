from typing import Annotated, Any

from ninja import Field, Router, Schema, Status

from collection.api.campaigns import get_campaign
from collection.api.workers import WorkerOut, described
from collection.services.inviting import recruiting
from muster.api.keys import KeyRequest
from muster.api.schemas import Input, one_of
from recruit.api.people import PersonOut
from recruit.api.pools import get_pool
from recruit.api.seats import QuoteOut
from recruit.formation import LARGEST_CROWD, LONGEST_QUERY
from recruit.services.crowds import evidence
from recruit.services.crowds.choices import Reach

router = Router(tags=["workers"])


class SearchIn(Input):
    pool_id: int
    query: str = Field("", max_length=LONGEST_QUERY, description="The campaign's own topic unless given.")
    size: int = Field(recruiting.DEFAULT_SIZE, ge=1, le=LARGEST_CROWD)
    value: str = Field("", description="One value to recruit for, or empty for all that is missing.")
    reach: Annotated[str, one_of(Reach.values)] = ""


class RecruitIn(Input):
    person_id: int = Field(ge=1, le=2**53)
    chosen_for: str = Field("", max_length=recruiting.LONGEST_REASON, description="Their invitation says it.")


class EnrolmentIn(Input):
    pool_id: int
    people: list[RecruitIn] = Field(min_length=1, max_length=LARGEST_CROWD)


class RecruitOut(Schema):
    person: PersonOut
    values: list[str] = Field(description="Those that they are proposed for.")
    chosen_for: str
    quotes: list[QuoteOut]


class ProposalOut(Schema):
    recruits: list[RecruitOut]
    wanted: dict[str, float] = Field(description="Each value's share of what is missing.")
    present: dict[str, float] = Field(description="The mix that posts predict for the present workers.")
    predicted: dict[str, float] = Field(description="The same, with the recruits among them.")
    shortfall: str | None


class EnrolledOut(Schema):
    workers: list[WorkerOut]


@router.post("/campaigns/{int:campaign_id}/enrolments/preview", response=ProposalOut)
def propose_recruits(request: KeyRequest, campaign_id: int, body: SearchIn) -> dict[str, Any]:
    """New people for what the campaign still lacks. Nothing is stored. For editors."""
    campaign, pool = get_campaign(request, campaign_id), get_pool(request, body.pool_id)
    query = body.query or recruiting.usual_topic(campaign)
    found = recruiting.propose(
        request.auth, campaign, pool, query, body.size, value=body.value, reach=body.reach
    )
    quotes = evidence.quotes(pool, [each.evidence["posts"] for each in found.recruits])
    recruits = [vars(each) | {"quotes": theirs} for each, theirs in zip(found.recruits, quotes, strict=True)]
    return vars(found) | {"recruits": recruits}


@router.post("/campaigns/{int:campaign_id}/enrolments", response={201: EnrolledOut})
def enrol_workers(request: KeyRequest, campaign_id: int, body: EnrolmentIn) -> Status[dict[str, Any]]:
    """Give these people personal links. Nothing is sent to them. For editors."""
    campaign = get_campaign(request, campaign_id)
    reasons = {each.person_id: each.chosen_for for each in body.people}
    enrolled = recruiting.enrol(request.auth, campaign, get_pool(request, body.pool_id), reasons)
    return Status(201, {"workers": described(request, campaign, enrolled)})
