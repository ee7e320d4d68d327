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
from recruit.formation import LARGEST_CROWD, LONGEST_QUERY, METHODS
from recruit.models import Crowd
from recruit.services.crowds import crowds
from recruit.services.crowds.choices import CrowdChoices, Reach
from recruit.services.crowds.staleness import PARTS, changed_parts
from recruit.sources.records import MAX_NAME_CHARACTERS

router = Router(tags=["crowds"])

Day = Annotated[str, Field(pattern="^([0-9]{4}-[0-9]{2}-[0-9]{2})?$")]
PersonIds = Annotated[list[Annotated[int, Field(ge=1, lt=2**63)]], Field(max_length=LARGEST_CROWD)]
Text = Annotated[str, Field(max_length=MAX_NAME_CHARACTERS)]
QUERY = "A few words, with quotes, minus and OR, or a whole paragraph. It can be empty if there are examples."


class CrowdFields(Input):
    query: str = Field("", max_length=LONGEST_QUERY, description=QUERY)
    size: int = Field(crowds.DEFAULT_SIZE, ge=1, le=LARGEST_CROWD)
    method: Annotated[str, one_of(METHODS)] = crowds.DEFAULT_METHOD
    since: Day = Field("", description="The first day to read, as 2024-12-31, or empty for no limit.")
    until: Day = Field("", description="The last day to read.")
    min_posts: int = Field(
        1, ge=1, le=1_000_000, description="The fewest matching posts that a person needs."
    )
    reach: Annotated[str, one_of(Reach.values)] = Field("", description="Only people who can be reached so.")
    examples: PersonIds = Field(
        [], description="Ids of people whom the crowd should be like. They get no seat."
    )
    removed: list[Text] = Field(
        [], max_length=1000, description="Phrases that may not be added to the topic."
    )
    only: dict[Text, list[Text]] = Field(
        {}, description="An attribute, to the values of which one is needed."
    )
    without: dict[Text, list[Text]] = Field(
        {}, description="An attribute, to the values that rule somebody out."
    )
    at_most: dict[Text, Annotated[int, Field(ge=1, le=LARGEST_CROWD)]] = Field(
        {}, description="An attribute, to the most people who may share one of its values."
    )


class CrowdIn(CrowdFields):
    pool_id: int


class CrowdChanges(Changes, CrowdFields):
    pass


class ChoicesOut(Schema):
    senses: dict[str, str]
    dropped: list[str] = Field(description="Keys of subtopics.")
    pinned: list[int] = Field(description="Ids of people.")
    excluded: list[int]
    coauthors_of: list[int] = Field(description="The people whose co-authors are excluded.")
    examples: list[int]
    right: list[int]
    wrong: list[int]
    removed: list[str]
    only: dict[str, list[str]]
    without: dict[str, list[str]]
    at_most: dict[str, int]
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
    weak: bool = Field(False, description="Whether most of its people only touch on the topic.")
    excluded_coauthors: int = Field(0, description="How many people were left out as co-authors.")


class CrowdOut(Schema):
    id: int
    pool_id: int
    query: str
    method: str
    size: int = Field(description="How many people were asked for.")
    choices: ChoicesOut
    explanation: ExplanationOut = Field(description="How the topic was read.")
    outdated: bool = Field(description="Whether the pool has changed since.")
    changed: list[Annotated[str, one_of(PARTS.values())]] = Field(description="What in it has changed.")
    created_at: datetime

    @staticmethod
    def resolve_outdated(crowd: Crowd) -> bool:
        return bool(changed_parts(crowd))

    @staticmethod
    def resolve_changed(crowd: Crowd) -> list[str]:
        return changed_parts(crowd)

    @staticmethod
    def resolve_choices(crowd: Crowd) -> dict[str, Any]:
        return asdict(crowds.choices_of(crowd))


@router.post(
    "/crowds", response={201: CrowdOut}, openapi_extra=example(pool_id=1, query="birdwatching", size=10)
)
def form_crowd(request: KeyRequest, body: CrowdIn) -> Status[Crowd]:
    """Choose people from a pool for a topic. For editors."""
    pool = get_pool(request, body.pool_id)
    choices = CrowdChoices(**body.model_dump(exclude={"pool_id", "query", "size", "method"}))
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
