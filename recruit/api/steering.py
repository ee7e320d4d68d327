"""Choices that change one thing about a crowd, and form it again."""

from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from muster.api.keys import KeyRequest
from muster.api.schemas import Input, example, one_of
from recruit.api.crowds import CrowdOut, PersonIds, get_crowd
from recruit.api.people import PersonOut
from recruit.models import Crowd
from recruit.services.crowds import crowds, steering
from recruit.services.people.lists import LONGEST_LIST

router = Router(tags=["crowds"])


class SeatingIn(Input):
    change: Annotated[str, one_of(steering.CHANGES)]


class MarksIn(Input):
    right: PersonIds = Field([], description="They keep their seats, and the rest should be like them.")
    wrong: PersonIds = Field([], description="They lose their seats, and the rest should be unlike them.")
    unmark: PersonIds = []


class PeopleListIn(Input):
    people: list[str] = Field(
        max_length=LONGEST_LIST, description="Author ids, handles, addresses, profile links or names."
    )
    coauthors: bool = Field(False, description="Also leave out everybody who shares a text with them.")


class ListEntryOut(Schema):
    text: str
    people: list[PersonOut]


class PeopleListOut(Schema):
    crowd: CrowdOut
    excluded: list[int] = Field(description="The ids of the people whom the list matched.")
    unmatched: list[str] = Field(description="The entries that matched nobody.")
    ambiguous: list[ListEntryOut] = Field(
        description="The entries that matched several, who are all left out."
    )


class SenseIn(Input):
    phrase: str
    sense: str = Field(description="The key of one of its senses, or empty to take it as the pool uses it.")


class SubtopicIn(Input):
    key: str


@router.post("/crowds/{int:crowd_id}/people/{int:person_id}", response=CrowdOut)
def seat_person(request: KeyRequest, crowd_id: int, person_id: int, body: SeatingIn) -> Crowd:
    """Pin, exclude or release somebody; or mark them as right, wrong or an example. For editors."""
    crowd = get_crowd(request, crowd_id)
    person = get_object_or_404(crowd.pool.people, pk=person_id)
    return steering.change_people(request.auth, crowd, {body.change: [person.pk]})


@router.post("/crowds/{int:crowd_id}/marks", response=CrowdOut, openapi_extra=example(right=[1], wrong=[2]))
def mark_people(request: KeyRequest, crowd_id: int, body: MarksIn) -> Crowd:
    """Add to the marks, and choose the rest of the crowd again from them. For editors."""
    return steering.change_people(request.auth, get_crowd(request, crowd_id), body.model_dump())


@router.post("/crowds/{int:crowd_id}/exclusions", response=PeopleListOut)
def exclude_people(request: KeyRequest, crowd_id: int, body: PeopleListIn) -> dict[str, Any]:
    """Leave out a list of people, besides those who are excluded already. For editors."""
    crowd = get_crowd(request, crowd_id)
    report = steering.exclude_list(request.auth, crowd, "\n".join(body.people), body.coauthors)
    return {
        "crowd": crowd,
        "excluded": report.ids,
        "unmatched": report.unmatched,
        "ambiguous": report.ambiguous,
    }


@router.delete("/crowds/{int:crowd_id}/exclusions", response=CrowdOut)
def allow_everybody(request: KeyRequest, crowd_id: int) -> Crowd:
    """For editors."""
    return crowds.revise(request.auth, get_crowd(request, crowd_id), excluded=[], coauthors_of=[])


@router.post("/crowds/{int:crowd_id}/senses", response=CrowdOut)
def choose_sense(request: KeyRequest, crowd_id: int, body: SenseIn) -> Crowd:
    """Read one of the topic's phrases in another sense. For editors."""
    return steering.choose_sense(request.auth, get_crowd(request, crowd_id), body.phrase, body.sense)


@router.post("/crowds/{int:crowd_id}/dropped-subtopics", response=CrowdOut)
def drop_subtopic(request: KeyRequest, crowd_id: int, body: SubtopicIn) -> Crowd:
    """For editors."""
    return steering.drop_subtopic(request.auth, get_crowd(request, crowd_id), body.key)


@router.delete("/crowds/{int:crowd_id}/dropped-subtopics", response=CrowdOut)
def restore_subtopics(request: KeyRequest, crowd_id: int) -> Crowd:
    """For editors."""
    return crowds.revise(request.auth, get_crowd(request, crowd_id), dropped=[])
