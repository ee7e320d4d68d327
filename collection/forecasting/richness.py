"""How many entities there are in all, judged from how often each one has been named."""

import math
from collections.abc import Collection


def coverage(counts: Collection[int]) -> float:
    """The chance that the next answer is a name already seen (Chao and Jost, 2012)."""
    total, once, twice = sum(counts), _seen(counts, 1), _seen(counts, 2)
    if not once:
        return float(total > 0)
    unseen = (total - 1) / total * (once**2 / (2 * twice) if twice else once * (once - 1) / 2)
    return 1 - once / total * (total * unseen / (total * unseen + once) if total > 1 else 1)


def chao92(counts: Collection[int], *, unequal: bool = True) -> float:
    """The number of entities, seen or not (Chao and Lee, 1992). Infinite until a name is repeated.

    With `unequal`, it allows for some entities being far better known than others.
    """
    total, once = sum(counts), _seen(counts, 1)
    if once == total:
        return math.inf
    covered = 1 - once / total
    if_equal = len(counts) / covered
    pairs = sum(count * (count - 1) for count in counts)
    variation = max(if_equal * pairs / (total * (total - 1)) - 1, 0) if unequal else 0
    return if_equal + once / covered * variation


def _seen(counts: Collection[int], times: int) -> int:
    return sum(count == times for count in counts)
