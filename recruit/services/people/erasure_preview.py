"""What erasing somebody, or opting them out, would cover and discard. It is shown before either is done."""

from dataclasses import dataclass

from django.template.defaultfilters import pluralize
from django.utils.text import Truncator

from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.models import Person
from recruit.services.people import redaction
from recruit.services.people.matches import matches_of
from recruit.services.pools import temporary_data
from recruit.signals import erasure_previewed

SAMPLE_CHARACTERS = 160


@dataclass(frozen=True)
class AffectedPerson:
    person: Person
    evidence: str  # Empty for the person who was asked about.
    certain: bool
    sample: str
    losses: list[str]


@dataclass(frozen=True)
class ErasurePreview:
    people: list[AffectedPerson]
    discarded: list[str]

    @property
    def person(self) -> Person:
        return self.people[0].person

    @property
    def certain(self) -> list[AffectedPerson]:
        return [each for each in self.people if each.certain]

    @property
    def uncertain(self) -> list[AffectedPerson]:
        return [each for each in self.people if not each.certain]


def preview_erasure(actor: Actor, person: Person, *, erasing: bool) -> ErasurePreview:
    actor.require(Role.EDITOR, person.pool.workspace_id)
    matches = sorted(matches_of(person), key=lambda match: not match.certain)
    rows = [(person, "", True), *((match.person, match.evidence, match.certain) for match in matches)]
    people, shown = [], set[str]()
    for each, evidence, certain in rows:
        losses = [loss for loss in _erasure_losses(each) if loss not in shown] if erasing else []
        shown.update(losses if certain else ())
        people.append(AffectedPerson(each, evidence, certain, _sample(each), losses))
    return ErasurePreview(people, _discarded(actor.workspace.pk) if erasing else [])


def _sample(person: Person) -> str:
    return Truncator(person.posts.values_list("text", flat=True).first() or "").chars(SAMPLE_CHARACTERS)


def _erasure_losses(person: Person) -> list[str]:
    seats = person.seats.count()
    losses = [f"They leave {seats:,} crowd{pluralize(seats)} of {person.pool}."] if seats else []
    for _, lines in erasure_previewed.send(Person, person=person):
        losses += lines or []
    naming = redaction.imports_naming(person)
    return losses + [f"Their name is taken out of the record of the import “{each}”." for each, _ in naming]


def _discarded(workspace_id: int) -> list[str]:
    imports, fetches = temporary_data.unread(workspace_id)
    return [
        *(f"The upload “{origin}”, which is waiting for an answer." for origin in imports),
        *(f"The stopped fetch from {fetch}, which can then not be resumed." for fetch in fetches),
    ]
