"""Choosing a list from the entities found, by integer programming.

Entities with the same combination of values are alike, so the programs choose only how many of each to take.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from collection.target.mix import Mix, ValueIds

Counts = Mapping[ValueIds, int]
Amounts = NDArray[np.int64]
# Two attributes need no branching. With more, this bounds the time that an answer can hold the lock.
LONGEST_SEARCH_SECONDS = 2


def largest_list(mix: Mix, found: Counts, listed: Counts) -> dict[ValueIds, int]:
    """The largest list within the limits and, of those, the one that keeps most of `listed`."""
    from scipy import sparse  # It is slow to import, and most campaigns never need it.

    combinations = list(found)
    available = np.array([found[each] for each in combinations])
    in_list = np.minimum([listed.get(each, 0) for each in combinations], available)
    members, limits = _constraints(mix, combinations)
    is_valid = (members @ in_list <= limits).all()
    lists = [in_list if is_valid else _fill_greedily(members, limits, in_list)]
    may_grow = lists[0].sum() < mix.size
    if may_grow and _needs_branching(mix):
        # Finding that no list is longer takes a fraction of the time of finding the least change.
        lists.append(_solve(mix, np.ones(len(available)), members, limits, available))
        may_grow = lists[1].sum() > lists[0].sum()
    if may_grow or not is_valid:
        # The variables are the entities kept, then those added. One more entity outweighs all that are kept.
        worth = np.repeat([in_list.sum() + 2, in_list.sum() + 1], len(combinations))
        most = np.concatenate([in_list, available - in_list])
        least_changed = _solve(mix, worth, sparse.hstack([members, members]), limits, most)
        lists.append(least_changed.reshape(2, -1).sum(axis=0))
    # A search that ran out of time may have found a worse list than an earlier step did.
    chosen = max(lists, key=lambda each: (each.sum(), np.minimum(each, in_list).sum()))
    return dict(zip(combinations, chosen.tolist(), strict=True))


def nearest_list(mix: Mix, found: Counts) -> dict[ValueIds, int]:
    """The largest list up to the size that exceeds its quotas least. Open limits still hold."""
    from scipy import sparse

    combinations, available = list(found), np.array(list(found.values()))
    members, limits = _constraints(mix, combinations)
    quota_rows = sum(limit.size for limit in mix.limits)
    # The variables are the entities taken, and then the excess over each quota. The last row is the size.
    is_entity = np.repeat([1, 0], [len(combinations), quota_rows])
    excess = sparse.eye_array(len(limits), quota_rows)
    rows = sparse.vstack([sparse.hstack([members, -excess]), is_entity[np.newaxis]], format="csr")
    limits = np.append(limits, mix.size)
    worth = np.where(is_entity, len(mix.limits) * mix.size + 1, -1)
    most = np.append(available, [mix.size] * quota_rows)
    chosen = _solve(mix, worth, rows, limits, most)[: len(combinations)]
    return dict(zip(combinations, chosen.tolist(), strict=True))


def _needs_branching(mix: Mix) -> bool:
    return len(mix.limits) + len(mix.open_limits) > 2


def _solve(mix: Mix, worth: NDArray[Any], rows: Any, limits: Amounts, most: Amounts) -> Amounts:
    """The whole amounts, up to `most`, that are worth most while `rows` times them is within the limits."""
    from scipy import optimize

    solution = optimize.milp(
        -worth,
        constraints=optimize.LinearConstraint(rows, ub=limits),
        bounds=optimize.Bounds(0, most),
        integrality=worth > 0,
        options={"mip_rel_gap": 0, "time_limit": LONGEST_SEARCH_SECONDS if _needs_branching(mix) else np.inf},
    )
    answers: list[Amounts] = [] if solution.x is None else [np.rint(solution.x).astype(np.int64)]
    if not solution.success:  # Its time ran out, with a poor answer or none.
        answers.append(_fill_greedily(rows, limits, np.where(worth > 0, most, 0)))
    return max(answers, key=lambda amounts: float(worth @ amounts))


def _fill_greedily(rows: Any, limits: Amounts, most: Amounts) -> Amounts:
    """Take as much of each column in turn as the limits still have room for."""
    columns, room, taken = rows.tocsc(), limits.copy(), np.zeros_like(most)
    for column in np.flatnonzero(most):
        its_limits = columns.indices[columns.indptr[column] : columns.indptr[column + 1]]
        taken[column] = min(most[column], room[its_limits].min())
        room[its_limits] -= taken[column]
    return taken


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
