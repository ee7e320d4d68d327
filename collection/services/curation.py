"""The requester's say over entities: merging, rejecting, overruling, and undoing each of those."""

from django.db.models import F, Q, QuerySet
from django.shortcuts import get_object_or_404

from collection.models import Answer, Campaign, Entity, Review, Value, Worker
from collection.services import ledger, names
from collection.services.desk import Desk, editing
from muster.errors import MusterError
from muster.workspaces.access import Actor


def open_reviews(campaign: Campaign) -> QuerySet[Review]:
    """A pair waits while either side is out of the list."""
    return campaign.reviews.exclude(entity__state__in=Entity.REMOVED).exclude(other__state__in=Entity.REMOVED)


def merge(actor: Actor, entity: Entity, into: Entity) -> None:
    """Count two entities as one. Whoever named the second keeps their credit: they were told it was new."""
    with editing(actor, entity.campaign_id) as desk:
        entity, into = (get_object_or_404(desk.campaign.entities, pk=each.pk).root for each in (entity, into))
        if entity == into:
            raise MusterError("Those are already one entity.")
        join(entity, into)
        actor.audit("merged", f"{entity} into {into}, in {desk.campaign}")


def unmerge(actor: Actor, entity: Entity) -> None:
    with editing(actor, entity.campaign_id) as desk:
        entity = desk.campaign.entities.get(pk=entity.pk)
        if entity.state != Entity.State.MERGED:
            raise MusterError(f"“{entity}” is not merged into anything.")
        actor.audit("separated", f"{entity} from {entity.root}, in {desk.campaign}")
        separate(desk, entity)


def resolve(actor: Actor, review: Review, *, same: bool) -> None:
    with editing(actor, review.campaign_id) as desk:
        current = desk.campaign.reviews.filter(pk=review.pk).first()
        if current is None:
            raise MusterError("Someone has already decided that pair.")
        entity, other = current.entity, current.other
        current.delete()
        together = entity.root == other.root
        if same and not together:
            join(entity.root, other.root)
        elif together and not same:
            separate(desk, other if other.pk in names.family(entity) else entity)
        actor.audit("merged" if same else "kept apart", f"{entity} and {other}, in {desk.campaign}")


def join(entity: Entity, into: Entity) -> None:
    if {entity.state, into.state} - set(Entity.STANDING):
        raise MusterError("An entity that is out of the list cannot be merged. Restore it first.")
    if entity.state == Entity.State.KNOWN:
        # What the requester already had must not enter the list under another spelling.
        entity, into = into, entity
    ours, theirs = names.family(entity), names.family(into)
    Review.objects.filter(
        Q(entity__in=ours, other__in=theirs) | Q(entity__in=theirs, other__in=ours)
    ).delete()
    entity.state, entity.merged_into = Entity.State.MERGED, into
    entity.save(update_fields=["state", "merged_into"])
    names.recount(into)


def separate(desk: Desk, entity: Entity) -> None:
    """Make a spelling an entity of its own again, and credit whoever gave it first."""
    former = entity.root
    entity.reviews.filter(other__in=names.family(former)).delete()
    entity.state = Entity.State.SPARE if entity.worker_id else Entity.State.KNOWN
    entity.merged_into = None
    entity.save(update_fields=["state", "merged_into"])
    names.recount(former)
    names.recount(entity)
    first = entity.answers.order_by("pk").first()
    if first and first.outcome == Answer.Outcome.MENTION and first.worker.state not in Worker.DISTRUSTED:
        Worker.objects.filter(pk=first.worker_id).update(
            contributed=F("contributed") + int(not first.counted)
        )
        ledger.make_good(desk.campaign, first, "Not a repeat after all")


def reject(actor: Actor, entity: Entity) -> None:
    """Take an entity out for good, reopen its place, and take back its credit."""
    with editing(actor, entity.campaign_id) as desk:
        entity = desk.campaign.entities.get(pk=entity.pk)
        if entity.state in (Entity.State.MERGED, Entity.State.KNOWN, Entity.State.REJECTED):
            raise MusterError(f"“{entity}” is not in the list, so it cannot be rejected.")
        entity.state, entity.approved = Entity.State.REJECTED, False
        entity.save(update_fields=["state", "approved"])
        ledger.take_back(desk.campaign, Answer.objects.filter(entity__in=names.family(entity)), "Rejected")
        actor.audit("rejected", f"{entity}, in {desk.campaign}")


def restore(actor: Actor, entity: Entity) -> None:
    """Put back an entity that was rejected, withdrawn or failed its checks, and vouch for it."""
    with editing(actor, entity.campaign_id) as desk:
        entity = desk.campaign.entities.get(pk=entity.pk)
        if entity.state not in Entity.REMOVED:
            raise MusterError(f"“{entity}” was not taken out.")
        entity.approved = True
        put_back(desk, entity)
        actor.audit("restored", f"{entity}, in {desk.campaign}")


def put_back(desk: Desk, entity: Entity) -> None:
    """Someone else may have named it while it was out, so it is matched again."""
    Entity.objects.filter(pk=entity.pk).update(state=Entity.State.WITHDRAWN)
    found = names.match(desk, entity.name, entity.value, entity.details)
    entity.state = Entity.State.SPARE
    entity.save(update_fields=["state", "approved"])
    if found.other and found.other.root.state in Entity.STANDING:
        if found.repeat:
            join(entity, found.other.root)
        if found.doubt:
            pair = {"campaign": desk.campaign, "entity": entity, "other": found.other.root}
            Review.objects.get_or_create(**pair, defaults={"reason": found.doubt})
    for answer in Answer.objects.filter(entity__in=names.family(entity), counted=True).select_related("task"):
        ledger.make_good(desk.campaign, answer, "Restored")


def overrule(actor: Actor, entity: Entity, value: str | None) -> None:
    """Set an entity's value, or with None hand it back to the answers."""
    with editing(actor, entity.campaign_id) as desk:
        entity = desk.campaign.entities.get(pk=entity.pk).root
        if value is not None:
            corrected = desk.value_named(value)
            if (
                not entity.overruled
                and entity.value_id != corrected.pk
                and not desk.policy.collects(desk.progress, corrected.name)
            ):
                reprice(desk, entity, corrected)
            names.move(entity, corrected.pk)
        entity.overruled = value is not None
        entity.save(update_fields=["overruled"])
        names.recount(entity)
        actor.audit("set the value of", f"{entity} to {value or 'what its answers say'}, in {desk.campaign}")


def reprice(desk: Desk, entity: Entity, full: Value) -> None:
    """Pay for an entity as if it had come with its true value, so that a false one gains nothing."""
    for answer in entity.answers.filter(counted=True, in_payout=False).exclude(value=full):
        paid = ledger.pays_for_spare(answer.worker, answer.task, full)
        answer.worker.save(update_fields=["unasked_spares"])
        if not paid:
            this = Answer.objects.filter(pk=answer.pk)
            ledger.take_back(desk.campaign, this, "Its true value was not asked for")
            this.update(counted=False, deferred=True)
