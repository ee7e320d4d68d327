"""Many people's values of one attribute, in arrays, since a crowd's filter may cover a million people."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from itertools import count
from unicodedata import normalize

import numpy as np

from recruit.arrays import runs

_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


@lru_cache(maxsize=100_000)
def value_key(value: str) -> str:
    """Return what the spellings of a value share. Other signs stay, since they tell C++ from C#."""
    return " ".join(normalize("NFKC", value).casefold().translate(_TYPOGRAPHY).split()).removesuffix(".")


def merge_spellings(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    """Return each value in its commonest spelling, with the count of all of them, the commonest first."""
    usual: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for spelling, number in sorted(counts.items(), key=_commonest_first):
        totals[usual.setdefault(value_key(spelling), spelling)] += number
    return sorted(totals.items(), key=_commonest_first)


def _commonest_first(counted: tuple[str, int]) -> tuple[int, str]:
    return -counted[1], counted[0]


class AttributeValues:
    """Each person's distinct values in the latest import that gives them any.

    The rows that it is made from have a person's id, an import's id and a value.
    """

    def __init__(self, rows: Iterable[tuple[int, int, str]]) -> None:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        numbered = ((person, origin, numbers[value]) for person, origin, value in rows)
        people, origins, as_read = np.fromiter(numbered, np.dtype((np.int64, 3))).T
        self._texts, ranks = np.unique(np.array(list(numbers), object), return_inverse=True)
        self._keys, key_of = np.unique(np.array([*map(value_key, self._texts)], object), return_inverse=True)
        spellings = ranks[as_read]

        order = np.lexsort((spellings, -origins, people))
        _, starts, sizes = runs(people[order])
        latest = order[origins[order] == origins[order[starts]].repeat(sizes)]
        person_and_key = people[latest] * len(self._keys) + key_of[spellings[latest]]
        kept = latest[np.sort(np.unique(person_and_key, return_index=True)[1])]
        # These three have an item for each person and value, in the order of the people's ids.
        self._people, self._spellings = people[kept], spellings[kept]
        self._key_numbers = key_of[self._spellings]

    def of(self, person_id: int) -> list[str]:
        start, end = self._people.searchsorted([person_id, person_id + 1])
        return list(self._texts[self._spellings[start:end]])

    def people_with(self, keys: Collection[str]) -> set[int]:
        """Return the ids of the people who have a value with one of these keys."""
        is_wanted = np.array([key in keys for key in self._keys], bool)
        return set(self._people[is_wanted[self._key_numbers]].tolist())

    def one_for_each(self) -> dict[int, str]:
        """Return the key of one value for each person, by their id."""
        return dict(zip(self._people.tolist(), self._keys[self._key_numbers], strict=True))

    def counts(self) -> list[tuple[str, int]]:
        """Return each value with the number of people who have it, the commonest first."""
        spellings, people = np.unique(self._spellings, return_counts=True)
        return merge_spellings(dict(zip(self._texts[spellings], people.tolist(), strict=True)))
