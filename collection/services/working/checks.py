"""Checks by a second worker. `collection.checking` decides; this finds the rows and acts on the verdicts."""

from collections import Counter

import orjson
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from collection import checking
from collection.models import Answer, Campaign, Entity, Task, Worker
from collection.services.curating import confirmation, curation, names
from collection.services.locked_campaign import LockedCampaign
from collection.services.paying import ledger
from collection.services.working import claims, trust
from muster import queries
from muster.errors import MusterError

CONTRIBUTORS_TRIED = 30
WEIGHT_CHANGE = 0.25  # In a worker's word, from which those whom they have checked are assessed again.

# People behind one address count as one person, both as checkers and when they are checked.
NETWORK = "CASE WHEN worker.address = '' THEN CAST(worker.id AS TEXT) ELSE worker.address END"
MOST_AT_STAKE = f"""
    SELECT id, {NETWORK}, contributed - confirmed_through FROM collection_worker worker
    WHERE campaign_id = %s AND {{urgent}} AND state NOT IN ('paused', 'blocked')
    AND id <> %s AND (address = '' OR address <> %s)
    ORDER BY {{order}}, id LIMIT {CONTRIBUTORS_TRIED}
"""
NEVER_CHECKED = f"""
    stake > 0 AND suspicion >= {checking.NEWCOMER_SUSPICION}
    AND NOT EXISTS (SELECT 1 FROM collection_entity WHERE worker_id = worker.id AND times_checked > 0)
"""
CHECKS = """
    collection_task task JOIN collection_entity entity ON entity.id = entity_id
    JOIN collection_worker worker ON worker.id = entity.worker_id
"""
BEING_CHECKED = f"""
    SELECT {NETWORK} FROM {CHECKS} WHERE task.campaign_id = %s AND task.state = 'open' AND expires_at > %s
"""
EARLIER_CHECKS = f"""
    SELECT {NETWORK}, entity_id, CAST(alternatives AS TEXT), verdict FROM {CHECKS}
    WHERE task.worker_id IN (
        SELECT %s UNION ALL
        SELECT id FROM collection_worker WHERE campaign_id = %s AND address = %s AND address <> ''
    )
"""
UNCONFIRMED_RUN = """
    SELECT id FROM (
        SELECT id, state, approved, times_checked FROM collection_entity
        WHERE worker_id = %s AND state <> 'merged' ORDER BY id DESC LIMIT %s
    ) run
    WHERE state IN ('collected', 'spare') AND NOT approved ORDER BY times_checked, id DESC
"""


def entities_to_check(locked: LockedCampaign, checker: Worker) -> list[int]:
    """The ids of the entities, all by one contributor, of which this worker should judge one now."""
    campaign = locked.campaign
    standing = checking.Checker(
        checker.suspicion, checker.contributed, checker.verdicts, checker.checks_taken
    )
    if not campaign.check_share or not checking.may_check(standing):
        return []
    collected = sum(value.collected for value in locked.values.values())
    # A newcomer's doubt counts for little, so they are sent where they are likeliest to confirm something.
    order = (
        "at_limit DESC, stake DESC"
        if checker.suspicion < checking.NEWCOMER_SUSPICION
        else "suspicion, stake DESC"
    )
    contributors = MOST_AT_STAKE.format(urgent=worth_checking(campaign, collected), order=order)
    runs = queries.fetch(contributors, campaign.pk, checker.pk, checker.address)
    if not runs or not affordable(campaign, campaign.size - collected + len(locked.values)):
        return []

    busy = Counter(network for (network,) in queries.fetch(BEING_CHECKED, campaign.pk, claims.cutoff()))
    shown, judged = earlier_checks(checker)
    for contributor, network, run in runs:
        if network not in judged and busy[network] < checking.CHECKS_AT_ONCE:
            unconfirmed = queries.fetch(UNCONFIRMED_RUN, contributor, min(run, checking.TRUSTED_NAME_LIMIT))
            if unseen := [pk for (pk,) in unconfirmed if pk not in shown]:
                return unseen[: checking.NAMES_SHOWN]
    return []


