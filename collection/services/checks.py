"""Checks by a second worker. `collection.checking` decides; this finds the rows and acts on the verdicts."""

from collections import defaultdict

from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from collection import checking
from collection.models import Answer, Campaign, Entity, Task, Worker
from collection.services import names
from collection.services.desk import Desk

CONTRIBUTORS_TRIED = 3


def due(desk: Desk, checker: Worker) -> Entity | None:
    """The entity that this worker should check now, if any."""
    campaign = desk.campaign
    collected = sum(value.collected for value in desk.values.values())
    standing = checking.Checker(
        checker.suspicion, checker.contributed, checker.verdicts, checker.checks_taken
    )
    if not checking.may_check(standing, campaign.checks_given, collected, campaign.check_share):
        return None
    their_checks = Task.objects.filter(worker=checker, entity__isnull=False)
    # Nobody is paused on one person's word.
    judged = their_checks.filter(verdict__isnull=False, entity__worker__isnull=False).values("entity__worker")
    others = (
        campaign.workers.filter(contributed__gt=0)
        .exclude(state__in=Worker.DISTRUSTED)
        .exclude(pk=checker.pk)
        .exclude(pk__in=judged)
        .order_by(-F("suspicion") * F("contributed"), "pk")
    )
    for pk, suspicion, contributed in others.values_list("pk", "suspicion", "contributed")[
        :CONTRIBUTORS_TRIED
    ]:
        if not checking.urgency(suspicion, contributed):
            break
        unseen = Entity.objects.filter(worker=pk, state=Entity.State.COLLECTED, approved=False).exclude(
            pk__in=their_checks.values("entity")
        )
        if entity := unseen.order_by("times_checked", "-pk").first():
            tally = tallies(entity.checks.all())[entity.pk] if entity.times_checked else checking.Tally()
            if checking.urgency(suspicion, contributed, tally):
                return entity
    return None


def count(campaign: Campaign, checker: Worker, entity: Entity) -> None:
    checker.checks_taken += 1
    Campaign.objects.filter(pk=campaign.pk).update(checks_given=F("checks_given") + 1)
    Entity.objects.filter(pk=entity.pk).update(times_checked=F("times_checked") + 1)


def tallies(checks: QuerySet[Task]) -> defaultdict[int, checking.Tally]:
    """The verdicts on each entity, oldest entity first, leaving out those of distrusted checkers."""
    verdicts: defaultdict[int, list[bool | None]] = defaultdict(list)
    trusted = checks.exclude(worker__state__in=Worker.DISTRUSTED).order_by("entity")
    for entity, verdict in trusted.values_list("entity", "verdict"):
        verdicts[entity].append(verdict)
    counted = {pk: checking.Tally(*map(said.count, (True, False, None))) for pk, said in verdicts.items()}
    return defaultdict(checking.Tally, counted)


def weigh(desk: Desk, entity: Entity) -> None:
    """Act on a new verdict."""
    if (contributor := entity.worker) is None or entity.approved:
        return
    verdicts = tallies(Task.objects.filter(entity__worker=contributor, entity__approved=False))
    contributor.suspicion = checking.suspicion(verdicts.values())
    pausing = checking.is_paused(contributor.suspicion) and contributor.state not in Worker.DISTRUSTED
    failed = checking.is_rejected(verdicts[entity.pk]) and entity.state in Entity.ACCEPTED
    if pausing:
        contributor.state = Worker.State.PAUSED
    contributor.save(update_fields=["suspicion", "state"])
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
    verdicts = tallies(Task.objects.filter(entity__in=backed_by(worker)))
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
