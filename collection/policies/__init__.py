"""Who is asked next, and for what. Live campaigns and replays run this same code.

A policy keeps nothing between calls. Plan for the crowd once a time point, and store the plan, which is
plain JSON. Then ask on each request, and record what the worker did in their `collection.estimation.Tally`:

    policy = make_policy("steer")
    plan = policy.plan(target, active_workers, rng)
    question_or_wait = policy.ask(target, worker, plan, known_names)
"""

from collection.estimation import DEFAULT_ESTIMATOR, get_estimator
from collection.policies.base import (
    LONGEST_AVOID_LIST,
    MOST_DEPARTED,
    NAMES_KEPT,
    KnownNames,
    Plan,
    Policy,
    Question,
    values_wanted_from,
    wanted_from,
    without_passed,
)
from collection.policies.steer import Steer
from collection.policies.unsteered import CrowdDec, NoSelection, Quota, RandomSelection
from collection.selection import DEFAULT_SELECTOR, SELECTORS
from muster.errors import MusterError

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
) -> Policy:
    """Return the policy of this name. Only `crowddec` uses the selector."""
    for field, choice, choices in [("policy", name, [*POLICIES]), ("selector", selector, [*SELECTORS])]:
        if choice not in choices:
            raise MusterError(
                f"There is no {field} “{choice}”. Choose from: {', '.join(choices)}.", field=field
            )
    return POLICIES[name](get_estimator(estimator), SELECTORS[selector])
