"""Checks by a second worker. `collection.checking` decides; this finds the rows and acts on the verdicts."""

from collections import Counter
from itertools import starmap
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from collection import checking
from collection.models import Answer, Campaign, Entity, Task, Worker
from collection.services.curating import confirmation, curation, names
from collection.services.locked_campaign import LockedCampaign
from collection.services.paying import ledger
from collection.services.working import trust
from muster.compiled import compiled
from muster.errors import MusterError

CONTRIBUTORS_TRIED = 30
# When the weight of a worker's word changes by more than this, those whom they checked are assessed again.
WEIGHT_CHANGE = 0.25


def entities_to_check(locked: LockedCampaign, checker: Worker) -> list[int]:
    """The ids of the entities, all by one contributor, of which this worker should judge one now."""
    campaign, target = locked.campaign, locked.target
    record = checking.Checker(checker.suspicion, checker.contributed, checker.verdicts, checker.checks_taken)
    if not campaign.check_share or not checking.may_check(record):
        return []
    contributors = contributors_to_check(campaign, checker, collected=campaign.size - target.places_left)
    shown, judged = earlier_checks(checker) if contributors else (set(), set())
    unjudged = [each for each in contributors if network(each.pk, each.address) not in judged]
    if not unjudged or not affordable(campaign, target.places_left + len(target.mix.values)):
        return []

    being_checked = Task.objects.in_hand(campaign).filter(entity__isnull=False)
    busy = Counter(starmap(network, being_checked.values_list("entity__worker", "entity__worker__address")))
    for each in unjudged:
        if busy[network(each.pk, each.address)] < checking.CHECKS_AT_ONCE:
            unconfirmed = unconfirmed_entities(each.pk, each.contributed - each.confirmed_through)
            if unseen := [entity for entity in unconfirmed if entity not in shown]:
                return unseen[: checking.NAMES_SHOWN]
    return []


def network(worker_id: int, address: str) -> int | str:
    """People behind one address count as one person, both as checkers and when they are checked."""
    return address or worker_id


class Contributor(NamedTuple):
    pk: int
    address: str
    contributed: int
    confirmed_through: int


def contributors_to_check(campaign: Campaign, checker: Worker, collected: int) -> list[Contributor]:
    """The workers most worth checking first. The more of the share of checks is unused, the more qualify."""
    used, allowed = campaign.checks_given - campaign.checks_on_held + 1, campaign.check_share * collected
    rows = _worth_checking(
        campaign.pk,
        checker.pk,
        checker.address,
        near_limit=used <= allowed,
        never_checked=2 * used <= allowed,
        by_newcomer=checker.suspicion >= checking.NEWCOMER_SUSPICION,
    )
    return list(starmap(Contributor, rows))


@compiled
def _worth_checking(
    campaign_id: int,
    checker_id: int,
    address: str,
    *,
    near_limit: bool,
    never_checked: bool,
    by_newcomer: bool,
) -> QuerySet[Worker, Any]:
    condition = Q(at_limit=True)
    if near_limit:
        condition |= Q(stake__gte=checking.ROUTINE_STAKE)
    if never_checked:
        was_checked = Exists(Entity.objects.filter(worker=OuterRef("pk"), times_checked__gt=0))
        condition |= Q(~was_checked, stake__gt=0, suspicion__gte=checking.NEWCOMER_SUSPICION)
    elsewhere = ~Q(pk=checker_id) & (Q(address="") | ~Q(address=address))
    workers = Worker.objects.filter(condition, elsewhere, campaign=campaign_id).exclude(
        state__in=Worker.DISTRUSTED
    )
    # A newcomer's doubt counts for little, so they are sent where they are likeliest to confirm something.
    ranked = workers.order_by("suspicion" if by_newcomer else "-at_limit", "-stake", "pk")
    return ranked.values_list(*Contributor._fields)[:CONTRIBUTORS_TRIED]


def unconfirmed_entities(worker_id: int, count: int) -> list[int]:
    """Of the worker's latest `count` entities, those that stand unapproved, the least checked first."""
    unsettled = Entity.objects.filter(worker=worker_id, values_from_reference=False)
    theirs = unsettled.exclude(state=Entity.State.MERGED).order_by("-pk")
    columns = theirs.values_list("pk", "state", "approved", "times_checked", named=True)
    latest = sorted(columns[: min(count, checking.TRUSTED_NAME_LIMIT)], key=attrgetter("times_checked"))
    return [each.pk for each in latest if each.state in Entity.ACCEPTED and not each.approved]


def earlier_checks(checker: Worker) -> tuple[set[int], set[int | str]]:
    """The entities that the checker's network has seen, and the networks that it may not judge again."""
    shown, judged = set(), set()
    checks = _checks_by(checker.pk, checker.campaign_id, checker.address, whole_network=bool(checker.address))
    for entity, alternatives, verdict, author, address in checks:
        shown.update([entity, *alternatives])
        # Two who approve everything must not keep each other going, and nobody says "wrong" twice.
        has_spoken = verdict is not None and not (verdict and checker.has_been_unsure)
        if has_spoken or checker.suspicion >= checking.NEWCOMER_SUSPICION:
            judged.add(network(author, address))
    return shown, judged


