"""How much of what people know has been named, judged from how often each one has been named."""

from collections.abc import Collection


def coverage(counts: Collection[int]) -> float:
    """The chance that the next answer is a name already seen (Chao and Jost, 2012)."""
    total, once, twice = sum(counts), _seen(counts, 1), _seen(counts, 2)
    if not once:
        return float(total > 0)
    unseen = (total - 1) / total * (once**2 / (2 * twice) if twice else once * (once - 1) / 2)
    return 1 - once / total * (total * unseen / (total * unseen + once) if total > 1 else 1)


def _seen(counts: Collection[int], times: int) -> int:
    return sum(count == times for count in counts)
