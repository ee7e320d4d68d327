"""Who is asked next, and for what. Live campaigns and replays run this same code.

A policy keeps nothing between calls. Once a time point, plan for the crowd, and store the plan (plain JSON):

    policy = make_policy("steer", estimator="pooled", selector="relaxed")
    progress = Progress(quotas, collected, names)
    plan = policy.plan(progress, active_workers, rng, departed=workers_no_longer_active, previous=plan)

`departed` is optional, in the order they left; only the last `MOST_DEPARTED` are read. `previous` is
optional too, and saves refitting a large crowd at every time point. Then, on each request:

    decision = policy.ask(progress, worker, plan)     # plan may be {}, stale, or not know this worker

The decision is a `Question` (`values` or None for any, `avoid`, `reason`, `unlisted`) or a `Wait`
(`reason`, `final`).
A task's reason is for the requester; a wait's is worded for the worker. A final wait lasts until the
campaign changes or the worker's passes are forgotten; any other may end at the next time point.

When a new entity arrives, `policy.collects(progress, value)` says whether it is collected or spare, and
`policy.is_complete(progress)` whether the campaign is done. Under `keeps_surplus`, quotas are only an aim.
Record what the worker did in their `collection.estimation.Tally`; silence matters if `counts_silence`.
"""

from collection.estimation import DEFAULT_ESTIMATOR, get_estimator
from collection.policies.base import LONGEST_AVOID_LIST, MOST_DEPARTED, Plan, Policy, Progress, Question, Wait
from collection.policies.steer import Steer
from collection.policies.unsteered import CrowdDec, NoSelection, Quota, RandomSelection
from collection.selection import DEFAULT_SELECTOR, SELECTORS
from muster.errors import MusterError

__all__ = [
    "DEFAULT_POLICY",
    "DEFAULT_SELECTOR",
    "LONGEST_AVOID_LIST",
    "MOST_DEPARTED",
    "POLICIES",
    "Plan",
    "Policy",
    "Progress",
    "Question",
    "Wait",
    "make_policy",
]

DEFAULT_POLICY = "steer"
POLICIES: dict[str, type[Policy]] = {
    "steer": Steer,
    "crowddec": CrowdDec,
    "quota": Quota,
    "random": RandomSelection,
    "none": NoSelection,
}


def make_policy(
    name: str = DEFAULT_POLICY,
    *,
    estimator: str = DEFAULT_ESTIMATOR,
    selector: str = DEFAULT_SELECTOR,
    max_values: int | None = None,
) -> Policy:
    """`selector` is for `crowddec`; `max_values` limits how many values one of `steer`'s tasks asks for."""
    for field, choice, choices in [("policy", name, [*POLICIES]), ("selector", selector, [*SELECTORS])]:
        if choice not in choices:
            raise MusterError(
                f"There is no {field} “{choice}”. Choose from: {', '.join(choices)}.", field=field
            )
    if max_values is not None and max_values < 1:
        raise MusterError("A task must be allowed at least one value.", field="max_values")
    return POLICIES[name](get_estimator(estimator), SELECTORS[selector], max_values)
