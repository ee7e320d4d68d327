"""One change to many entities: under one lock, with one update of the list, and to all of them or none."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

from collection.models import Campaign, Entity
from collection.services.curating import curation, names
from collection.services.locked_campaign import LockedCampaign, editing
from muster.errors import MusterError
from muster.workspaces.access import Actor

# Workers wait while the change holds the campaign's lock.
MOST_AT_ONCE = 1000
NAMES_AUDITED = 5
UNMERGED = (*Entity.STANDING, *Entity.REMOVED)


def reject(actor: Actor, campaign: Campaign, ids: Collection[int]) -> int:
    return change_each(actor, campaign, ids, curation.REJECTABLE, curation.take_out, "rejected")


def restore(actor: Actor, campaign: Campaign, ids: Collection[int]) -> int:
    return change_each(actor, campaign, ids, Entity.REMOVED, curation.approve_and_put_back, "restored")


def correct(
    actor: Actor,
    campaign: Campaign,
    ids: Collection[int],
    values: Mapping[str, str],
    details: Mapping[str, str | None],
) -> int:
    """Set these values and fields, and leave the others. None hands a field back to the answers."""
    if not values and not details:
        raise MusterError("Say which value or field to set.")
    change = partial(correct_one, values=values, details=details)
    return change_each(actor, campaign, ids, UNMERGED, change, f"set {', '.join([*values, *details])} of")


def reset(actor: Actor, campaign: Campaign, ids: Collection[int]) -> int:
    """Let the answers decide the values and fields again."""
    return change_each(actor, campaign, ids, UNMERGED, reset_one, "undid the corrections of")


def correct_one(
    locked: LockedCampaign, entity: Entity, values: Mapping[str, str], details: Mapping[str, str | None]
) -> None:
    for label, text in details.items():
        curation.correct_field(locked.campaign, entity, label, text)
    if values:
        curation.decide_values(locked, entity, values)
    else:
        entity.save(update_fields=["corrected_fields"])
        names.recount_votes(locked.campaign, entity)


def reset_one(locked: LockedCampaign, entity: Entity) -> None:
    for field in locked.campaign.typed_fields:
        if field.name in entity.corrected_fields:
            curation.correct_field(locked.campaign, entity, field.name, None)
    curation.decide_values(locked, entity, None)


def change_each(
    actor: Actor,
    campaign: Campaign,
    ids: Collection[int],
    states: Collection[str],
    change: Callable[[LockedCampaign, Entity], None],
    verb: str,
) -> int:
    """Change those of the entities that are in one of these states, and return how many that was."""
    with editing(actor, campaign.pk) as locked:
        if not 0 < len(ids) <= MOST_AT_ONCE:
            raise MusterError(f"Choose from 1 to {MOST_AT_ONCE:,} entities at a time.", field="ids")
        changed = []
        for pk in sorted(set(ids)):
            # Each is read afresh, because restoring one can merge it with the next.
            entity = Entity.objects.filter(pk=pk).first()
            if entity and entity.campaign_id == campaign.pk and entity.state in states:
                try:
                    change(locked, entity)
                except MusterError as error:
                    message = f"Nothing was changed, because of “{entity}”. {error}"
                    raise MusterError(message, field=error.field) from None
                changed.append(entity.name)
        if not changed:
            raise MusterError("That applies to none of the chosen entities.", field="ids")
        more = len(changed) - NAMES_AUDITED
        named = ", ".join(changed[:NAMES_AUDITED]) + (f" and {more:,} more" if more > 0 else "")
        actor.audit(verb, f"{named}, in {locked.campaign}")
    return len(changed)
