"""Storing a campaign's values, and the requester's changes to them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Q

from collection.matching import name_key
from collection.models import Campaign, Value
from collection.services.campaigns import monitoring
from collection.services.campaigns.terms import AttributeTerms, Terms, check_value_name
from collection.services.curating import combinations
from collection.services.locked_campaign import editing
from collection.target import (
    AttributeKind,
    AttributeValue,
    ListAttribute,
    Target,
    ValueId,
    ValueIds,
    nearest_list,
    to_quotas,
)
from collection.target.bins import check_bins, parse_bin
from muster.errors import MusterError, require
from muster.workspaces.access import Actor

EDITED = ["name", "position", "weight", "quota", "keywords", "promoted", "dry"]
NO_OTHER_VALUE = (
    "No other value could take its share. Recruit more people, or close the campaign with what it has."
)


def has_begun(campaign: Campaign) -> bool:
    return campaign.tasks.exists() or campaign.entities.exists()


def check_change(campaign: Campaign, terms: Terms) -> None:
    """Attributes are fixed by the first task, because earlier answers would have no value of a new one."""
    before = [(each.kind, each.field) for each in campaign.scheme.attributes]
    after = [(each.kind, each.field_label) for each in terms.ordered_attributes]
    old_names = [each.name.casefold() for each in campaign.scheme.attributes]
    new_names = [each.name.casefold() for each in terms.ordered_attributes]
    reordered = any(
        name in old_names and old_names.index(name) != place for place, name in enumerate(new_names)
    )
    if before == after and not reordered:
        return
    if has_begun(campaign):
        raise MusterError(
            "Once a campaign has begun, its attributes cannot be added, removed, reordered or asked in "
            "another way. Their names, values and shares can change. Copy the campaign to use others.",
            field="attribute",
        )
    campaign.combinations.all().delete()
    campaign.values.all().delete()


def store_values(campaign: Campaign, terms: Terms) -> None:
    is_in_use = has_begun(campaign)
    for place, attribute in enumerate(terms.ordered_attributes):
        try:
            store_attribute(campaign, place, attribute, terms, is_in_use=is_in_use)
        except MusterError as error:
            raise MusterError(str(error), field=terms.field_of(attribute, "target")) from None
    combinations.describe_all(campaign)


def store_attribute(
    campaign: Campaign, place: int, attribute: AttributeTerms, terms: Terms, *, is_in_use: bool
) -> None:
    """A value that leaves the target stays, with a share of zero, if anything may refer to it."""
    spelling = name_key if attribute.is_open else str.casefold
    unlisted = {spelling(value.name): value for value in campaign.values.filter(attribute=place)}
    listed = []
    for position, (name, quota) in enumerate(attribute.quotas(terms.size).items()):
        value = unlisted.pop(spelling(name), None) or Value(campaign=campaign, attribute=place)
        value.name, value.position, value.weight, value.quota = name, position, attribute.target[name], quota
        value.keywords = terms.keywords.get(name, "")
        value.promoted = attribute.is_open and not value.merged_into_id
        if attribute.is_binned and not value.pk:
            value.lower, value.upper = (
                end if math.isfinite(end) else None for end in attribute.bin_named(name)
            )
        listed.append(value)
    for position, value in enumerate(unlisted.values(), start=len(listed)):
        value.position, value.weight, value.quota, value.promoted, value.dry = position, 0, 0, False, False
    kept = list(unlisted.values()) if is_in_use else []
    if attribute.is_binned:
        check_bins({value.name: value.bin for value in [*listed, *kept]})
    if not is_in_use:
        Value.objects.filter(pk__in=[value.pk for value in unlisted.values()]).delete()
    Value.objects.bulk_create(
        [*listed, *kept], update_conflicts=True, unique_fields=["id"], update_fields=EDITED
    )


def copy_values(campaign: Campaign, copy: Campaign) -> None:
    """The rows are copied, because the name of a renamed range no longer says what its ends are."""
    values = list(campaign.values.filter(Q(attribute__lt=len(campaign.scheme.balanced)) | Q(promoted=True)))
    for value in values:
        value.pk, value.campaign, value.dry = None, copy, False
    Value.objects.bulk_create(values)
    copy.renew_scheme()


def rename_value(actor: Actor, campaign: Campaign, old: str, new: str) -> None:
    new = " ".join(new.split())
    check_value_name(new, "name")
    with editing(actor, campaign.pk) as locked:
        attribute, value = locked.scheme.find_value(old)
        is_taken = any(each != value and each.name.casefold() == new.casefold() for each in attribute.values)
        require(
            not is_taken and attribute.value_named(new) in (None, value),
            "name",
            f"There is already a value “{new}”.",
        )
        stated = parse_bin(new, dates=attribute.kind == AttributeKind.DATE) if attribute.is_binned else None
        require(
            stated in (None, value.bin),
            "name",
            f"“{new}” is another range than “{value.name}”, and renaming does not change a range.",
        )
        actor.audit("renamed the value", f"{value.name} to {new}, in {campaign}")
        Value.objects.filter(pk=int(value.id)).update(name=new)
        combinations.describe_all(locked.campaign)


def move_share(actor: Actor, campaign: Campaign, label: str) -> None:
    """Keep what a value has, and move the rest of its share to the other values: those not dry, if any."""
    with editing(actor, campaign.pk) as locked:
        attribute, given_up = locked.scheme.find_value(label)
        room = locked.target.rooms.get(given_up.id, 0)
        others = [value for value in attribute.values if value != given_up and value.quota]
        if not room or not others:
            raise MusterError(f"“{given_up.name}” is full." if others else NO_OTHER_VALUE)
        dry = {value.id for value in monitoring.progress(locked.campaign).values if value.dry}
        receiving = [value for value in others if value.id not in dry] or others
        changes = to_quotas({value.id: value.weight for value in receiving}, room) | {given_up.id: -room}
        set_quotas(
            locked.campaign, {each.id: each.quota + changes.get(each.id, 0) for each in attribute.values}
        )
        if locked.campaign.crossed:
            locked.update_list()
            require(
                locked.target.collected[given_up.id] == given_up.quota - room,
                "value",
                "Every combination has its own quota, so a smaller share would push some of its entities "
                "out. Take the nearest list, or stop balancing every combination.",
            )
        actor.audit("moved the rest of the share of", f"{given_up.name}, in {campaign}")


@dataclass(frozen=True)
class NearestList:
    """The list nearest the target that can be made of the entities found."""

    size: int
    quotas: dict[ValueId, int]
    entities: dict[ValueIds, int]


def nearest(campaign: Campaign) -> NearestList:
    target = campaign.target
    chosen = nearest_list(target.mix, target.found) if target.found else {}
    collected = Target(target.mix, chosen, chosen).collected
    quotas = {value.id: collected[value.id] for value in campaign.scheme.balanced_values}
    return NearestList(sum(chosen.values()), quotas, chosen)


def accept_nearest(actor: Actor, campaign: Campaign) -> None:
    """Make the nearest list's mix the target, which completes the campaign."""
    with editing(actor, campaign.pk) as locked:
        found, current = nearest(locked.campaign), locked.campaign
        if not found.size or locked.target.is_complete:
            raise MusterError(
                "The list is already complete." if found.size else "Nothing has been collected yet."
            )
        current.size, current.crossed = found.size, False
        current.save(update_fields=["size", "crossed"])
        set_quotas(current, found.quotas)
        # With three attributes, the solver might not find again in time a list that fits so tightly.
        locked.update_list(at_least=found.entities)
        actor.audit(f"accepted the nearest list, of {found.size:,}, in", campaign)


