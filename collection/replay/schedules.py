"""Two ways to decide which recorded workers are there in each round."""

from collections import defaultdict, deque
from collections.abc import Sequence

import numpy as np

from collection.replay.campaign import ReplayedCampaign
from collection.replay.log import Log, LogRow, repertoires

SEATS = 20
PATIENCE = 5


def by_seats(campaign: ReplayedCampaign, log: Log, seed: int) -> None:
    """Workers queue for a few seats, and leave when they are used up or kept waiting."""
    everyone = sorted(log.repertoires)
    queue = deque(everyone[place] for place in np.random.default_rng(seed).permutation(len(everyone)))
    seated: dict[str, dict[str, LogRow]] = {}
    idle: dict[str, int] = defaultdict(int)
    while queue or seated:
        while queue and len(seated) < SEATS:
            worker = queue.popleft()
            seated[worker] = dict(log.repertoires[worker])
        campaign.begin_round(seated)
        for worker, unused in list(seated.items()):
            idle[worker] = 0 if campaign.serve(worker, unused) else idle[worker] + 1
            if campaign.target.is_complete:
                return
            if not unused or idle[worker] == PATIENCE:
                del seated[worker]


def in_time_order(campaign: ReplayedCampaign, time_points: Sequence[Sequence[LogRow]]) -> None:
    """The paper's replay: each row is a request for a task, and what a waiting worker had to say is lost."""
    previous: set[str] = set()
    for rows in time_points:
        unused = repertoires(rows)
        for worker in previous - unused.keys():
            campaign.note_absence(worker)
        for worker in unused:
            campaign.worker(worker).tally.forget_passes()
        campaign.begin_round(unused)
        for row in rows:
            if unused[row.worker]:
                campaign.serve(row.worker, unused[row.worker])
            if campaign.target.is_complete:
                return
        previous = set(unused)
