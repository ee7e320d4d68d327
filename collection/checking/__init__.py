"""Checks by a second worker, who sees a name and its value and says right, wrong or can't tell.

Keep a `Tally` of verdicts for each entity, and for each worker their `suspicion`, which starts at
`NEWCOMER` and is worked out from the tallies of the entities that they gave.

When a worker asks for a task and ``may_check(Checker(...), check tasks so far, entities collected)``:

1. Rank the other unpaused workers by ``urgency(their suspicion, their collected entities)``. Leave out those
   on whom this checker has already said right or wrong, so that nobody can be paused on one person's word.
2. Take the first one's least checked entity that this checker has not seen, newest first, and give it out
   if ``urgency(suspicion, entities, its tally)`` is above zero. Otherwise try the next worker, and
   failing all of them give an ordinary task.

After a verdict, add it to the entity's tally and work out its contributor's `suspicion` again. Then:

- if ``is_paused(suspicion)``, pause them and withdraw each of their entities unless ``is_confirmed(tally)``;
- otherwise, if ``is_rejected(tally)``, reject that entity.

Both reopen places. Rejected and withdrawn entities keep their tallies, which still count towards suspicion.
"""

from collection.checking.scheduling import CHECK_SHARE, Checker, may_check, urgency
from collection.checking.verdicts import NEWCOMER, Tally, is_confirmed, is_paused, is_rejected, suspicion

__all__ = [
    "CHECK_SHARE",
    "NEWCOMER",
    "Checker",
    "Tally",
    "is_confirmed",
    "is_paused",
    "is_rejected",
    "may_check",
    "suspicion",
    "urgency",
]
