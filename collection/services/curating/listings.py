"""What an entity keeps of its row in the reference list. It outranks votes, but not a requester's edit."""

from collections.abc import Mapping
from typing import NotRequired, TypedDict

from collection.models import Campaign, Entity
from collection.services.curating import combinations

FIELDS = ["reference_id", "listing", "values_from_reference"]


class ReferenceListing(TypedDict):
    """What `Entity.listing` holds."""

    id: str
    name: str
    values: list[str | None]  # A value's id for each attribute, or None where the row lacks it.
    details: dict[str, str]
    taken_from: NotRequired[int]  # The id of the spelling that brought it, when that was merged in.


def set_listing(entity: Entity, listing: ReferenceListing | None) -> None:
    """The caller saves `FIELDS`."""
    entity.reference_id = listing["id"] if listing else None
    entity.listing = dict(listing or {})
    entity.values_from_reference = bool(listing and all(listing["values"]))


def follow_merge(spelling: Entity, into: Entity) -> None:
    if spelling.reference_id and not into.reference_id:
        set_listing(into, spelling.listing | {"taken_from": spelling.pk})
        into.save(update_fields=FIELDS)


def follow_separation(spelling: Entity, former: Entity) -> None:
    """Leave the id with whichever of the two had it first."""
    if spelling.reference_id and spelling.reference_id == former.reference_id:
        loser = former if former.listing.get("taken_from") == spelling.pk else spelling
        set_listing(loser, None)
        loser.save(update_fields=FIELDS)


def listed_combination(campaign: Campaign, entity: Entity, voted: int) -> int:
    """The combination that was voted for, with the row's values in place of the workers'."""
    if not entity.reference_id:
        return voted
    scheme = campaign.scheme
    pairs = zip(entity.listing["values"], scheme.stored[voted], strict=True)
    values = [scheme.values[listed or given] for listed, given in pairs]
    return combinations.id_of(campaign, [scheme.values[each.merged_into or each.id] for each in values])


def listed_details(campaign: Campaign, entity: Entity) -> Mapping[str, str]:
    combination = entity.combination_id
    return {
        label: text
        for label, text in entity.listing["details"].items()
        if label not in entity.corrected_fields
        and not (combination and campaign.scheme.contradicts(combination, label, text))
    }
