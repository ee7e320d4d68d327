"""People's attributes, such as an institution or a party, from the columns that imports were told to keep.

A person's values for an attribute are all those in the latest import that gives them any. Names are compared
as headings are, and values without regard to letter case.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache
from unicodedata import normalize

from django.db.models import QuerySet

from muster.files.headers import label_key
from recruit.models import Import, PersonAttribute, Pool

VALUES_SAMPLED = 10_000
VALUES_SUGGESTED = 300

# An attribute's name, to a person's values.
Attributes = dict[str, list[str]]

_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


@lru_cache(maxsize=100_000)
def value_key(value: str) -> str:
    """Return what the spellings of a value share. Other signs stay, since they tell C++ from C#."""
    return " ".join(normalize("NFKC", value).casefold().translate(_TYPOGRAPHY).split()).removesuffix(".")


def names_in(pool: Pool) -> list[str]:
    """Return the names of the pool's attributes, each in one of its spellings."""
    return sorted({label_key(name): name for name in _spellings(pool)}.values(), key=str.casefold)


def values_by_person(pool: Pool, name: str) -> dict[int, list[str]]:
    """Return the values of everybody who has this attribute, by person id."""
    return _latest(_stated(pool, name).values_list("person", "origin", "value"))


def people_with(pool: Pool, name: str, values: Iterable[str]) -> set[int]:
    """Return the ids of the people who have any of these values."""
    keys = set(map(value_key, values))
    return {
        pk for pk, theirs in values_by_person(pool, name).items() if keys.intersection(map(value_key, theirs))
    }


def value_counts(pool: Pool, name: str) -> list[tuple[str, int]]:
    return count_values(values_by_person(pool, name).values())


def usual_values(pool: Pool, name: str) -> list[str]:
    """Return values to suggest. They come from a sample, so that a large pool does not slow a page."""
    sample = _stated(pool, name).values_list("value", flat=True)[:VALUES_SAMPLED]
    return [value for value, _ in count_values([list(sample)])[:VALUES_SUGGESTED]]


def count_values(people: Iterable[list[str]]) -> list[tuple[str, int]]:
    """Return each value with the number of people who have it, the commonest first."""
    values = [value for theirs in people for value in theirs]
    spelling = {value_key(value): value for value, _ in reversed(Counter(values).most_common())}
    counts = Counter(spelling[value_key(value)] for value in values)
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def of_people(pool: Pool, ids: Collection[int]) -> dict[int, Attributes]:
    """Return the attributes of each of these people, by person id."""
    found: dict[int, Attributes] = {pk: {} for pk in ids}
    # By id alone: given the pool too, SQLite would walk all its rows.
    for name, people in _by_name(pool, PersonAttribute.objects.filter(person__in=ids)).items():
        for pk, values in people.items():
            found[pk][name] = values
    return found


def of_pool(pool: Pool) -> dict[str, dict[int, list[str]]]:
    """Return everybody's values, by the attribute's name and then by person id."""
    return _by_name(pool, PersonAttribute.objects.filter(origin__pool=pool))


def _by_name(pool: Pool, stated: QuerySet[PersonAttribute]) -> dict[str, dict[int, list[str]]]:
    rows = list(
        stated.filter(origin__state=Import.State.DONE).values_list("name", "person", "origin", "value")
    )
    return {
        name: _latest(row[1:] for row in rows if label_key(row[0]) == label_key(name))
        for name in names_in(pool)
    }


def imports_with_any(pool: Pool) -> QuerySet[Import]:
    return pool.imports.filter(state=Import.State.DONE).exclude(attribute_names=[]).order_by("pk")


def _stated(pool: Pool, name: str) -> QuerySet[PersonAttribute]:
    spellings = [each for each in _spellings(pool) if label_key(each) == label_key(name)]
    return PersonAttribute.objects.filter(origin__in=imports_with_any(pool), name__in=spellings)


def _spellings(pool: Pool) -> list[str]:
    return sorted(set().union(*imports_with_any(pool).values_list("attribute_names", flat=True)))


def _latest(rows: Iterable[tuple[int, int, str]]) -> dict[int, list[str]]:
    """From rows of person, import and value, return each person's distinct values in their latest import."""
    origins: dict[int, int] = {}
    values: dict[int, dict[str, str]] = {}
    for person, origin, value in sorted(rows, key=lambda row: (-row[1], row[2])):
        if origins.setdefault(person, origin) == origin:
            values.setdefault(person, {}).setdefault(value_key(value), value)
    return {person: list(theirs.values()) for person, theirs in values.items()}
