"""What a task log says about each value, once steering is allowed for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from collection.forecasting.task_log import NONE_EARLIER, EarlierEntities, LoggedTask
from collection.target import ValueId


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
    free_repeats: int = 0
    other_names: int = 0
    """Names from before the log that are not in `names`."""

    @property
    def known(self) -> int:
        return len(self.names) + self.other_names

    def add(self, worker: str, name: str, avoid: Collection[str], own: set[str]) -> None:
        """Record an answer, and add its name to `own`: the worker's names of this value."""
        listed, known = self.names.intersection(avoid), self.known
        unlisted = known - len(own) - len(listed - own)
        self.answers.append(PastAnswer(worker, known, len(own), unlisted, name in self.names))
        if not listed:
            self.free_mentions[name] += 1
            self.free_repeats += name in self.names
        self.names.add(name)
        own.add(name)


@dataclass(frozen=True)
class History:
    values: dict[str, ValueHistory]
    workers: list[str]
    is_steered: bool

    @property
    def answers(self) -> int:
        return sum(len(each.answers) for each in self.values.values())


def read_history(
    turns: Sequence[LoggedTask], values: Sequence[ValueId], earlier: EarlierEntities = NONE_EARLIER
) -> History:
    """The history of one attribute, which has these values."""
    histories = {value: ValueHistory() for value in values}
    for combination, count in earlier.counts.items():
        for each in histories.keys() & combination:
            histories[each].other_names += count
    for name, combination in earlier.names.items():
        for each in histories.keys() & combination:
            histories[each].names.add(name)
            histories[each].other_names = max(histories[each].other_names - 1, 0)
    given: dict[tuple[str, ValueId], set[str]] = defaultdict(set)
    for turn in turns:
        value = next((each for each in turn.values if each in histories), None)
        if turn.entity is not None and value is not None:
            histories[value].add(turn.worker, turn.entity, turn.avoid, given[turn.worker, value])
    workers = list(dict.fromkeys(turn.worker for turn in turns))
    return History(histories, workers, is_steered=bool(turns and turns[-1].asked))
