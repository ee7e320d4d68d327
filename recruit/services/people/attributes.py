"""People's attributes, such as an institution or a party, from the columns that imports were told to keep.

A person's values for an attribute are all those in the latest import that gives them any. Names are compared
as headings are, and values without regard to letter case.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from unicodedata import normalize

from django.db.models import QuerySet

from muster.files.headers import name_key
from recruit.models import Import, PersonAttribute, Pool

# An attribute's name, to a person's values.
Attributes = dict[str, list[str]]


def value_key(value: str) -> str:
    return " ".join(normalize("NFKC", value).casefold().split())


def names_in(pool: Pool) -> list[str]:
    """Return the names of the pool's attributes, each in one of its spellings."""
    return sorted({name_key(name): name for name in _spellings(pool)}.values(), key=str.casefold)


def values_by_person(pool: Pool, name: str) -> dict[int, list[str]]:
    """Return the values of everybody who has this attribute, by person id."""
    spellings = [each for each in _spellings(pool) if name_key(each) == name_key(name)]
    return _latest(_stated(pool).filter(name__in=spellings).values_list("person", "origin", "value"))


def value_counts(pool: Pool, name: str) -> list[tuple[str, int]]:
    """Return each value with the number of people who have it, the commonest first."""
    values = [value for theirs in values_by_person(pool, name).values() for value in theirs]
    spelling = {value_key(value): value for value, _ in reversed(Counter(values).most_common())}
    counts = Counter(spelling[value_key(value)] for value in values)
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def of_people(pool: Pool, ids: Collection[int]) -> dict[int, Attributes]:
    """Return the attributes of each of these people, by person id."""
    # By id alone: given the pool too, SQLite would walk all its rows.
    stated = PersonAttribute.objects.filter(person__in=ids, origin__state=Import.State.DONE)
    rows = list(stated.values_list("name", "person", "origin", "value"))
    found: dict[int, Attributes] = {pk: {} for pk in ids}
    for name in names_in(pool) if rows else ():
        for pk, values in _latest(row[1:] for row in rows if name_key(row[0]) == name_key(name)).items():
            found[pk][name] = values
    return found


def _stated(pool: Pool) -> QuerySet[PersonAttribute]:
    return PersonAttribute.objects.filter(origin__in=pool.imports.filter(state=Import.State.DONE))


def _spellings(pool: Pool) -> list[str]:
    return sorted(_stated(pool).values_list("name", flat=True).distinct())


def _latest(rows: Iterable[tuple[int, int, str]]) -> dict[int, list[str]]:
    """From rows of person, import and value, return each person's distinct values in their latest import."""
    origins: dict[int, int] = {}
    values: dict[int, dict[str, str]] = {}
    for person, origin, value in sorted(rows, key=lambda row: (-row[1], row[2])):
        if origins.setdefault(person, origin) == origin:
            values.setdefault(person, {}).setdefault(value_key(value), value)
    return {person: list(theirs.values()) for person, theirs in values.items()}
