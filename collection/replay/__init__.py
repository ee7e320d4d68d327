"""Run a policy against a recorded log, to see what it would collect and cost. docs/replay.md has the rules.

log = read_log(path)
outcome = replay(log, make_policy("steer"), size=200, seed=0)
outcome.figures, outcome.trace()
"""

from collections.abc import Mapping

from collection.policies import Policy
from collection.replay.campaign import Affinities, ReplayedCampaign
from collection.replay.log import Log, LogRow
from collection.replay.outcome import Outcome, mean_counts, mean_figures
from collection.replay.reading import read_log
from collection.replay.schedules import by_seats, in_time_order
from collection.replay.timeline import PAPER_STEP, time_points
from collection.target import to_quotas
from muster.errors import MusterError


def replay(
    log: Log,
    policy: Policy,
    size: int,
    *,
    seed: int = 0,
    target: Mapping[str, float] | None = None,
    affinities: Affinities | None = None,
    time_step: float | None = None,
) -> Outcome:
    """Collect `size` entities in the mix of `target` (default: equal shares of the log's values).

    `affinities` maps workers' ids to how much their posts are about each value. With a `time_step`,
    the log is replayed in time order, and otherwise by seats.
    """
    if seed < 0:
        raise MusterError("The seed must be zero or more.", field="seed")
    weights = log.weights(target)
    campaign = ReplayedCampaign(policy, to_quotas(weights, size), seed, affinities or {})
    if time_step is None:
        by_seats(campaign, log, seed)
    else:
        in_time_order(campaign, time_points(log.rows, time_step))
    return Outcome(
        weights,
        {value: campaign.target.collected.get(value, 0) for value in weights},
        [number for number, _ in campaign.turns],
        [turn for _, turn in campaign.turns],
    )
