"""Choosing a list from the entities found, by integer programming.

Entities with the same combination of values are alike, so the programs choose only how many of each to take.
"""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from collection.target.mix import Mix, ValueIds

Counts = Mapping[ValueIds, int]
# Two attributes need no branching. With more, this bounds the time that an answer can hold the lock.
SOLVER_OPTIONS = {"mip_rel_gap": 0, "node_limit": 1000}


def largest_list(mix: Mix, found: Counts, listed: Counts) -> dict[ValueIds, int]:
    """The largest list within the limits and, of those, the one that keeps most of `listed`."""
    from scipy import optimize, sparse  # These are slow to import, and most campaigns never need them.

    combinations = list(found)
    available = np.array([found[each] for each in combinations])
    in_list = np.minimum([listed.get(each, 0) for each in combinations], available)
    members, limits = _constraints(mix, combinations)
    # The variables are the entities kept, and then those added. One more entity outweighs all that are kept.
    worth = np.repeat([1 + 1 / (in_list.sum() + 1), 1], len(combinations))
    solution = optimize.milp(
        -worth * (in_list.sum() + 1),
        constraints=optimize.LinearConstraint(sparse.hstack([members, members]), ub=limits),
        bounds=optimize.Bounds(0, np.concatenate([in_list, available - in_list])),
        integrality=np.ones(len(worth)),
        options=dict(SOLVER_OPTIONS),
    )
    chosen = np.rint(solution.x).astype(int).reshape(2, -1).sum(axis=0)
    if (members @ in_list <= limits).all() and chosen.sum() <= in_list.sum():
        chosen = in_list
    return dict(zip(combinations, chosen.tolist(), strict=True))


def nearest_list(mix: Mix, found: Counts) -> dict[ValueIds, int]:
    """The largest list up to the size that exceeds its quotas least. Open limits still hold."""
    from scipy import optimize, sparse

    combinations = list(found)
    members, limits = _constraints(mix, combinations)
    quota_rows = sum(limit.size for limit in mix.limits)
    # The variables are the entities taken, and then the excess over each quota.
    excess = sparse.eye_array(len(limits), quota_rows)
    is_entity = np.repeat([1, 0], [len(combinations), quota_rows])
    solution = optimize.milp(
        np.where(is_entity, -(len(mix.limits) * mix.size + 1), 1),
        constraints=[
            optimize.LinearConstraint(sparse.hstack([members, -excess]), ub=limits),
            optimize.LinearConstraint(is_entity, ub=mix.size),
        ],
        bounds=optimize.Bounds(0, [*found.values(), *[np.inf] * quota_rows]),
        integrality=is_entity,
        options=dict(SOLVER_OPTIONS),
    )
    return dict(zip(combinations, np.rint(solution.x[: len(combinations)]).astype(int).tolist(), strict=True))


def _constraints(mix: Mix, combinations: Sequence[ValueIds]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """A sparse matrix of the combinations that count towards each limit, and the limits, quotas first."""
    from scipy import sparse

    positions = np.array([mix.position(each) for each in combinations]).T
    rows: list[NDArray[np.intp]] = []
    limits: list[int] = []
    for limit in mix.limits:
        rows.append(len(limits) + np.ravel_multi_index(tuple(positions), limit.shape, mode="clip"))
        limits += limit.ravel().tolist()
    for attribute, most in enumerate(mix.open_limits, start=len(mix.shape)):
        numbers: dict[Hashable, int] = {}
        groups = [numbers.setdefault(each[attribute], len(numbers)) for each in combinations]
        rows.append(len(limits) + np.array(groups))
        limits += [most] * len(numbers)
    columns = np.tile(np.arange(len(combinations)), len(rows))
    entries = (np.ones(len(columns)), (np.concatenate(rows), columns))
    return sparse.csr_array(entries, shape=(len(limits), len(combinations))), np.array(limits)
