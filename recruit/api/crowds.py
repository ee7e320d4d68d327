from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from muster.api.keys import KeyRequest
from muster.api.schemas import Changes, Input, example, one_of
from muster.web.listing import searched
from recruit.api.pools import get_pool
from recruit.formation import LARGEST_CROWD, METHODS
from recruit.models import Crowd
from recruit.services.crowds import crowds
from recruit.services.crowds.choices import CrowdChoices, Reach

router = Router(tags=["crowds"])

Day = Annotated[str, Field(pattern="^([0-9]{4}-[0-9]{2}-[0-9]{2})?$")]


class CrowdFields(Input):
    query: str = Field(min_length=1, max_length=crowds.LONGEST_QUERY)
    size: int = Field(crowds.DEFAULT_SIZE, ge=1, le=LARGEST_CROWD)
    method: Annotated[str, one_of(METHODS)] = crowds.DEFAULT_METHOD
    since: Day = Field("", description="The first day to read, as 2024-12-31, or empty for no limit.")
    until: Day = Field("", description="The last day to read.")
    min_posts: int = Field(
        1, ge=1, le=1_000_000, description="The fewest matching posts that a person needs."
    )
    reach: Annotated[str, one_of(Reach.values)] = Field("", description="Only people who can be reached so.")


class CrowdIn(CrowdFields):
    pool_id: int


class CrowdChanges(Changes, CrowdFields):
    pass


class ChoicesOut(Schema):
    senses: dict[str, str]
    dropped: list[str] = Field(description="Keys of subtopics.")
    pinned: list[int] = Field(description="Ids of people.")
    excluded: list[int]
    since: str
    until: str
    min_posts: int
    reach: str


class SenseOut(Schema):
    key: str
    name: str
    gloss: str


class PhraseOut(Schema):
    text: str
    posts: int
    sense: str | None = Field(description="Null if the phrase is taken as the pool uses it.")
    senses: list[SenseOut]


class ExpansionOut(Schema):
    phrase: str
    weight: float
    origin: Literal["graph", "pool"]


class SubtopicOut(Schema):
    key: str
    name: str
    phrases: list[str]
    weight: float
    coverage: float = Field(description="From 0 to 1.")


class ExplanationOut(Schema):
    phrases: list[PhraseOut] = []
    ignored: list[str] = Field([], description="The words that were too common to search for.")
    expansions: list[ExpansionOut] = []
    subtopics: list[SubtopicOut] = []
    shortfall: str | None = Field(None, description="Why there are fewer seats than were asked for.")


class CrowdOut(Schema):
    id: int
    pool_id: int
    query: str
    method: str
    size: int = Field(description="How many people were asked for.")
    choices: ChoicesOut
    explanation: ExplanationOut = Field(description="How the topic was read.")
    outdated: bool = Field(description="Whether the pool has changed since.")
    created_at: datetime

    @staticmethod
    def resolve_choices(crowd: Crowd) -> dict[str, Any]:
        return asdict(crowds.choices_of(crowd))


@router.post(
    "/crowds", response={201: CrowdOut}, openapi_extra=example(pool_id=1, query="birdwatching", size=10)
)
def form_crowd(request: KeyRequest, body: CrowdIn) -> Status[Crowd]:
    """Choose people from a pool for a topic. For editors."""
    pool = get_pool(request, body.pool_id)
    choices = CrowdChoices(since=body.since, until=body.until, min_posts=body.min_posts, reach=body.reach)
    return Status(201, crowds.form(request.auth, pool, body.query, body.size, body.method, choices))


@router.get("/crowds", response=list[CrowdOut])
@paginate
def list_crowds(request: KeyRequest, q: str = "") -> QuerySet[Crowd]:
    """Newest first."""
    return searched(crowds.crowds_of(request.auth), ["query", "pool__name"], q).order_by("-pk")


@router.get("/crowds/{int:crowd_id}", response=CrowdOut)
def get_crowd(request: KeyRequest, crowd_id: int) -> Crowd:
    return get_object_or_404(crowds.crowds_of(request.auth), pk=crowd_id)


@router.patch("/crowds/{int:crowd_id}", response=CrowdOut)
def change_crowd(request: KeyRequest, crowd_id: int, body: CrowdChanges) -> Crowd:
    """Form it again from the pool as it now is, with these changes or with none. For editors."""
    return crowds.revise(request.auth, get_crowd(request, crowd_id), **body.given())


@router.delete("/crowds/{int:crowd_id}", response={204: None})
def delete_crowd(request: KeyRequest, crowd_id: int) -> Status[None]:
    """Campaigns keep their workers. For editors."""
    crowds.delete(request.auth, get_crowd(request, crowd_id))
    return Status(204, None)
