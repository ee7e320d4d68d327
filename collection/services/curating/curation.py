"""The requester's say over entities: merging, rejecting, correcting, and undoing each of those."""

from collections.abc import Mapping
from typing import TypedDict

from django.db.models import F, Q, QuerySet
from django.shortcuts import get_object_or_404

from collection.models import Answer, Campaign, Entity, Review, Worker
from collection.services.curating import combinations, listings, names
from collection.services.curating.cleaning import (
    TypedValues,
    by_attribute,
    clean_text,
    field_named,
    read_values,
)
from collection.services.locked_campaign import LockedCampaign, editing
from collection.services.paying import ledger
from muster.errors import MusterError
from muster.workspaces.access import Actor

MOST_DECISIONS = 500
REJECTABLE = (*Entity.ACCEPTED, Entity.State.FLAGGED, Entity.State.WITHDRAWN)


class Corrections(TypedDict, total=False):
    name: str | None
    details: Mapping[str, str | None]


def open_reviews(campaign: Campaign) -> QuerySet[Review]:
    return Review.objects.open().filter(campaign=campaign)


def merge(actor: Actor, entity: Entity, into: Entity) -> None:
    """Count two entities as one, which is paid for once."""
    with editing(actor, entity.campaign_id) as locked:
        entity, into = (
            get_object_or_404(locked.campaign.entities, pk=each.pk).root for each in (entity, into)
        )
        if entity == into:
            raise MusterError("Those are already one entity.")
        if {entity.state, into.state} - set(Entity.STANDING):
            raise MusterError("An entity that is out of the list cannot be merged. Restore it first.")
        actor.audit("merged", f"{entity} into {into}, in {locked.campaign}")
        credit_once(locked, merge_spellings(locked, entity, into), "Merged")


def unmerge(actor: Actor, entity: Entity) -> None:
    with editing(actor, entity.campaign_id) as locked:
        entity = locked.campaign.entities.get(pk=entity.pk)
        if entity.state != Entity.State.MERGED:
            raise MusterError(f"“{entity}” is not merged into anything.")
        actor.audit("separated", f"{entity} from {entity.root}, in {locked.campaign}")
        separate(locked, entity)


def resolve(actor: Actor, review: Review, *, same: bool) -> None:
    resolve_many(actor, review.campaign, {review.pk: same})


def resolve_many(actor: Actor, campaign: Campaign, same: Mapping[int, bool]) -> int:
    """Decide reviews by their ids, passing over any that are no longer open. Return how many were decided."""
    if len(same) > MOST_DECISIONS:
        raise MusterError(f"Decide at most {MOST_DECISIONS} pairs at a time.")
    decided = 0
    with editing(actor, campaign.pk) as locked:
        for pk in sorted(same):
            # Each is read afresh, because one decision can settle or change the next pair.
            if review := open_reviews(campaign).filter(pk=pk).select_related("entity", "other").first():
                pair = f"{review.entity} and {review.other}, in {locked.campaign}"
                actor.audit("merged" if same[pk] else "kept apart", pair)
                decide(locked, review, same=same[pk])
                decided += 1
        if not decided:
            raise MusterError("Someone has already decided that." if same else "Choose at least one pair.")
    return decided


def decide(locked: LockedCampaign, review: Review, *, same: bool) -> None:
    entity, other = review.entity, review.other.root
    review.delete()
    if same and entity != other:
        credit_once(locked, merge_spellings(locked, entity, other), "Merged")
    elif not same and entity.merged_into and entity.root == other:
        separate(locked, entity)


def merge_spellings(locked: LockedCampaign, entity: Entity, into: Entity) -> Entity:
    """Make an entity, or a namesake in review, a spelling of another. Return the one that stands for both."""
    if entity.state == Entity.State.KNOWN:
        # What the requester already had must not enter the list under another spelling.
        entity, into = into, entity
    former = entity.root
    Review.objects.filter(
        Q(entity=entity) | Q(entity__in=names.with_spellings(into), other__in=names.with_spellings(entity))
    ).delete()
    entity.state, entity.merged_into = Entity.State.MERGED, into
    entity.save(update_fields=["state", "merged_into"])
    listings.follow_merge(entity, into)
    if former not in (entity, into):
        names.recount_votes(locked.campaign, former)
    names.recount_votes(locked.campaign, into)
    return into


