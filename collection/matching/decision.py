"""Whether a name is merged, reviewed or new. A wrong merge loses an entity, so only equal names merge."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from collection.matching.identity import is_same_name
from collection.matching.normalising import name_key
from collection.matching.similarity import Similarity, similarity_in

RIVAL_MARGIN = 0.02
MOST_RIVALS = 2
# Names that are further apart than this, and have different values, are taken to be two things.
CLOSE_DISTANCE = 0.125
SAME_NAME = Similarity(-1, "The names are the same")


class Action(StrEnum):
    MERGE = "merge"
    REVIEW = "review"
    NEW = "new"


@dataclass(frozen=True)
class Candidate:
    """A spelling that the campaign has. A missing value or a blank field agrees with anything."""

    id: int
    name: str
    value: str | None = None
    fields: Mapping[str, object] = field(default_factory=dict)
    certain: bool = True
    """False if only a worker has said that this spelling means the entity."""


@dataclass(frozen=True)
class Decision:
    action: Action
    entity: int | None = None
    """The id of the candidate to merge with or to be reviewed against."""
    reason: str = ""
    """One sentence for the requester."""
    same_name: bool = False
    rivals: Mapping[int, str] = field(default_factory=dict)
    """Other candidates to be reviewed against because they are about as close, each with its reason."""


class _Match(NamedTuple):
    entity: int
    similarity: Similarity
    conflict: str | None  # How the value or a field differs.
    respelled: bool

    @property
    def reason(self) -> str:
        objection = f", but {self.conflict}" if self.conflict else ""
        return f"{self.similarity.reason}{objection}."


def decide(
    name: str,
    value: str | None,
    fields: Mapping[str, object],
    candidates: Iterable[Candidate],
    language: str = "en",
) -> Decision:
    """Compare an answer with the candidates. Of those that fit equally well, the earliest is chosen."""
    matches = [match for each in candidates if (match := _compare(name, value, fields, each, language))]
    if not matches:
        return Decision(Action.NEW)
    matches.sort(key=lambda match: (match.similarity.distance, bool(match.conflict), match.respelled))
    best = matches[0]
    if best.similarity == SAME_NAME and not best.conflict:
        return Decision(Action.MERGE, best.entity, best.reason, same_name=True)
    rivals: dict[int, str] = {}
    for match in matches:
        is_close = match.similarity.distance <= best.similarity.distance + RIVAL_MARGIN
        if is_close and match.entity != best.entity and len(rivals) < MOST_RIVALS:
            rivals.setdefault(match.entity, match.reason)
    return Decision(Action.REVIEW, best.entity, best.reason, best.similarity == SAME_NAME, rivals)


def _compare(
    name: str, value: str | None, fields: Mapping[str, object], candidate: Candidate, language: str
) -> _Match | None:
    if not is_same_name(name, candidate.name):
        alike = similarity_in(language, name, candidate.name)
    else:
        alike = SAME_NAME if candidate.certain else Similarity(0, "A worker gave this as another spelling")
    value_conflict = _value_conflict(value, candidate)
    if alike is None or (value_conflict and alike.distance > CLOSE_DISTANCE):
        return None
    conflict = value_conflict or _field_conflict(fields, candidate)
    return _Match(candidate.id, alike, conflict, name.lower() != candidate.name.lower())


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
