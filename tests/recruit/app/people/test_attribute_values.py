import random
from collections import Counter

import pytest

from recruit.services.people.attribute_values import AttributeValues, value_key

SPELLINGS = ["MIT", "mit", "M.I.T.", "King's", "KING’S.", "C++", "C#", "Zürich", "東京"]


def slow_values_of(person, rows):
    latest = max((origin for who, origin, _ in rows if who == person), default=None)
    distinct = {}
    for value in sorted(value for who, origin, value in rows if (who, origin) == (person, latest)):
        distinct.setdefault(value_key(value), value)
    return list(distinct.values())


@pytest.mark.parametrize("size", [0, 1, 5, 20, 60, 200])
def test_values_are_those_of_the_slow_reference(size):
    rng = random.Random(size)
    rows = [(rng.randrange(1, 15), rng.randrange(3), rng.choice(SPELLINGS)) for _ in range(size)]
    expected = {person: slow_values_of(person, rows) for person in range(16)}
    keys = {person: set(map(value_key, theirs)) for person, theirs in expected.items() if theirs}
    values = AttributeValues(iter(rows))

    assert {person: values.of(person) for person in expected} == expected
    wanted = {"mit", "c#", "nowhere"}
    assert values.people_with(wanted) == {person for person, theirs in keys.items() if theirs & wanted}
    assert values.one_for_each() == {person: value_key(expected[person][-1]) for person in keys}
    counted = {value_key(value): people for value, people in values.counts()}
    assert counted == Counter(key for theirs in keys.values() for key in theirs)