def separate(locked: LockedCampaign, entity: Entity) -> None:
    """Make a spelling an entity of its own again, and credit whoever gave it first.

    If only held or blocked workers gave it, it is withdrawn like the rest of their work.
    """
    former = entity.root
    entity.reviews.filter(other__in=names.with_spellings(former)).delete()
    answers = Answer.objects.filter(entity__in=names.with_spellings(entity))
    trusted = answers.exclude(worker__state__in=Worker.DISTRUSTED)
    backed = trusted.exists()
    if entity.worker_id is None:
        entity.state = Entity.State.KNOWN
    else:
        entity.state = Entity.State.SPARE if backed else Entity.State.WITHDRAWN
    entity.merged_into, entity.merged_by_worker = None, False
    entity.save(update_fields=["state", "merged_into", "merged_by_worker"])
    listings.follow_separation(entity, former)
    first = (trusted if backed else answers).filter(entity=entity).order_by("pk").first()
    if first and first.outcome == Answer.Outcome.MENTION and not first.counted:
        Worker.objects.filter(pk=first.worker_id).update(contributed=F("contributed") + 1)
        Answer.objects.filter(pk=first.pk).update(counted=True)
    for each in (former, entity):
        names.recount_votes(locked.campaign, each)
        credit_once(locked, each, "Not a repeat after all")


def credit_once(locked: LockedCampaign, entity: Entity, reason: str) -> None:
    """Of the answers that gave an entity as new, under any spelling, credit the first and no other."""
    new = Q(counted=True) | ~Q(outcome=Answer.Outcome.MENTION)
    answers = Answer.objects.filter(new, entity__in=names.with_spellings(entity))
    ranked = answers.alias(blocked=Q(worker__state=Worker.State.BLOCKED))
    first = ranked.order_by("-in_payout", "-counted", "blocked", "pk").first()
    if first is None:
        return
    loaded_before = entity.state == Entity.State.KNOWN and entity.pk < first.entity_id
    if loaded_before or entity.state == Entity.State.REJECTED:
        ledger.reverse_credit(locked.campaign, answers, "A name that we had")
        return
    ledger.reverse_credit(locked.campaign, answers.exclude(pk=first.pk), "A name that we had")
    if not first.counted:
        answers.filter(pk=first.pk).update(deferred=True)
    elif entity.state in Entity.STANDING:
        ledger.credit_answer(locked.campaign, first, reason)


def reject(actor: Actor, entity: Entity) -> None:
    """Take an entity out for good, reopen its place, and take back its credit."""
    with editing(actor, entity.campaign_id) as locked:
        entity = locked.campaign.entities.get(pk=entity.pk)
        if entity.state not in REJECTABLE:
            raise MusterError(f"“{entity}” is not in the list, so it cannot be rejected.")
        take_out(locked, entity)
        actor.audit("rejected", f"{entity}, in {locked.campaign}")


def take_out(locked: LockedCampaign, entity: Entity) -> None:
    entity.state, entity.approved = Entity.State.REJECTED, False
    entity.save(update_fields=["state", "approved"])
    answers = Answer.objects.filter(entity__in=names.with_spellings(entity))
    ledger.reverse_credit(locked.campaign, answers, "Rejected")


def restore(actor: Actor, entity: Entity) -> None:
    """Put back an entity that was rejected, withdrawn or failed its checks, and vouch for it."""
    with editing(actor, entity.campaign_id) as locked:
        entity = locked.campaign.entities.get(pk=entity.pk)
        if entity.state not in Entity.REMOVED:
            raise MusterError(f"“{entity}” was not taken out.")
        approve_and_put_back(locked, entity)
        actor.audit("restored", f"{entity}, in {locked.campaign}")


def approve_and_put_back(locked: LockedCampaign, entity: Entity) -> None:
    entity.approved = True
    put_back(locked, entity)


def put_back(locked: LockedCampaign, entity: Entity, reason: str = "Restored") -> None:
    """Someone else may have named it while it was out, so it is matched again."""
    found = names.match_again(locked, entity)
    entity.state = Entity.State.SPARE
    entity.save(update_fields=["state", "approved"])
    if found.repeat and found.other and found.other.root.state in Entity.STANDING:
        merge_spellings(locked, entity, found.other.root)
    queue_new_reviews(entity, found.doubts)
    credit_once(locked, entity.root, reason)


def detach_spelling(locked: LockedCampaign, spelling: Entity) -> None:
    """Let a spelling stand without its entity, which is out. It may be the same as another that was freed."""
    separate(locked, spelling)
    if spelling.state == Entity.State.SPARE:
        put_back(locked, spelling, "Not a repeat after all")


def queue_new_reviews(entity: Entity, doubts: Mapping[Entity, str]) -> None:
    for other, reason in doubts.items():
        queued = Review.objects.filter(Q(entity=entity, other=other) | Q(entity=other, other=entity))
        if other.state in Entity.STANDING and not queued.exists():
            names.queue_reviews(entity, {other: reason})