def set_quotas(campaign: Campaign, quotas: Mapping[ValueId, int]) -> None:
    rows = [Value(pk=int(value), quota=quota, weight=quota, dry=False) for value, quota in quotas.items()]
    Value.objects.bulk_update(rows, ["quota", "weight", "dry"])
    campaign.renew_scheme()


def merge_write_in(actor: Actor, campaign: Campaign, label: str, into: str) -> None:
    with editing(actor, campaign.pk) as locked:
        attribute, value = find_write_in(locked.campaign, label)
        other = attribute.value_named(into)
        if other is None or other == value:
            raise MusterError(f"Choose another {attribute.name} that the list has.", field="into")
        combinations.merge_values(locked.campaign, value, other)
        actor.audit("merged the value", f"{value.name} into {other.name}, in {campaign}")


def promote_write_in(actor: Actor, campaign: Campaign, label: str, *, promoted: bool = True) -> None:
    """Offer a write-in to workers as a suggestion, or stop offering it."""
    with editing(actor, campaign.pk) as locked:
        _, value = find_write_in(locked.campaign, label)
        Value.objects.filter(pk=int(value.id)).update(promoted=promoted)
        locked.campaign.renew_scheme()
        actor.audit("promoted the value" if promoted else "demoted the value", f"{value.name}, in {campaign}")


def find_write_in(campaign: Campaign, label: str) -> tuple[ListAttribute, AttributeValue]:
    attribute, value = campaign.scheme.find_value(label)
    require(attribute.is_open, "value", f"“{value.name}” is not a value of an open attribute.")
    return attribute, value
