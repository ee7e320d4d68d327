"""What independent workers have said of each entity, and so whether it is confirmed.

A witness is independent unless they are the entity's contributor or joined from the same network. The word of
held and blocked workers does not count. Nothing here is stored, so it follows every merge and block.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db import models

from collection import checking
from collection.checking import Testimony
from collection.models import Campaign, Entity
from muster import queries

CHECKS_SAMPLED = 200

WITNESS = """
    JOIN collection_worker author ON author.id = entity.worker_id
    JOIN collection_worker witness ON witness.id = said.worker_id
    WHERE witness.state NOT IN ('paused', 'blocked') AND witness.id <> author.id
    AND (witness.address = '' OR witness.address <> author.address)
"""
CHECKS = f"""
    FROM collection_entity entity JOIN collection_task said ON said.entity_id = entity.id
    {WITNESS} AND said.state IN ('answered', 'passed')
"""
# A spelling that waits for a review may yet turn out to be another thing. One that its worker called the same
# is no evidence either, since anybody can misspell a name that they were shown.
MENTIONS = f"""
    WITH RECURSIVE family (root, id) AS (
        SELECT id, id FROM collection_entity entity WHERE mentions > 1 AND {{condition}}
        UNION ALL
        SELECT family.root, spelling.id FROM family
        JOIN collection_entity spelling ON spelling.merged_into_id = family.id
        WHERE NOT spelling.merged_by_worker
        AND NOT EXISTS (SELECT 1 FROM collection_review WHERE entity_id = spelling.id)
    )
    SELECT entity.id, MIN(witness.suspicion) FROM family
    JOIN collection_entity entity ON entity.id = family.root
    JOIN collection_answer said ON said.entity_id = family.id AND said.value_id = entity.value_id
    {WITNESS} GROUP BY entity.id
"""


class Confirmation(models.TextChoices):
    REQUESTER = "requester", "Confirmed by the requester"
    NAMED = "named", "Named by another worker"
    CHECKED = "checked", "Checked by another worker"
    DISPUTED = "disputed", "Disputed by another worker"
    UNCONFIRMED = "unconfirmed", "Not confirmed"


def testimony(condition: str, *parameters: Any) -> defaultdict[int, list[Testimony]]:
    """By the id of each entity that meets a condition in SQL."""
    found: defaultdict[int, list[Testimony]] = defaultdict(list)
    checks = (
        f"SELECT entity.id, said.verdict, witness.suspicion, witness.has_been_unsure {CHECKS} AND {condition}"
    )
    for entity, verdict, suspicion, unsure in queries.fetch(checks, *parameters):
        found[entity].append(Testimony(None if verdict is None else bool(verdict), suspicion, bool(unsure)))
    for entity, suspicion in queries.fetch(MENTIONS.format(condition=condition), *parameters):
        found[entity].append(Testimony(verdict=True, suspicion=suspicion, named=True))
    return found


def testimony_on(ids: Collection[int]) -> defaultdict[int, list[Testimony]]:
    return testimony(f"entity.id IN ({queries.marks(len(ids))})", *ids)


def recognition_rate(campaign: Campaign) -> float:
    """How often this campaign's confirmed workers have lately known each other's names."""
    latest = f"""
        SELECT said.verdict {CHECKS} AND said.campaign_id = %s AND said.entity_id IS NOT NULL
        AND author.suspicion < %s AND witness.suspicion < %s
        ORDER BY said.id DESC LIMIT {CHECKS_SAMPLED}
    """
    rows = queries.fetch(latest, campaign.pk, checking.NEWCOMER_SUSPICION, checking.NEWCOMER_SUSPICION)
    return checking.recognition_rate([verdict for (verdict,) in rows])


def confirmations(campaign: Campaign, ids: Collection[int] | None = None) -> defaultdict[int, Confirmation]:
    """How each of these entities is confirmed, or without `ids` each of the campaign's."""
    said = testimony("entity.campaign_id = %s", campaign.pk) if ids is None else testimony_on(ids)
    found = defaultdict[int, Confirmation](lambda: Confirmation.UNCONFIRMED)
    for pk, its_testimony in said.items():
        if checking.is_confirmed(its_testimony):
            named = any(each.named for each in its_testimony)
            found[pk] = Confirmation.NAMED if named else Confirmation.CHECKED
        elif any(each.verdict is False for each in its_testimony):
            found[pk] = Confirmation.DISPUTED
    entities = campaign.entities.all() if ids is None else Entity.objects.filter(pk__in=ids)
    own = entities.filter(models.Q(approved=True) | models.Q(state=Entity.State.KNOWN))
    found.update(dict.fromkeys(own.values_list("pk", flat=True), Confirmation.REQUESTER))
    return found


def with_confirmations(campaign: Campaign, entities: Iterable[Entity]) -> list[tuple[Entity, Confirmation]]:
    rows = list(entities)
    found = confirmations(campaign, [entity.pk for entity in rows])
    return [(entity, found[entity.pk]) for entity in rows]