def correct(actor: Actor, entity: Entity, changes: Corrections) -> None:
    """Set an entity's name or fields. None hands one back to the answers, and "" empties a field."""
    with editing(actor, entity.campaign_id) as locked:
        entity = locked.campaign.entities.get(pk=entity.pk).root
        before = entity.name
        for label, text in changes.get("details", {}).items():
            correct_field(locked.campaign, entity, label, text)
        if "name" in changes:
            name = changes["name"]
            entity.name_corrected = name is not None
            first = entity.original_name or before
            names.rename(entity, first if name is None else clean_text(name, "name"))
            if not entity.name:
                raise MusterError("Type a name.", field="name")
        entity.save(update_fields=["name_corrected", "corrected_fields"])
        names.recount_votes(locked.campaign, entity)
        if entity.name != before:
            found = names.match_again(locked, entity)
            names.store_keys(entity, set(found.free_keys) - set(entity.blocks.values_list("key", flat=True)))
            twin = {found.other.root: "The names are the same."} if found.other else {}
            queue_new_reviews(entity, found.doubts or twin)
        actor.audit("corrected", f"{before}, now {entity}, in {locked.campaign}")


def correct_field(campaign: Campaign, entity: Entity, label: str, text: str | None) -> None:
    field = field_named(campaign, label)
    entity.details.pop(label, None)
    entity.corrected_fields = [each for each in entity.corrected_fields if each != label]
    if text is not None:
        entity.corrected_fields.append(label)
        if cleaned := field.read(clean_text(text, field.key)):
            entity.details[label] = cleaned


def overrule(actor: Actor, entity: Entity, typed: TypedValues | None) -> None:
    """Set some or all of an entity's values, or with None hand them back to the answers."""
    with editing(actor, entity.campaign_id) as locked:
        entity = locked.campaign.entities.get(pk=entity.pk).root
        decide_values(locked, entity, typed)
        now = (
            locked.scheme.name_of(entity.combination_id)
            if entity.overruled and entity.combination_id
            else None
        )
        actor.audit("set the value of", f"{entity} to {now or 'what its answers say'}, in {locked.campaign}")


def decide_values(locked: LockedCampaign, entity: Entity, typed: TypedValues | None) -> None:
    binned = {attribute.field for attribute in locked.scheme.attributes}
    if typed is None:
        entity.corrected_fields = [label for label in entity.corrected_fields if label not in binned]
    else:
        set_values(locked, entity, typed)
    entity.overruled = typed is not None
    entity.save(update_fields=["overruled", "corrected_fields"])
    names.recount_votes(locked.campaign, entity)


def set_values(locked: LockedCampaign, entity: Entity, typed: TypedValues) -> None:
    texts = by_attribute(locked.scheme, typed)
    values, numbers = read_values(locked.scheme, {**entity.values, **texts}, bins_by_name=True)
    combination = combinations.id_of(locked.campaign, values)
    if entity.combination_id != combination:
        has_place = move_in_target(locked, entity, combination)
        if not has_place and not entity.overruled:
            reprice(locked, entity, combination)
    names.change_value(entity, combination)
    outdated = {
        label for label, text in entity.details.items() if locked.scheme.contradicts(combination, label, text)
    }
    entity.details = {
        label: text for label, text in entity.details.items() if label not in outdated
    } | numbers
    entity.corrected_fields = sorted({*entity.corrected_fields} - outdated | numbers.keys())


def move_in_target(locked: LockedCampaign, entity: Entity, combination_id: int) -> bool:
    """Say whether the list takes the entity with other values, once it has given up its own place.

    The lock's target follows the move, so that the next entity cannot count on the same place.
    """
    combinations = locked.scheme.combinations
    old, new = combinations.get(entity.combination_id or 0), combinations[combination_id]
    if entity.state == Entity.State.COLLECTED and old and locked.target.listed.get(old):
        locked.target = locked.target.without_entity(old)
    has_place = locked.target.accepts(new)
    if has_place and entity.state in Entity.ACCEPTED:
        locked.target = locked.target.with_entity(new)
    return has_place


def reprice(locked: LockedCampaign, entity: Entity, combination_id: int) -> None:
    """Pay for an entity as if it had come with its true values, so that false ones gain nothing."""
    for answer in entity.answers.filter(counted=True, in_payout=False).exclude(combination=combination_id):
        paid = ledger.pays_for_spare(locked.campaign, answer.worker, answer.task, combination_id)
        answer.worker.save(update_fields=["unasked_spares"])
        if not paid:
            this = Answer.objects.filter(pk=answer.pk)
            ledger.reverse_credit(locked.campaign, this, "Its true value was not asked for")
            this.update(counted=False, deferred=True)