def worth_checking(campaign: Campaign, collected: int) -> str:
    """A condition on workers, in SQL, which widens as more of the share of checks is unused."""
    used, allowed = campaign.checks_given - campaign.checks_on_held + 1, campaign.check_share * collected
    if used > allowed:
        return "at_limit"
    near_limit = f"at_limit OR stake >= {checking.ROUTINE_STAKE}"
    return f"({near_limit})" if 2 * used > allowed else f"({near_limit} OR ({NEVER_CHECKED}))"


def earlier_checks(checker: Worker) -> tuple[set[int], set[str]]:
    """The entities that the checker's network has seen, and the networks on which it has had its say."""
    shown, judged = set(), set()
    rows = queries.fetch(EARLIER_CHECKS, checker.pk, checker.campaign_id, checker.address)
    for network, entity, alternatives, verdict in rows:
        shown.update([entity, *orjson.loads(alternatives)])
        # Two who approve everything must not keep each other going, and nobody says "wrong" twice.
        has_spoken = verdict is not None and not (verdict and checker.has_been_unsure)
        if has_spoken or checker.suspicion >= checking.NEWCOMER_SUSPICION:
            judged.add(network)
    return shown, judged


def affordable(campaign: Campaign, places: int) -> bool:
    """Checks beyond the whole list's share must leave the money that its empty places need."""
    within_share = campaign.checks_given + 1 <= campaign.check_share * campaign.size
    kept = 0 if within_share or not campaign.check_reward else places * campaign.reward
    return ledger.can_offer(campaign, campaign.check_reward + kept)


def count_check(campaign: Campaign, checker: Worker) -> None:
    checker.checks_taken += 1
    campaign.checks_given += 1
    queries.update(campaign, "checks_given")


def record_verdict(
    locked: LockedCampaign, checker: Worker, task: Task, verdict: bool | None, entity_id: int | None = None
) -> None:
    """Close a check with a reply, which is about its first entity unless it names one of the alternatives."""
    if entity_id not in (None, task.entity_id):
        checker.has_been_unsure = True
        if entity_id not in task.alternatives:
            raise MusterError("That name is not part of this check.", field="entity_id")
        task.alternatives = [task.entity_id if pk == entity_id else pk for pk in task.alternatives]
        task.entity_id = entity_id
    task.verdict, task.state = verdict, Task.State.PASSED if verdict is None else Task.State.ANSWERED
    queries.update(task, "entity_id", "alternatives", "verdict", "state")
    checker.verdicts += verdict is not None
    checker.has_been_unsure |= verdict is None
    queries.update(checker, "verdicts", "has_been_unsure")
    [entity] = queries.select(Entity, "id = %s", task.entity_id)
    entity.times_checked += 1
    queries.update(entity, "times_checked")
    apply_testimony(locked, entity, checker)


def alternatives_of(task: Task) -> list[Entity]:
    if not task.alternatives:
        return []
    return list(Entity.objects.filter(pk__in=task.alternatives).select_related("value").order_by("-pk"))


def verdict_counts(entity: Entity) -> checking.VerdictCounts:
    return checking.VerdictCounts.of(confirmation.testimony_on([entity.pk])[entity.pk])


def apply_testimony(locked: LockedCampaign, entity: Entity, witness: Worker) -> None:
    """Act on new testimony: a verdict, a "can't tell", or the same name from somebody else."""
    if not locked.campaign.check_share or entity.worker_id is None or entity.approved:
        return
    [contributor] = queries.select(Worker, "id = %s", entity.worker_id)
    failed = (
        entity.times_checked > 1
        and entity.state in Entity.ACCEPTED
        and checking.is_rejected(confirmation.testimony_on([entity.pk])[entity.pk])
    )
    if failed:
        Entity.objects.filter(pk=entity.pk).update(state=Entity.State.FLAGGED)
    weight_before = checking.earned_weight(contributor.suspicion)
    trust.assess(locked.campaign, contributor)
    if abs(checking.earned_weight(contributor.suspicion) - weight_before) > WEIGHT_CHANGE:
        for other in checked_by(contributor):
            trust.assess(locked.campaign, other)
    if hold_suspects(locked, witness) or failed:
        locked.update_list()


