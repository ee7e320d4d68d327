from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from collection.api.campaigns import get_campaign
from collection.api.entities import EntityOut
from collection.models import Review
from collection.services.curating import curation
from muster.api.keys import KeyRequest
from muster.api.schemas import Input
from muster.errors import MusterError

router = Router(tags=["reviews"])


class DecisionIn(Input):
    same: bool = Field(description="Whether the two are one real thing.")


class DecisionsIn(Input):
    same: list[int] = Field([], description="The ids of the reviews whose two names are one real thing.")
    different: list[int] = []


class DecidedOut(Schema):
    decided: int = Field(description="Reviews that were no longer open are passed over.")


class ReviewOut(Schema):
    id: int
    entity: EntityOut
    other: EntityOut
    reason: str
    worker_says_different: bool = Field(description="False if they did not reply.")


@router.get("/campaigns/{int:campaign_id}/reviews", response=list[ReviewOut])
@paginate
def list_reviews(request: KeyRequest, campaign_id: int) -> QuerySet[Review]:
    """Pairs that may be one thing. Flagged entities and paused workers also await a decision."""
    pairs = curation.open_reviews(get_campaign(request, campaign_id))
    return pairs.select_related("entity__combination", "other__combination").order_by("pk")


@router.post("/reviews/{int:review_id}/resolve", response={204: None})
def resolve_review(request: KeyRequest, review_id: int, body: DecisionIn) -> Status[None]:
    """For editors."""
    review = get_object_or_404(Review, campaign__workspace=request.auth.workspace, pk=review_id)
    curation.resolve(request.auth, review, same=body.same)
    return Status(204, None)


@router.post("/campaigns/{int:campaign_id}/reviews/resolve", response=DecidedOut)
def resolve_reviews(request: KeyRequest, campaign_id: int, body: DecisionsIn) -> dict[str, int]:
    """Decide up to 500 pairs at once. For editors."""
    campaign = get_campaign(request, campaign_id)
    if both := set(body.same) & set(body.different):
        raise MusterError(f"Review {min(both)} cannot be both the same and different.", field="different")
    same = dict.fromkeys(body.same, True) | dict.fromkeys(body.different, False)
    return {"decided": curation.resolve_many(request.auth, campaign, same)}
