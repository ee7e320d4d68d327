"""A campaign's task log."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from collection.estimation import WorkerProfile
from collection.target import ValueId, ValueIds


class LoggedTask(NamedTuple):
    """An answer, a repeat or a pass."""

    worker: str
    asked: Collection[ValueId] | None
    """The task's menu; None for any."""
    avoid: Collection[str]
    entity: str | None
    """The entity's name, spelled the same in every task and avoid list; None for a pass."""
    values: ValueIds = ()
    collected: bool = False
    """Whether the answer made the list longer."""


class EarlierEntities(NamedTuple):
    """What a campaign had found before a log begins, if the log is only its latest tasks."""

    counts: Mapping[ValueIds, int] = MappingProxyType({})
    names: Mapping[str, ValueIds] = MappingProxyType({})
    """Only those of them that the log repeats, or lists to avoid."""


NONE_EARLIER = EarlierEntities()


def worker_profiles(turns: Sequence[LoggedTask], values: Sequence[ValueId]) -> list[WorkerProfile]:
    """The workers in a task log, with their tallies. `values` are those of all attributes."""
    workers = {turn.worker: WorkerProfile(turn.worker) for turn in turns}
    for turn in turns:
        tally, asked = workers[turn.worker].tally, turn.asked or values
        if turn.entity is None:
            tally.record_pass(asked)
        else:
            tally.record_answer(turn.values, asked)
    return list(workers.values())
