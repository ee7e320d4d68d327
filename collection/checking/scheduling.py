"""Who checks, when, and what."""

from typing import NamedTuple

from collection.checking.verdicts import NEWCOMER, Tally, is_confirmed, is_rejected

CHECK_SHARE = 0.3
"""The default budget: check tasks for each collected entity."""

HELD_FOR_TRUSTED = 3
MOST_CHECKS = 5  # Of one entity.
WORTH_A_CHECK = 0.1  # Wrong entities expected; below this the budget is saved for later.


class Checker(NamedTuple):
    """A worker who might be given a check."""

    suspicion: float
    entities: int
    """How many of their own are collected."""
    verdicts: int
    """How often they have said right or wrong; "can't tell" does not count."""
    checks: int
    """How many checks they have been given."""


def may_check(checker: Checker, checks: int, entities: int, share: float = CHECK_SHARE) -> bool:
    """Whether this worker may be given a check, when `checks` have been given out and `entities` collected.

    The budget grows with the collection, so some is left for those who join late. Workers who have passed a
    check get the first call on it, and those under suspicion get none.
    """
    # A say in proportion to one's own work keeps a few liars from vouching for each other and taking over.
    if checker.suspicion > NEWCOMER or checker.verdicts > share * checker.entities / 2:
        return False
    # Nor can anyone use up the budget by never being able to tell.
    if checker.checks >= 2 * (1 + share * checker.entities):
        return False
    held = 0 if checker.suspicion < NEWCOMER else HELD_FOR_TRUSTED
    return share * entities - checks >= 1 + held


def urgency(suspicion: float, entities: int, tally: Tally | None = None) -> float:
    """How much is at stake in checking a worker who has `entities` collected; zero if it is not worth a task.

    With a `tally`, it is for that one of their entities.
    """
    at_stake = suspicion * entities
    if at_stake < WORTH_A_CHECK:
        return 0.0
    if tally is None:
        return at_stake
    if is_confirmed(tally) or is_rejected(tally) or sum(tally) >= MOST_CHECKS:
        return 0.0
    return at_stake / (1 + sum(tally))
