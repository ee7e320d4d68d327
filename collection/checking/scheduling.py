"""How much a worker may add unconfirmed, and who may check it."""

import math
from typing import NamedTuple

from collection.checking.verdicts import DOUBTED, NEWCOMER, TRUSTED

CHECK_SHARE = 0.3
"""The default budget: check tasks for each collected entity."""

FIRST_NAMES = 8
LONGEST_RUN = 40
FULL_STAKE = 1.0
NETWORK_STAKE = 2 * FULL_STAKE  # For all the unconfirmed workers behind one address together.
ROUTINE_STAKE = 0.6 * FULL_STAKE  # Below this, the budget for checks is saved.
NAMES_SHOWN = FIRST_NAMES  # In one check.
CHECKS_AT_ONCE = 2  # On one worker.
FIRST_VERDICTS = 2
FIRST_CHECKS = 2


class Checker(NamedTuple):
    """A worker who might be given a check."""

    suspicion: float
    entities: int
    verdicts: int
    """How often they have said right or wrong; "can't tell" does not count."""
    checks: int


def stake(suspicion: float, run: int) -> float:
    """How much of a worker's limit, `FULL_STAKE`, a run of unconfirmed names takes up.

    A newcomer reaches it with `FIRST_NAMES`, and the most trusted worker with `LONGEST_RUN`. The square root
    keeps one lucky confirmation from lifting it far.
    """
    return run * max(math.sqrt(suspicion / NEWCOMER) / FIRST_NAMES, 1 / LONGEST_RUN)


def is_at_limit(suspicion: float, run: int) -> bool:
    """Suspicion brings checks sooner, but leaves everyone enough names to be recognised by."""
    return run >= FIRST_NAMES and stake(suspicion, run) >= FULL_STAKE


def may_check(checker: Checker) -> bool:
    """Checks go with work of one's own, so nobody can live on them or use up their budget."""
    if checker.suspicion >= DOUBTED:
        return False
    # A say in proportion to one's own work keeps a few cheats from approving each other and taking over.
    if checker.suspicion > TRUSTED and checker.verdicts >= FIRST_VERDICTS + checker.entities // FIRST_NAMES:
        return False
    for_each_entity = 3 if checker.suspicion < NEWCOMER else 1
    return checker.checks < FIRST_CHECKS + for_each_entity * checker.entities
