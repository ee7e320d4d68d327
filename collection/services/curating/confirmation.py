"""What independent workers have said of each entity, and so whether it is confirmed.

A witness is independent unless they are the entity's contributor or joined from the same network. The word of
held and blocked workers does not count. Nothing here is stored, so it follows every merge and block.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db import models
from django.db.models import F, Q, QuerySet

from collection import checking
from collection.checking import Testimony
from collection.models import Answer, Campaign, Entity, Task, Worker
from muster.compiled import compiled
from recruit.services.bulk import slices

CHECKS_SAMPLED = 200

BATCH_SIZE = 500


class Confirmation(models.TextChoices):
    REQUESTER = "requester", "Confirmed by the requester"
    REFERENCE = "reference", "In the reference list"
    NAMED = "named", "Named by another worker"
    CHECKED = "checked", "Checked by another worker"
    DISPUTED = "disputed", "Disputed by another worker"
    UNCONFIRMED = "unconfirmed", "Not confirmed"


def independent_checks() -> QuerySet[Task]:
    replied = Task.objects.filter(
        entity__worker__isnull=False, state__in=[Task.State.ANSWERED, Task.State.PASSED]
    )
    same_network = Q(worker__address=F("entity__worker__address")) & ~Q(worker__address="")
    return replied.exclude(
        same_network | Q(worker=F("entity__worker")) | Q(worker__state__in=Worker.DISTRUSTED)
    )


def testimony_on(ids: Sequence[int]) -> defaultdict[int, list[Testimony]]:
    """Independent workers' checks and mentions, by entity."""
    found: defaultdict[int, list[Testimony]] = defaultdict(list)
    for batch in map(list, slices(ids, BATCH_SIZE)):
        for entity, verdict, suspicion, has_been_unsure in _checks_on(batch):
            found[entity].append(Testimony(verdict, suspicion, has_been_unsure))
        for entity, suspicion in most_trusted_mentions(batch).items():
            found[entity].append(Testimony(verdict=True, suspicion=suspicion, named=True))
    return found


@compiled
def _checks_on(ids: list[int]) -> QuerySet[Task, Any]:
    checks = independent_checks().filter(entity__in=ids).order_by("pk")
    return checks.values_list("entity", "verdict", "worker__suspicion", "worker__has_been_unsure")


def most_trusted_mentions(ids: Sequence[int]) -> dict[int, float]:
    """By entity, the lowest suspicion among the independent workers who also named it, with its value."""
    repeated = Entity.objects.filter(pk__in=ids, mentions__gt=1, worker__isnull=False)
    roots = {
        row.pk: row
        for row in repeated.values_list("pk", "combination", "worker", "worker__address", named=True)
    }
    if not roots:
        return {}
    root_of = counted_spellings(roots)
    answers = Answer.objects.filter(entity__in=root_of).exclude(worker__state__in=Worker.DISTRUSTED)
    lowest: dict[int, float] = {}
    for spelling, value, worker, address, suspicion in answers.values_list(
        "entity", "combination", "worker", "worker__address", "worker__suspicion"
    ):
        root = roots[root_of[spelling]]
        is_independent = worker != root.worker and not (address and address == root.worker__address)
        if is_independent and value == root.combination:
            lowest[root.pk] = min(suspicion, lowest.get(root.pk, suspicion))
    return lowest


def counted_spellings(roots: Collection[int]) -> dict[int, int]:
    """The root of each spelling whose answers count for it, the roots themselves included.

    A spelling that waits for a review may yet turn out to be another thing. One that its worker called the
    same is no evidence either, since anybody can misspell a name that they were shown.
    """
    root_of = generation = {pk: pk for pk in roots}
    while generation:
        children = Entity.objects.filter(merged_into__in=generation, merged_by_worker=False, reviews=None)
        generation = {pk: root_of[parent] for pk, parent in children.values_list("pk", "merged_into")}
        root_of = root_of | generation
    return root_of


def recognition_rate(campaign: Campaign) -> float:
    """How often this campaign's confirmed workers have lately known each other's names."""
    return checking.recognition_rate([verdict for (verdict,) in _latest_verdicts(campaign.pk)])


@compiled
def _latest_verdicts(campaign_id: int) -> QuerySet[Task, tuple[bool | None]]:
    checks = independent_checks().filter(
        campaign=campaign_id,
        entity__isnull=False,
        worker__suspicion__lt=checking.NEWCOMER_SUSPICION,
        entity__worker__suspicion__lt=checking.NEWCOMER_SUSPICION,
    )
    return checks.order_by("-pk").values_list("verdict")[:CHECKS_SAMPLED]


def confirmations(campaign: Campaign, ids: Collection[int] | None = None) -> defaultdict[int, Confirmation]:
    """How each of these entities is confirmed, or without `ids` each of the campaign's."""
    entities = campaign.entities.all() if ids is None else Entity.objects.filter(pk__in=ids)
    witnessed = entities.filter(Q(mentions__gt=1) | Q(times_checked__gt=0))
    said = testimony_on(list(witnessed.values_list("pk", flat=True)))
    found = defaultdict[int, Confirmation](lambda: Confirmation.UNCONFIRMED)
    for pk, its_testimony in said.items():
        if checking.is_confirmed(its_testimony):
            named = any(each.named for each in its_testimony)
            found[pk] = Confirmation.NAMED if named else Confirmation.CHECKED
        elif any(each.verdict is False for each in its_testimony):
            found[pk] = Confirmation.DISPUTED
    if campaign.reference_list_id:
        listed = entities.filter(reference_id__isnull=False).values_list("pk", "values_from_reference")
        for pk, values_from_reference in listed:
            # The list cannot settle a dispute over a value that it lacks.
            if values_from_reference or found[pk] != Confirmation.DISPUTED:
                found[pk] = Confirmation.REFERENCE
    own = entities.filter(Q(approved=True) | Q(state=Entity.State.KNOWN))
    found.update(dict.fromkeys(own.values_list("pk", flat=True), Confirmation.REQUESTER))
    return found


def with_confirmations(campaign: Campaign, entities: Iterable[Entity]) -> list[tuple[Entity, Confirmation]]:
    rows = list(entities)
    found = confirmations(campaign, [entity.pk for entity in rows])
    return [(entity, found[entity.pk]) for entity in rows]
