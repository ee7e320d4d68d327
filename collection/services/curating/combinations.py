"""The rows for combinations of values, and for the values that workers write in. Callers hold the lock."""

from collections.abc import Sequence

from collection.models import Campaign, Combination, Value
from collection.target import MOST_VALUES, AttributeValue, Scheme, joined


def id_of(campaign: Campaign, values: Sequence[AttributeValue]) -> int:
    """The id of the combination of these values, which is stored if it is new."""
    ids = tuple(
        value.id or store_write_in(campaign, attribute, value.name) for attribute, value in enumerate(values)
    )
    if ids in campaign.scheme.stored_ids:
        return campaign.scheme.stored_ids[ids]
    if not all(value.id for value in values):
        campaign.renew_scheme()
    combination = described(Combination(campaign=campaign, key=",".join(ids)), campaign.scheme)
    combination.save()
    campaign.renew_scheme()
    return combination.pk


def store_write_in(campaign: Campaign, attribute: int, name: str) -> str:
    return campaign.values.create(attribute=attribute, name=name, position=MOST_VALUES, weight=0, quota=0).key


def describe_all(campaign: Campaign) -> None:
    """After values were renamed or reordered, renew the scheme and what combinations copy from them."""
    campaign.renew_scheme()
    combinations = [described(each, campaign.scheme) for each in campaign.combinations.all()]
    Combination.objects.bulk_update(combinations, ["name", "named_values", "position"], batch_size=200)


def described(combination: Combination, scheme: Scheme) -> Combination:
    ids = combination.key.split(",")
    values = [scheme.values[each] for each in ids]
    combination.name = joined(values)
    combination.named_values = [
        [each.name, value.name] for each, value in zip(scheme.attributes, values, strict=True)
    ]
    combination.position = 0
    if scheme.balanced:
        for place, length in zip(scheme.mix.position(tuple(ids)), scheme.mix.shape, strict=True):
            combination.position = combination.position * length + place
    return combination


def merge_values(campaign: Campaign, value: AttributeValue, into: AttributeValue) -> None:
    """Move everything that has one value of an open attribute to another. Later write-ins of it follow."""
    scheme = campaign.scheme
    for pk, ids in scheme.stored.items():
        if value.id in ids:
            merged = id_of(campaign, [into if each == value.id else scheme.values[each] for each in ids])
            campaign.entities.filter(combination=pk).update(combination=merged)
            campaign.answers.filter(combination=pk).update(combination=merged)
            Combination.objects.filter(pk=pk).delete()
    Value.objects.filter(merged_into=int(value.id)).update(merged_into=int(into.id))
    Value.objects.filter(pk=int(value.id)).update(merged_into=int(into.id), promoted=False)
    campaign.renew_scheme()
