"""Worker models: what each worker is likely to name, from what they have done so far.

Keep one `Tally` per worker, and make one call for each thing that they do. `asked` is the task's
values, or all of the campaign's values if the task took any; `unlisted` is the task's field of that name:

    tally = Tally.from_json(stored)              # {} is a new worker
    tally.record_answer(value, asked, unlisted)  # a new entity, collected or spare
    tally.record_repeat(value, asked, unlisted)  # a name that the campaign already had
    tally.record_pass(asked)                     # "I don't know any"
    tally.record_silence()                       # had a task at a time point, and sent nothing
    tally.record_label(value, shown)             # knew a qualification entity; `shown`: the list's values
    tally.forget_passes()                        # "I have thought of more"
    stored = tally.to_json()

Tallies name their values, so values can be added and quotas edited at any time.

A `WorkerProfile` is an id, a tally and, optionally, affinities from their posts. `estimate_mixes` gives each
worker's estimated mix under any of the `ESTIMATORS`.
"""

from collection.estimation.counts import CrowdCounts, WorkerProfile
from collection.estimation.estimators import (
    DEFAULT_ESTIMATOR,
    ESTIMATORS,
    Estimator,
    estimate_mixes,
    get_estimator,
)
from collection.estimation.tally import Tally

__all__ = [
    "DEFAULT_ESTIMATOR",
    "ESTIMATORS",
    "CrowdCounts",
    "Estimator",
    "Tally",
    "WorkerProfile",
    "estimate_mixes",
    "get_estimator",
]