def hold_suspects(locked: LockedCampaign, witness: Worker) -> bool:
    """Say whether anybody was held. The witness is in the middle of a visit, so is left for the next time."""
    suspects = "campaign_id = %s AND suspicion > %s AND state NOT IN ('paused', 'blocked') AND id <> %s"
    campaign, anybody = locked.campaign, False
    # Holding a worker voids their word, which may have been all that spoke for another.
    while held := queries.select(Worker, suspects, campaign.pk, checking.HOLD_SUSPICION, witness.pk):
        anybody = True
        for worker in held:
            worker.state = Worker.State.PAUSED
            queries.update(worker, "state")
        for worker in held:
            withdraw_entities(locked, worker)
        campaign.checks_on_held += campaign.tasks.filter(entity__worker__in=held).count()
        queries.update(campaign, "checks_on_held")
    return anybody


def named_by(worker: Worker) -> QuerySet[Entity]:
    """The entities that the worker named, first or not."""
    named = worker.answers.values_list(Coalesce("entity__merged_into", "entity"))
    return Entity.objects.filter(pk__in=named)


def withdraw_entities(locked: LockedCampaign, worker: Worker) -> None:
    """Take out a distrusted worker's entities, except those that somebody independent stands behind."""
    backed, parameters = named_by(worker).values("pk").query.sql_with_params()
    # The word of a worker who has not been confirmed may be an accomplice's.
    checked = [
        pk
        for pk, said in confirmation.testimony(f"entity.id IN ({backed})", *parameters).items()
        if checking.is_credibly_confirmed(
            [each for each in said if each.suspicion < checking.NEWCOMER_SUSPICION]
        )
    ]
    trusted = Answer.objects.exclude(worker__state__in=Worker.DISTRUSTED)
    if worker.address:
        trusted = trusted.exclude(worker__address=worker.address, outcome=Answer.Outcome.MENTION)
    seconded = Exists(trusted.filter(entity=OuterRef("pk"))) | Exists(
        trusted.filter(entity__merged_into=OuterRef("pk"), entity__reviews=None)
    )
    theirs = named_by(worker).filter(~seconded, state__in=Entity.ACCEPTED, approved=False)
    withdrawn = list(theirs.exclude(pk__in=checked).values_list("pk", flat=True))
    Entity.objects.filter(pk__in=withdrawn).update(state=Entity.State.WITHDRAWN)
    # A namesake in review may be another thing, so it neither backs the entity nor falls with it.
    namesakes = Entity.objects.filter(merged_into__in=withdrawn, answers__in=trusted).distinct()
    for namesake in namesakes.order_by("pk"):
        curation.detach_spelling(locked, namesake)
    worker.tasks.filter(state=Task.State.OPEN).update(state=Task.State.LAPSED)
    recount_votes(worker)


def recount_votes(worker: Worker) -> None:
    """Recount what this worker's word had a part in, now that its weight has changed."""
    shared = Entity.objects.filter(answers__worker=worker).exclude(mentions=1, merged_into=None)
    roots = {each.root for each in shared}
    for entity in roots:
        names.recount_votes(entity)
    seconded = Worker.objects.filter(entities__in=roots).exclude(pk=worker.pk)
    for other in {*checked_by(worker), *seconded}:
        trust.assess(worker.campaign, other)


def checked_by(checker: Worker) -> QuerySet[Worker]:
    contributors = checker.tasks.exclude(entity=None).values("entity__worker")
    return Worker.objects.filter(pk__in=contributors).exclude(state__in=Worker.DISTRUSTED).order_by("pk")
