"""Run a policy against a recorded log, to see what it would collect and cost. docs/replay.md has the rules.

log = read_log(path)
outcome = replay(log, make_policy("steer"), size=200, seed=0)
outcome.figures, outcome.trace()
"""

from collections.abc import Mapping, Sequence

from collection.policies import Policy
from collection.replay.campaign import Affinities, ReplayedCampaign
from collection.replay.log import Log, LogRow
from collection.replay.outcome import Outcome, mean_counts, mean_figures
from collection.replay.reading import read_log
from collection.replay.schedules import by_seats, in_time_order
from collection.replay.timeline import PAPER_STEP, time_points
from collection.target import Mix, to_quotas
from muster.errors import MusterError


def replay(
    log: Log,
    policy: Policy,
    size: int,
    *,
    seed: int = 0,
    targets: Sequence[Mapping[str, float] | None] = (),
    crossed: bool = False,
    affinities: Affinities | None = None,
    time_step: float | None = None,
) -> Outcome:
    """Collect `size` entities, with each attribute in the mix of its target (default: equal shares).

    `affinities` maps workers' ids to how much their posts are about each value. With a `time_step`,
    the log is replayed in time order, and otherwise by seats.
    """
    if seed < 0:
        raise MusterError("The seed must be zero or more.", field="seed")
    weights = log.weights(targets)
    mix = Mix(
        [to_quotas(each, size) for each in weights], crossed=crossed, keeps_surplus=policy.keeps_surplus
    )
    campaign = ReplayedCampaign(policy, mix, seed, affinities or {})
    if time_step is None:
        by_seats(campaign, log, seed)
    else:
        in_time_order(campaign, time_points(log.rows, time_step))
    return Outcome(log, weights, campaign.target, campaign.rounds, campaign.turns)
