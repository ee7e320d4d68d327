"""Earned trust: what independent workers say of somebody's names decides how many more they may add.

`verdicts` turns `Testimony` on a worker's entities into their `suspicion`, the chance that they cheat.
`scheduling` turns that into their `stake`, which limits them and orders the checks, and says who may check.
`guessing` marks the warm-up. docs/checks.md gives the rules in words.
"""

from collection.checking.guessing import passes_warm_up, rules_out_luck
from collection.checking.scheduling import (
    CHECK_SHARE,
    CHECKS_AT_ONCE,
    FIRST_NAMES,
    FULL_STAKE,
    LONGEST_RUN,
    NAMES_SHOWN,
    NETWORK_STAKE,
    ROUTINE_STAKE,
    Checker,
    is_at_limit,
    may_check,
    stake,
)
from collection.checking.verdicts import (
    DOUBTED,
    HOLD_ABOVE,
    NEWCOMER,
    TRUSTED,
    Testimony,
    VerdictCounts,
    earned_weight,
    is_confirmed,
    is_credibly_confirmed,
    is_rejected,
    recognition_rate,
    suspicion,
)

__all__ = [
    "CHECKS_AT_ONCE",
    "CHECK_SHARE",
    "DOUBTED",
    "FIRST_NAMES",
    "FULL_STAKE",
    "HOLD_ABOVE",
    "LONGEST_RUN",
    "NAMES_SHOWN",
    "NETWORK_STAKE",
    "NEWCOMER",
    "ROUTINE_STAKE",
    "TRUSTED",
    "Checker",
    "Testimony",
    "VerdictCounts",
    "earned_weight",
    "is_at_limit",
    "is_confirmed",
    "is_credibly_confirmed",
    "is_rejected",
    "may_check",
    "passes_warm_up",
    "recognition_rate",
    "rules_out_luck",
    "stake",
    "suspicion",
]
