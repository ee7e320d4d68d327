"""What a task log says about each value, once steering is allowed for."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from collection.estimation import WorkerProfile
from collection.forecasting.task_log import LoggedTask


class PastAnswer(NamedTuple):
    worker: str
    known: int
    """Names of its value that the campaign had by then."""
    own: int
    """Those of them that this worker had given."""
    unlisted: int
    """Those that the worker could have repeated: neither their own, nor on the avoid list."""
    is_repeat: bool


@dataclass
class ValueHistory:
    answers: list[PastAnswer] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    free_mentions: Counter[str] = field(default_factory=Counter)
    """Mentions made while none of the value's names was listed to avoid. A menu alone does not bias them."""


@dataclass(frozen=True)
class History:
    values: dict[str, ValueHistory]
    workers: list[WorkerProfile]
    is_steered: bool

    @property
    def answers(self) -> int:
        return sum(len(each.answers) for each in self.values.values())


def read_history(turns: Sequence[LoggedTask], values: Sequence[str]) -> History:
    histories = {value: ValueHistory() for value in values}
    workers: dict[str, WorkerProfile] = {}
    given: dict[tuple[str, str], set[str]] = defaultdict(set)
    for turn in turns:
        if turn.worker not in workers:
            workers[turn.worker] = WorkerProfile(turn.worker)
        tally, asked = workers[turn.worker].tally, turn.values or values
        if turn.entity is None:
            tally.record_pass(asked)
        elif turn.value in histories:
            history, own = histories[turn.value], given[turn.worker, turn.value]
            listed, known = history.names.intersection(turn.avoid), len(history.names)
            is_repeat = turn.entity in history.names
            unlisted = known - len(own) - len(listed - own)
            history.answers.append(PastAnswer(turn.worker, known, len(own), unlisted, is_repeat))
            if not listed:
                history.free_mentions[turn.entity] += 1
            history.names.add(turn.entity)
            own.add(turn.entity)
            tally.record_answer(turn.value, asked)
    return History(histories, list(workers.values()), is_steered=bool(turns and turns[-1].values))
