"""Checks by a second worker. `collection.checking` decides; this finds the rows and acts on the verdicts."""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from collection import checking
from collection.models import Answer, Campaign, Entity, Task, Worker
from collection.services import names
from collection.services.desk import Desk
from muster import queries

CONTRIBUTORS_TRIED = 3

TRUSTED = f"worker.state NOT IN ({queries.marks(len(Worker.DISTRUSTED))})"
# Those whom the checker has judged are left out, so that nobody is paused on one person's word.
CONTRIBUTORS = f"""
    SELECT id, suspicion, contributed FROM collection_worker worker
    WHERE {TRUSTED} AND campaign_id = %s AND contributed > 0 AND id <> %s AND id NOT IN (
        SELECT entity.worker_id FROM collection_task task
        JOIN collection_entity entity ON entity.id = entity_id
        WHERE task.worker_id = %s AND verdict IS NOT NULL AND entity.worker_id IS NOT NULL
    )
    ORDER BY suspicion * contributed DESC, id LIMIT {CONTRIBUTORS_TRIED}
"""
LEAST_CHECKED = """id = (
    SELECT id FROM collection_entity
    WHERE worker_id = %s AND state = 'collected' AND NOT approved AND id NOT IN (
        SELECT entity_id FROM collection_task WHERE worker_id = %s AND entity_id IS NOT NULL
    )
    ORDER BY times_checked, id DESC LIMIT 1
)"""
VERDICTS = f"""
    SELECT entity_id, verdict FROM collection_task task
    JOIN collection_entity entity ON entity.id = entity_id
    JOIN collection_worker worker ON worker.id = task.worker_id
    WHERE {TRUSTED}
"""


def due(desk: Desk, checker: Worker) -> Entity | None:
    """The entity that this worker should check now, if any."""
    campaign = desk.campaign
    collected = sum(value.collected for value in desk.values.values())
    standing = checking.Checker(
        checker.suspicion, checker.contributed, checker.verdicts, checker.checks_taken
    )
    if not checking.may_check(standing, campaign.checks_given, collected, campaign.check_share):
        return None
    others = queries.fetch(CONTRIBUTORS, *Worker.DISTRUSTED, campaign.pk, checker.pk, checker.pk)
    for pk, suspicion, contributed in others:
        if not checking.urgency(suspicion, contributed):
            break
        for entity in queries.select(Entity, LEAST_CHECKED, pk, checker.pk):
            tally = tally_of(entity) if entity.times_checked else checking.Tally()
            if checking.urgency(suspicion, contributed, tally):
                return entity
    return None


def count(campaign: Campaign, checker: Worker, entity: Entity) -> None:
    checker.checks_taken += 1
    campaign.checks_given += 1
    queries.update(campaign, "checks_given")
    entity.times_checked += 1
    queries.update(entity, "times_checked")


def tallies(condition: str, *parameters: Any) -> defaultdict[int, checking.Tally]:
    """Trusted checkers' verdicts on each entity that meets a condition in SQL, oldest entity first."""
    verdicts: defaultdict[int, list[bool | None]] = defaultdict(list)
    sql = f"{VERDICTS} AND {condition} ORDER BY entity.id"
    for entity, verdict in queries.fetch(sql, *Worker.DISTRUSTED, *parameters):
        verdicts[entity].append(verdict)
    counted = {pk: checking.Tally(*map(said.count, (True, False, None))) for pk, said in verdicts.items()}
    return defaultdict(checking.Tally, counted)


def tally_of(entity: Entity) -> checking.Tally:
    return tallies("entity.id = %s", entity.pk)[entity.pk]


def weigh(desk: Desk, entity: Entity) -> None:
    """Act on a new verdict."""
    if entity.worker_id is None or entity.approved:
        return
    [contributor] = queries.select(Worker, "id = %s", entity.worker_id)
    verdicts = tallies("entity.worker_id = %s AND NOT entity.approved", contributor.pk)
    contributor.suspicion = checking.suspicion(verdicts.values())
    pausing = checking.is_paused(contributor.suspicion) and contributor.state not in Worker.DISTRUSTED
    failed = checking.is_rejected(verdicts[entity.pk]) and entity.state in Entity.ACCEPTED
    if pausing:
        contributor.state = Worker.State.PAUSED
    queries.update(contributor, "suspicion", "state")
    if failed:
        Entity.objects.filter(pk=entity.pk).update(state=Entity.State.FLAGGED)
    if pausing:
        withdraw(contributor)
    if failed or pausing:
        desk.settle()


def backed_by(worker: Worker) -> QuerySet[Entity]:
    """The entities that the worker named, first or not."""
    named = worker.answers.values_list(Coalesce("entity__merged_into", "entity"))
    return Entity.objects.filter(pk__in=named)


def withdraw(worker: Worker) -> None:
    """Take out a distrusted worker's entities, except those that somebody else stands behind."""
    backed, parameters = backed_by(worker).values("pk").query.sql_with_params()
    verdicts = tallies(f"entity.id IN ({backed})", *parameters)
    confirmed = [pk for pk, tally in verdicts.items() if checking.is_confirmed(tally)]
    trusted = Answer.objects.exclude(worker__state__in=Worker.DISTRUSTED)
    seconded = Exists(trusted.filter(entity=OuterRef("pk"))) | Exists(
        trusted.filter(entity__merged_into=OuterRef("pk"))
    )
    theirs = backed_by(worker).filter(~seconded, state__in=Entity.ACCEPTED, approved=False)
    theirs.exclude(pk__in=confirmed).update(state=Entity.State.WITHDRAWN)
    worker.tasks.filter(state=Task.State.OPEN).update(state=Task.State.LAPSED)
    revote(worker)


def revote(worker: Worker) -> None:
    """Recount the entities where this worker's vote stood against others, now that its weight has changed."""
    shared = Entity.objects.filter(answers__worker=worker).exclude(mentions=1, merged_into=None)
    for entity in {each.root for each in shared}:
        names.recount(entity)
