"""Telling knowledge from guessing in the warm-up."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

MOST_CHANCE_OF_GUESSING = 0.01
RIGHT_FOR_EACH_WRONG = 3


def passes_warm_up(truths: Sequence[str], labels: Sequence[str]) -> bool:
    """Whether the labels are mostly right, and better than luck. An empty label skips its question.

    A perfect score always passes, because a stored warm-up may be too short to rule out luck.
    """
    given = [label for label in labels if label]
    right = sum(label == truth for label, truth in zip(labels, truths, strict=True))
    if right == len(truths):
        return True
    mostly_right = right >= RIGHT_FOR_EACH_WRONG * (len(given) - right)
    return mostly_right and chance_by_guessing(truths, given, right) <= MOST_CHANCE_OF_GUESSING


def rules_out_luck(truths: Sequence[str]) -> bool:
    """Whether there are enough questions, with enough values among them, that guessing will not pass."""
    return chance_by_guessing(truths, truths, len(truths)) <= MOST_CHANCE_OF_GUESSING


def chance_by_guessing(truths: Sequence[str], labels: Sequence[str], right: int) -> float:
    """Return the chance that at least `right` labels fit, if each is put on a question at random."""
    counts, distribution = Counter(truths), np.ones(1)
    for label in labels:
        share = counts[label] / len(truths)
        distribution = np.convolve(distribution, [1 - share, share])
    return float(distribution[right:].sum())
