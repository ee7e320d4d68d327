"""How much a worker may add unconfirmed, and who may check it."""

import math
from typing import NamedTuple

from collection.checking.verdicts import DOUBTFUL_SUSPICION, NEWCOMER_SUSPICION, TRUSTED_SUSPICION

CHECK_SHARE = 0.3
"""The default budget: check tasks for each collected entity."""

# How many names a worker may add after their newest confirmed one.
NEWCOMER_NAME_LIMIT = 8
TRUSTED_NAME_LIMIT = 40
NETWORK_STAKE = 2.0  # The limit for all the unconfirmed workers behind one address together.
ROUTINE_STAKE = 0.6  # Workers with a lower stake are checked only when there are checks to spare.
NAMES_SHOWN = NEWCOMER_NAME_LIMIT  # The most names in one check.
CHECKS_AT_ONCE = 2  # The most open checks on one worker.
# What a worker may do as a checker before they have added any entity.
FREE_VERDICTS = 2
FREE_CHECKS = 2


class Checker(NamedTuple):
    """A worker who might be given a check."""

    suspicion: float
    entities: int
    verdicts: int
    """How often they have said right or wrong; "can't tell" does not count."""
    checks: int


def stake(suspicion: float, run: int) -> float:
    """Return the share of a worker's limit that `run` unconfirmed names in a row take up.

    A newcomer reaches 1 with `NEWCOMER_NAME_LIMIT` names, and the most trusted worker with
    `TRUSTED_NAME_LIMIT`. The square root keeps one lucky confirmation from raising the limit far.
    """
    return run * max(math.sqrt(suspicion / NEWCOMER_SUSPICION) / NEWCOMER_NAME_LIMIT, 1 / TRUSTED_NAME_LIMIT)


def is_at_limit(suspicion: float, run: int) -> bool:
    """Whether the worker must wait for a check. However suspect, they may add as much as a newcomer."""
    return run >= NEWCOMER_NAME_LIMIT and stake(suspicion, run) >= 1


def may_check(checker: Checker) -> bool:
    """Whether the worker may get another check. Nobody may earn by checking alone."""
    if checker.suspicion >= DOUBTFUL_SUSPICION:
        return False
    # Limiting the verdicts of untrusted workers keeps a few cheats from approving each other's names.
    most_verdicts = FREE_VERDICTS + checker.entities // NEWCOMER_NAME_LIMIT
    if checker.suspicion > TRUSTED_SUSPICION and checker.verdicts >= most_verdicts:
        return False
    checks_per_entity = 3 if checker.suspicion < NEWCOMER_SUSPICION else 1
    return checker.checks < FREE_CHECKS + checks_per_entity * checker.entities
