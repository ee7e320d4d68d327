from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from collection.api.campaigns import get_campaign
from collection.api.entities import EntityOut
from collection.models import Review
from collection.services import curation
from muster.api.keys import KeyRequest
from muster.api.schemas import Input

router = Router(tags=["reviews"])


class DecisionIn(Input):
    same: bool = Field(description="Whether the two are one real thing.")


class ReviewOut(Schema):
    id: int
    entity: EntityOut
    other: EntityOut
    reason: str


@router.get("/campaigns/{int:campaign_id}/reviews", response=list[ReviewOut])
@paginate
def list_reviews(request: KeyRequest, campaign_id: int) -> QuerySet[Review]:
    """Pairs that may be one thing. Flagged entities and paused workers also await a decision."""
    pairs = curation.open_reviews(get_campaign(request, campaign_id))
    return pairs.select_related("entity__value", "other__value").order_by("pk")


@router.post("/reviews/{int:review_id}/resolve", response={204: None})
def resolve_review(request: KeyRequest, review_id: int, body: DecisionIn) -> Status[None]:
    """For editors."""
    review = get_object_or_404(Review, campaign__workspace=request.auth.workspace, pk=review_id)
    curation.resolve(request.auth, review, same=body.same)
    return Status(204, None)
