"""Merge, review or new: a wrong merge loses an entity, so whatever is doubtful goes to a person."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from collection.matching.likeness import Likeness, likeness
from collection.matching.names import parse
from collection.matching.spelling import name_key

RIVAL_MARGIN = 0.05  # A second entity this nearly as alike makes a merge a guess.


class Action(StrEnum):
    MERGE = "merge"
    REVIEW = "review"
    NEW = "new"


@dataclass(frozen=True)
class Candidate:
    """An entity that the campaign has. A missing value or a blank field agrees with anything."""

    id: int
    name: str
    value: str | None = None
    fields: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Decision:
    action: Action
    entity: int | None = None
    """The id of the candidate to merge with or to be reviewed against."""
    reason: str = ""
    """One sentence for the requester."""


class _Match(NamedTuple):
    entity: int
    likeness: Likeness
    conflict: str | None


def decide(
    name: str, value: str | None, fields: Mapping[str, object], candidates: Iterable[Candidate]
) -> Decision:
    typed = parse(name)
    matches = []
    for candidate in candidates:
        if alike := likeness(typed, parse(candidate.name)):
            other_value = _value_conflict(value, candidate)
            # Merely similar names with different values are two things. Fields are typed, so they prove less.
            if alike.safe or not other_value:
                matches.append(_Match(candidate.id, alike, other_value or _field_conflict(fields, candidate)))
    if not matches:
        return Decision(Action.NEW)

    best = min(matches, key=lambda match: (match.likeness.distance, bool(match.conflict), match.entity))
    reason = best.likeness.reason
    if best.conflict:
        return Decision(Action.REVIEW, best.entity, f"{reason}, but {best.conflict}.")
    if not best.likeness.safe:
        return Decision(Action.REVIEW, best.entity, f"{reason}.")
    if best.likeness.distance > 0 and any(_rivals(match, best) for match in matches):
        return Decision(Action.REVIEW, best.entity, f"{reason}, but another entity is about as close.")
    return Decision(Action.MERGE, best.entity, f"{reason}.")


def _rivals(match: _Match, best: _Match) -> bool:
    close = match.likeness.distance <= best.likeness.distance + RIVAL_MARGIN
    return close and match.entity != best.entity and not match.conflict


def _value_conflict(value: str | None, candidate: Candidate) -> str | None:
    if value and candidate.value and value != candidate.value:
        return f"the values differ (“{value}” and “{candidate.value}”)"
    return None


def _field_conflict(fields: Mapping[str, object], candidate: Candidate) -> str | None:
    for label, ours in fields.items():
        theirs = candidate.fields.get(label)
        if ours is not None and theirs is not None:
            our_key, their_key = name_key(str(ours)), name_key(str(theirs))
            if our_key and their_key and our_key != their_key:
                return f"“{label}” differs (“{ours}” and “{theirs}”)"
    return None
