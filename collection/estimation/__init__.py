"""Worker models: what each worker is likely to name, from what they have done so far.

Keep one `Tally` per worker, and record in it each thing that they do. A `WorkerProfile` adds their id and
the affinities from their posts. `estimate_mixes` gives each worker's mix under any of the `ESTIMATORS`.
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
