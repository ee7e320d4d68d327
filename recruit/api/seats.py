"""Who is in a crowd, and why."""

from functools import partial
from typing import Annotated

from django.http import HttpResponseBase
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from muster.api.keys import KeyRequest
from muster.api.parsing import Detailed
from muster.api.schemas import file_response, one_of
from muster.files.exports import FORMATS
from muster.web.files import download_table
from recruit.api.crowds import get_crowd
from recruit.api.people import PersonOut, PostOut
from recruit.services.crowds import comparing, evidence

router = Router(tags=["crowds"])


class PieceOut(Schema):
    text: str
    marked: bool = Field(description="Whether it is a phrase that matched.")


class QuoteOut(Schema):
    post: PostOut
    pieces: list[PieceOut] = Field(description="An excerpt, cut at the phrases that matched.")


class ConceptOut(Schema):
    name: str
    posts: int


class EvidenceOut(Schema):
    pinned: bool
    matching_posts: int
    subtopics: list[str]
    strengths: dict[str, float] = Field(description="From 0 to 1, by the subtopic's key.")
    concepts: list[ConceptOut]


class SeatOut(Schema):
    rank: int = Field(alias="seat.rank")
    score: float = Field(alias="seat.score", description="For `wise`, from 0 to 1 whatever the topic.")
    person: PersonOut = Field(alias="seat.person")
    evidence: EvidenceOut = Field(alias="seat.evidence")
    quotes: list[QuoteOut] = Field(description="Their best posts.")
    attributes: dict[str, list[str]]


class MethodOut(Schema):
    method: str
    name: str
    summary: str
    current: bool
    people: list[PersonOut]
    overlap: float = Field(description="The share of them whom the crowd's own method also chooses.")


@router.get("/crowds/{int:crowd_id}/seats", response=list[SeatOut])
@paginate
def list_seats(request: KeyRequest, crowd_id: int) -> Detailed:
    """The crowd's people in the order chosen, each with their evidence."""
    crowd = get_crowd(request, crowd_id)
    return Detailed(crowd.seats.select_related("person"), partial(evidence.explained, crowd))


@router.get("/crowds/{int:crowd_id}/methods", response=list[MethodOut])
@paginate
def compare_methods(request: KeyRequest, crowd_id: int) -> list[comparing.MethodResult]:
    """Whom each method chooses, with the same topic and choices."""
    return comparing.compare(request.auth, get_crowd(request, crowd_id))


@router.get("/crowds/{int:crowd_id}/export", openapi_extra=file_response(*FORMATS))
def export_crowd(
    request: KeyRequest, crowd_id: int, format: Annotated[str, one_of(FORMATS)] = "csv"
) -> HttpResponseBase:
    crowd = get_crowd(request, crowd_id)
    return download_table(evidence.table(request.auth, crowd), f"crowd {crowd}", format)
