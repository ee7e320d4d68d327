"""How much a worker may add unconfirmed, and who may check it."""

import math
from typing import NamedTuple

from collection.checking.verdicts import DOUBTFUL_SUSPICION, NEWCOMER_SUSPICION, TRUSTED_SUSPICION

CHECK_SHARE = 0.3
"""The default budget: check tasks for each collected entity."""

NEWCOMER_NAME_LIMIT = 8
TRUSTED_NAME_LIMIT = 40
FULL_STAKE = 1.0
NETWORK_STAKE = 2 * FULL_STAKE  # For all the unconfirmed workers behind one address together.
ROUTINE_STAKE = 0.6 * FULL_STAKE  # Below this, the budget for checks is saved.
NAMES_SHOWN = NEWCOMER_NAME_LIMIT  # In one check.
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

    A newcomer reaches it with `NEWCOMER_NAME_LIMIT` names, and the most trusted worker with
    `TRUSTED_NAME_LIMIT`. The square root keeps one lucky confirmation from raising the limit far.
    """
    return run * max(math.sqrt(suspicion / NEWCOMER_SUSPICION) / NEWCOMER_NAME_LIMIT, 1 / TRUSTED_NAME_LIMIT)


def is_at_limit(suspicion: float, run: int) -> bool:
    """Suspicion brings checks sooner, but leaves everyone enough names to be recognised by."""
    return run >= NEWCOMER_NAME_LIMIT and stake(suspicion, run) >= FULL_STAKE


def may_check(checker: Checker) -> bool:
    """Checks go with work of one's own, so nobody can live on them or use up their budget."""
    if checker.suspicion >= DOUBTFUL_SUSPICION:
        return False
    # A say in proportion to one's own work keeps a few cheats from approving each other and taking over.
    if (
        checker.suspicion > TRUSTED_SUSPICION
        and checker.verdicts >= FIRST_VERDICTS + checker.entities // NEWCOMER_NAME_LIMIT
    ):
        return False
    for_each_entity = 3 if checker.suspicion < NEWCOMER_SUSPICION else 1
    return checker.checks < FIRST_CHECKS + for_each_entity * checker.entities
