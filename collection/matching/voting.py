"""Which value and spelling an entity has, when its answers disagree."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from collection.matching.identity import identity_key

Value = TypeVar("Value")


def winning_value(votes: Iterable[tuple[Value, float]]) -> Value:
    """Return the value with the most weight, from at least one (value, weight) pair, oldest first.

    Give one pair for each worker, so that repeating an answer gains nothing. A tie goes to the value named
    first, so an entity moves only when it is outweighed.
    """
    totals: defaultdict[Value, float] = defaultdict(float)
    for value, weight in votes:
        totals[value] += weight
    return max(totals, key=lambda value: round(totals[value], 9))


def winning_spelling(votes: Iterable[tuple[str, float]]) -> str:
    """Return the commonest spelling, with the capitals and spacing that are commonest among its votes."""
    cast = list(votes)
    key = winning_value((identity_key(text), weight) for text, weight in cast)
    return winning_value((text, weight) for text, weight in cast if identity_key(text) == key)
