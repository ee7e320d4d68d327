"""Which value an entity has, when its answers disagree."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

Value = TypeVar("Value")


def winning_value(votes: Iterable[tuple[Value, float]]) -> Value:
    """The value with the most weight, from at least one (value, weight) pair, oldest first.

    Give one pair for each worker, so that repeating an answer gains nothing. A tie goes to the value named
    first, so an entity moves only when it is outweighed.
    """
    totals: defaultdict[Value, float] = defaultdict(float)
    for value, weight in votes:
        totals[value] += weight
    return max(totals, key=lambda value: round(totals[value], 9))
