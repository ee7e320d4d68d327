"""People's attributes, such as an institution or a party, from the columns that imports were told to keep.

A person's values for an attribute are all those in the latest import that gives them any. Names are compared
as headings are, and values without regard to letter case.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from functools import lru_cache

from django.db.models import QuerySet

from muster.files.headers import label_key
from recruit.models import Import, PersonAttribute, Pool
from recruit.services.bulk import BATCH
from recruit.services.people.attribute_values import AttributeValues, merge_spellings, value_key

VALUES_SAMPLED = 10_000
VALUES_SUGGESTED = 300
ATTRIBUTES_CACHED = 8

# An attribute's name, to a person's values.
Attributes = dict[str, list[str]]


def names_in(pool: Pool) -> list[str]:
    """Return the names of the pool's attributes, each in one of its spellings."""
    return sorted({label_key(name): name for name in _spellings(pool)}.values(), key=str.casefold)


def values_in(pool: Pool, name: str) -> AttributeValues:
    """Return everybody's values. They are read again only after an import, an undoing or an erasure."""
    imports = tuple(imports_with_any(pool).values_list("pk", "created_at"))
    # The rows of an import that is done can only be deleted, so their number shows any change.
    return _read_values(pool, name, version=(imports, _stated(pool, name).count()))


@lru_cache(maxsize=ATTRIBUTES_CACHED)
def _read_values(pool: Pool, name: str, version: Hashable) -> AttributeValues:
    return AttributeValues(_stated(pool, name).values_list("person", "origin", "value").iterator(BATCH))


def people_with(pool: Pool, name: str, values: Iterable[str]) -> set[int]:
    """Return the ids of the people who have any of these values."""
    return values_in(pool, name).people_with(set(map(value_key, values)))


def usual_values(pool: Pool, name: str) -> list[str]:
    """Return values to suggest. They come from a sample, so that a large pool does not slow a page."""
    sample = _stated(pool, name).values_list("value", flat=True)[:VALUES_SAMPLED]
    return [value for value, _ in merge_spellings(Counter(sample))[:VALUES_SUGGESTED]]


def count_values(people: Iterable[list[str]]) -> list[tuple[str, int]]:
    """Return each value with the number of people who have it, the commonest first."""
    return merge_spellings(Counter(value for theirs in people for value in theirs))


def of_people(pool: Pool, ids: Collection[int]) -> dict[int, Attributes]:
    """Return the attributes of each of these people, by person id."""
    # By id alone: given the pool too, SQLite would walk all its rows.
    stated = PersonAttribute.objects.filter(person__in=ids, origin__state=Import.State.DONE)
    rows = list(stated.values_list("name", "person", "origin", "value"))
    by_name = {
        name: AttributeValues(row[1:] for row in rows if label_key(row[0]) == label_key(name))
        for name in names_in(pool)
    }
    return {pk: {name: theirs for name, each in by_name.items() if (theirs := each.of(pk))} for pk in ids}


def imports_with_any(pool: Pool) -> QuerySet[Import]:
    return pool.imports.filter(state=Import.State.DONE).exclude(attribute_names=[]).order_by("pk")


def _stated(pool: Pool, name: str) -> QuerySet[PersonAttribute]:
    spellings = [each for each in _spellings(pool) if label_key(each) == label_key(name)]
    return PersonAttribute.objects.filter(origin__in=imports_with_any(pool), name__in=spellings)


def _spellings(pool: Pool) -> list[str]:
    return sorted(set().union(*imports_with_any(pool).values_list("attribute_names", flat=True)))
