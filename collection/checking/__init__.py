"""Earned trust: what independent workers say of somebody's names decides how many more they may add.

`verdicts` turns `Testimony` on a worker's entities into their `suspicion`, the chance that they cheat.
`scheduling` turns that into their `stake`, the share of their limit that they have used, and says who may
check. `warm_up` marks the qualifying questions. docs/checks.md gives the rules in words.
"""

from collection.checking.scheduling import (
    CHECK_SHARE,
    CHECKS_AT_ONCE,
    NAMES_SHOWN,
    NETWORK_STAKE,
    NEWCOMER_NAME_LIMIT,
    ROUTINE_STAKE,
    TRUSTED_NAME_LIMIT,
    Checker,
    is_at_limit,
    may_check,
    stake,
)
from collection.checking.verdicts import (
    DOUBTFUL_SUSPICION,
    HOLD_SUSPICION,
    NEWCOMER_SUSPICION,
    TRUSTED_SUSPICION,
    Testimony,
    VerdictCounts,
    earned_weight,
    is_confirmed,
    is_credibly_confirmed,
    is_rejected,
    recognition_rate,
    suspicion,
)
from collection.checking.warm_up import passes_warm_up, rules_out_luck