@compiled
def _checks_by(
    checker_id: int, campaign_id: int, address: str, *, whole_network: bool
) -> QuerySet[Task, Any]:
    neighbours = Worker.objects.filter(campaign=campaign_id, address=address)
    checks = Task.objects.filter(
        Q(worker__in=neighbours) if whole_network else Q(worker=checker_id), entity__isnull=False
    )
    return checks.values_list(
        "entity", "alternatives", "verdict", "entity__worker", "entity__worker__address"
    )


def affordable(campaign: Campaign, places: int) -> bool:
    """Checks beyond the whole list's share must leave the money that its empty places need."""
    within_share = campaign.checks_given + 1 <= campaign.check_share * campaign.size
    kept = 0 if within_share or not campaign.check_reward else places * campaign.reward
    return ledger.can_offer(campaign, campaign.check_reward + kept)


def record_verdict(
    locked: LockedCampaign, checker: Worker, task: Task, verdict: bool | None, entity_id: int | None = None
) -> None:
    """Close a check with a reply, which is about its first entity unless it names one of the alternatives."""
    if entity_id not in (None, task.entity_id):
        checker.has_been_unsure = True
        if entity_id not in task.alternatives:
            raise MusterError(_("That name is not part of this check."), field="entity_id")
        task.alternatives = [task.entity_id if pk == entity_id else pk for pk in task.alternatives]
        task.entity_id = entity_id
    task.verdict, task.state = verdict, Task.State.PASSED if verdict is None else Task.State.ANSWERED
    task.save(update_fields=["entity_id", "alternatives", "verdict", "state"])
    checker.verdicts += verdict is not None
    checker.has_been_unsure |= verdict is None
    checker.save(update_fields=["verdicts", "has_been_unsure"])
    entity = Entity.objects.get(checks=task.pk)
    entity.times_checked += 1
    entity.save(update_fields=["times_checked"])
    apply_testimony(locked, entity, checker)


def alternatives_of(task: Task) -> list[Entity]:
    if not task.alternatives:
        return []
    return list(
        task.campaign.entities.filter(pk__in=task.alternatives).select_related("combination").order_by("-pk")
    )


def verdict_counts(entity: Entity) -> checking.VerdictCounts:
    return checking.VerdictCounts.of(confirmation.testimony_on([entity.pk])[entity.pk])


def apply_testimony(locked: LockedCampaign, entity: Entity, witness: Worker) -> None:
    """Act on new testimony: a verdict, a "can't tell", or the same name from somebody else."""
    if not locked.campaign.check_share or entity.worker_id is None or entity.approved:
        return
    if entity.values_from_reference:
        return
    contributor = Worker.objects.get(pk=entity.worker_id)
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
    """Return whether anybody was held. The witness is in mid-request, so is left for the next time."""
    campaign, anybody = locked.campaign, False
    suspects = campaign.workers.filter(suspicion__gt=checking.HOLD_SUSPICION).exclude(pk=witness.pk)
    # Holding a worker voids their word, which may have been all that spoke for another.
    while held := list(suspects.exclude(state__in=Worker.DISTRUSTED).order_by("pk")):
        anybody = True
        for worker in held:
            worker.state = Worker.State.PAUSED
            worker.save(update_fields=["state"])
        for worker in held:
            withdraw_entities(locked, worker)
        campaign.checks_on_held += campaign.tasks.filter(entity__worker__in=held).count()
        campaign.save(update_fields=["checks_on_held"])
    return anybody


def named_by(worker: Worker) -> QuerySet[Entity]:
    """The entities that the worker named, first or not."""
    named = worker.answers.values_list(Coalesce("entity__merged_into", "entity"))
    return Entity.objects.filter(pk__in=named)


def withdraw_entities(locked: LockedCampaign, worker: Worker) -> None:
    """Take out a distrusted worker's entities, except those that somebody independent stands behind."""
    named = list(named_by(worker).values_list("pk", flat=True))
    # The word of a worker who has not been confirmed may be an accomplice's.
    checked = [
        pk
        for pk, said in confirmation.testimony_on(named).items()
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
    theirs = theirs.filter(values_from_reference=False)
    withdrawn = list(theirs.exclude(pk__in=checked).values_list("pk", flat=True))
    Entity.objects.filter(pk__in=withdrawn).update(state=Entity.State.WITHDRAWN)
    # A namesake in review may be another thing, so it neither backs the entity nor falls with it.
    namesakes = Entity.objects.filter(merged_into__in=withdrawn, answers__in=trusted).distinct()
    for namesake in namesakes.order_by("pk"):
        curation.detach_spelling(locked, namesake)
    worker.tasks.lapse()
    recount_votes(locked.campaign, worker)


def recount_votes(campaign: Campaign, worker: Worker) -> None:
    """Recount what this worker's word had a part in, now that its weight has changed."""
    shared = Entity.objects.filter(answers__worker=worker).exclude(mentions=1, merged_into=None)
    roots = {each.root for each in shared}
    for entity in roots:
        names.recount_votes(campaign, entity)
    seconded = Worker.objects.filter(entities__in=roots).exclude(pk=worker.pk)
    for other in {*checked_by(worker), *seconded}:
        trust.assess(campaign, other)


def checked_by(checker: Worker) -> QuerySet[Worker]:
    contributors = checker.tasks.exclude(entity=None).values("entity__worker")
    return Worker.objects.filter(pk__in=contributors).exclude(state__in=Worker.DISTRUSTED).order_by("pk")
