"""Shares of a list: turning them into quotas, and measuring the distance to them."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from muster.errors import MusterError

MOST_VALUES = 500


def check_weights(weights: Mapping[str, float]) -> None:
    """Refuse shares or counts that make no sense."""
    if not weights:
        raise MusterError("The target needs at least one value.", field="target")
    if len(weights) > MOST_VALUES:
        raise MusterError(
            f"The target has {len(weights):,} values; the limit is {MOST_VALUES}.", field="target"
        )
    for value, weight in weights.items():
        if not math.isfinite(weight) or weight < 0:
            raise MusterError(f"The share of “{value}” must be a number, zero or more.", field="target")
    if not any(weights.values()):
        raise MusterError("Every share is zero, so there is nothing to collect.", field="target")


def to_quotas(weights: Mapping[str, float], size: int) -> dict[str, int]:
    """Whole quotas that add up to `size`, by largest remainder. Ties go to the earlier value."""
    check_weights(weights)
    if size < 1:
        raise MusterError("The size must be at least 1.", field="size")
    exact = {value: Fraction(str(weight)) for value, weight in weights.items()}
    total = sum(exact.values())
    ideal = {value: weight * size / total for value, weight in exact.items()}
    quotas = {value: math.floor(share) for value, share in ideal.items()}
    by_remainder = sorted(ideal, key=lambda value: quotas[value] - ideal[value])
    for value in by_remainder[: size - sum(quotas.values())]:
        quotas[value] += 1
    return quotas


def divergence(attributes: Sequence[Mapping[str, float]], collected: Mapping[str, int]) -> float:
    """KL(target || collected) in nats, as a mean over the attributes, each given as its values' weights.

    Half a count is added to each value, so that it stays finite.
    """
    total = 0.0
    for weights in attributes:
        counts = {value: collected.get(value, 0) + 0.5 for value in weights}
        all_weight, all_counts = sum(weights.values()), sum(counts.values())
        shares = {value: weight / all_weight for value, weight in weights.items() if weight}
        total += sum(share * math.log(share * all_counts / counts[value]) for value, share in shares.items())
    return total / len(attributes)
