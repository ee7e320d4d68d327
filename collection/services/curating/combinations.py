"""The rows for combinations of values, and for the values that workers write in. Callers hold the lock."""

from collections.abc import Sequence
from typing import NamedTuple

from collection.models import Campaign, Combination, Value
from collection.target import MOST_VALUES, AttributeValue, Scheme, joined


def id_of(campaign: Campaign, values: Sequence[AttributeValue]) -> int:
    """The id of the combination of these values, which is stored if it is new."""
    ids = tuple(
        value.id or store_write_in(campaign, attribute, value.name) for attribute, value in enumerate(values)
    )
    if ids in campaign.scheme.stored_ids:
        return campaign.scheme.stored_ids[ids]
    key = ",".join(ids)
    combination = campaign.combinations.create(key=key, **description(campaign.scheme, key)._asdict())
    campaign.renew_scheme()
    return combination.pk


def store_write_in(campaign: Campaign, attribute: int, name: str) -> str:
    value = campaign.values.create(attribute=attribute, name=name, position=MOST_VALUES, weight=0, quota=0)
    campaign.renew_scheme()
    return value.key


def describe_all(campaign: Campaign) -> None:
    """After values were renamed or reordered, renew the scheme and what combinations copy from them."""
    campaign.renew_scheme()
    scheme, columns = campaign.scheme, ["name", "named_values", "position"]
    changed = []
    for pk, key, *stored in campaign.combinations.values_list("pk", "key", *columns):
        if (current := description(scheme, key)) != tuple(stored):
            changed.append(Combination(pk=pk, **current._asdict()))
    Combination.objects.bulk_update(changed, columns, batch_size=200)


class Description(NamedTuple):
    name: str
    named_values: list[list[str]]
    position: int


def description(scheme: Scheme, key: str) -> Description:
    ids = tuple(key.split(","))
    values = [scheme.values[each] for each in ids]
    named_values = [[each.name, value.name] for each, value in zip(scheme.attributes, values, strict=True)]
    return Description(joined(values), named_values, scheme.mix.cell_number(ids) if scheme.balanced else 0)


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
