"""Choices that change one thing about a crowd, and form it again."""

from typing import Annotated

from django.shortcuts import get_object_or_404
from ninja import Field, Router

from muster.api.keys import KeyRequest
from muster.api.schemas import Input, one_of
from recruit.api.crowds import CrowdOut, get_crowd
from recruit.models import Crowd
from recruit.services.crowds import crowds

router = Router(tags=["crowds"])


class SeatingIn(Input):
    change: Annotated[str, one_of(crowds.SEATING)]


class SenseIn(Input):
    phrase: str
    sense: str = Field(description="The key of one of its senses, or empty to take it as the pool uses it.")


class SubtopicIn(Input):
    key: str


@router.post("/crowds/{int:crowd_id}/people/{int:person_id}", response=CrowdOut)
def seat_person(request: KeyRequest, crowd_id: int, person_id: int, body: SeatingIn) -> Crowd:
    """Pin somebody, exclude them, or release them from either. For editors."""
    crowd = get_crowd(request, crowd_id)
    crowds.SEATING[body.change](request.auth, crowd, get_object_or_404(crowd.pool.people, pk=person_id))
    return crowd


@router.post("/crowds/{int:crowd_id}/senses", response=CrowdOut)
def choose_sense(request: KeyRequest, crowd_id: int, body: SenseIn) -> Crowd:
    """Read one of the topic's phrases in another sense. For editors."""
    crowd = get_crowd(request, crowd_id)
    crowds.choose_sense(request.auth, crowd, body.phrase, body.sense)
    return crowd


@router.post("/crowds/{int:crowd_id}/dropped-subtopics", response=CrowdOut)
def drop_subtopic(request: KeyRequest, crowd_id: int, body: SubtopicIn) -> Crowd:
    """For editors."""
    crowd = get_crowd(request, crowd_id)
    crowds.drop_subtopic(request.auth, crowd, body.key)
    return crowd


@router.delete("/crowds/{int:crowd_id}/dropped-subtopics", response=CrowdOut)
def restore_subtopics(request: KeyRequest, crowd_id: int) -> Crowd:
    """For editors."""
    return crowds.revise(request.auth, get_crowd(request, crowd_id), dropped=[])
