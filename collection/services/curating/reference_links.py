"""Giving ids to the entities that a campaign had before its reference list, or under an earlier one."""

from django.db.models import F, Q

from collection.matching import name_key
from collection.models import Entity, ReferenceList, Review, Worker
from collection.services.curating import curation, listings, names, reference_rows
from collection.services.curating.cleaning import clean_text
from collection.services.curating.reference_rows import ListedFacts
from collection.services.locked_campaign import LockedCampaign, editing, lock_campaign
from collection.target import AttributeValue
from muster.errors import MusterError
from muster.jobs.execution import Run
from muster.workspaces.access import Actor
from recruit.services.bulk import paced_slices

# Workers wait while a batch holds the campaign's lock.
BATCH = 50


def link_all(run: Run, campaign_id: int) -> None:
    """Link each entity that fits exactly one row. Any other stays as it is. This is safe to run twice."""
    unmerged = Entity.objects.filter(campaign=campaign_id).exclude(state=Entity.State.MERGED)
    ids = list(unmerged.exclude(campaign__reference_list=None).order_by("pk").values_list("pk", flat=True))
    for done, batch in enumerate(paced_slices(ids, BATCH)):
        run.report(done * BATCH / len(ids), "Looking up the names so far")
        with lock_campaign(campaign_id) as locked:
            if not (reference := locked.campaign.reference_list):
                return
            # Each is read afresh, because linking one can merge the next.
            current = locked.campaign.entities.exclude(state=Entity.State.MERGED)
            found = (entity for pk in batch for entity in current.filter(pk=pk))
            if [each for each in found if link_if_clear(locked, reference, each)]:
                locked.update_list()


def link_if_clear(locked: LockedCampaign, reference: ReferenceList, entity: Entity) -> bool:
    """Return whether the list's places need updating."""
    campaign, listing = locked.campaign, entity.listing
    earlier = reference_rows.with_identifiers(reference, [listing["id"]] if listing else [])
    # Two lists may use one id for different things, so an id from an earlier list must keep its name.
    if earlier and (entity.reference_id or name_key(earlier[0].name) == name_key(listing["name"])):
        facts = reference_rows.facts_of(campaign, reference, earlier[0])
        if facts.is_collected or not entity.combination_id:
            return attach(locked, entity, facts)
        # The row contradicts the entity's place, so it cannot confirm it.
        entity.reference_id, entity.values_from_reference = None, False
        entity.save(update_fields=listings.FIELDS)
        return False
    # A row with other values than the workers gave may be a namesake, so the requester must decide on that.
    fitting = [facts for facts in candidates(reference, entity) if facts.agrees_with(values_of(entity))]
    return len(fitting) == 1 and fits_best(entity, fitting[0]) and attach(locked, entity, fitting[0])


def fits_best(entity: Entity, facts: ListedFacts) -> bool:
    """Entities of one name were kept apart as different things, so at most one of them can be this row."""
    campaign = entity.campaign
    others = campaign.entities.filter(key=entity.key, state__in=Entity.ACCEPTED).exclude(pk=entity.pk)
    rivals = [
        each
        for each in others
        if name_key(each.original_name or each.name) == entity.key and facts.agrees_with(values_of(each))
    ]
    closest = [each for each in (entity, *rivals) if facts.agrees_with_details(campaign, each.details)]
    return not rivals or closest == [entity]


def candidates(reference: ReferenceList, entity: Entity) -> list[ListedFacts]:
    """The rows that have the entity's name, or else the name that it was first given."""
    for name in filter(None, [entity.name, entity.original_name]):
        things, is_sure = reference_rows.find(reference, name, entity.campaign.language)
        if is_sure:
            return [reference_rows.facts_of(entity.campaign, reference, thing) for thing in things]
    return []


def values_of(entity: Entity) -> dict[str, AttributeValue]:
    scheme = entity.campaign.scheme
    ids = scheme.stored[entity.combination_id] if entity.combination_id else ()
    return {each.name: scheme.values[value] for each, value in zip(scheme.attributes, ids, strict=False)}


def attach(locked: LockedCampaign, entity: Entity, facts: ListedFacts) -> bool:
    """Give the entity what its row says, merge it with any other of that id, and say if places may change."""
    campaign, before = locked.campaign, (entity.name, entity.state, entity.combination_id)
    listed = facts.choose({value.id for value in values_of(entity).values()})
    listings.set_listing(entity, facts.listing(campaign, listed))
    entity.save(update_fields=listings.FIELDS)
    if entity.is_outside_reference and entity.worker and entity.worker.state not in Worker.DISTRUSTED:
        curation.put_back(locked, entity, "Found in the reference list")
    twin = names.with_reference_id(campaign, facts.thing.identifier, None, entity.root)
    states = {entity.state, twin.root.state} if twin else set()
    # Two of the requester's own names stay as they are, since either may be in the warm-up.
    if twin and states <= set(Entity.STANDING) and states != {Entity.State.KNOWN}:
        later, first = sorted([entity, twin.root], key=lambda each: -each.pk)
        curation.credit_once(locked, curation.merge_spellings(locked, later, first), "Merged")
        return True
    names.recount_votes(campaign, entity.root)
    return close_reviews(entity) or (entity.name, entity.state, entity.combination_id) != before


def close_reviews(entity: Entity) -> bool:
    """Two entities with different ids are two things, so nobody need compare them. Say if any pair waited."""
    pairs = Review.objects.filter(Q(entity=entity) | Q(other=entity)).exclude(
        entity__state=Entity.State.MERGED
    )
    linked = pairs.filter(entity__reference_id__isnull=False, other__reference_id__isnull=False)
    return bool(linked.exclude(entity__reference_id=F("other__reference_id")).delete()[0])


def link(actor: Actor, entity: Entity, identifier: str) -> None:
    """Say which row an entity is. It takes that row's name and values."""
    with editing(actor, entity.campaign_id) as locked:
        entity = locked.campaign.entities.get(pk=entity.pk).root
        if not (reference := locked.campaign.reference_list):
            raise MusterError("This campaign has no reference list.")
        if not (things := reference_rows.with_identifiers(reference, [clean_text(identifier, "id")])):
            raise MusterError(f"The reference list has no id “{identifier[:100]}”.", field="id")
        facts = reference_rows.facts_of(locked.campaign, reference, things[0])
        if not facts.is_collected:
            raise MusterError(
                f"“{things[0].name}” has a value that this campaign does not collect.", field="id"
            )
        actor.audit("linked", f"{entity} to {things[0].identifier}, in {locked.campaign}")
        attach(locked, entity, facts)
