"""A recorded log of who named what."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from collection.target import MOST_VALUES
from muster.errors import MusterError


class LogRow(NamedTuple):
    worker: str
    entity: str
    value: str
    time: str = ""
    line: int = 0


Repertoire = dict[str, LogRow]


def repertoires(rows: Iterable[LogRow]) -> dict[str, Repertoire]:
    """Each worker's rows in order, keyed by the entity's folded name, which counts once."""
    result: dict[str, Repertoire] = defaultdict(dict)
    for row in rows:
        result[row.worker].setdefault(row.entity.casefold(), row)
    return dict(result)


@dataclass(frozen=True)
class Log:
    rows: Sequence[LogRow]

    @cached_property
    def repertoires(self) -> dict[str, Repertoire]:
        return repertoires(self.rows)

    @cached_property
    def values(self) -> list[str]:
        return sorted({row.value for known in self.repertoires.values() for row in known.values()}, key=fold)

    def weights(self, target: Mapping[str, float] | None = None) -> dict[str, float]:
        """The target's weight for each of the log's values: zero where it is silent, equal if it is None."""
        if len(self.values) > MOST_VALUES:
            raise MusterError(
                f"The log has {len(self.values):,} different values; the limit is {MOST_VALUES}."
            )
        if target is None:
            return dict.fromkeys(self.values, 1.0)
        spellings = {fold(value): value for value in self.values}
        weights = dict.fromkeys(self.values, 0.0)
        for value, weight in target.items():
            if fold(value) in spellings:
                weights[spellings[fold(value)]] = weight
            elif weight:
                raise MusterError(
                    f"No entity in the log has the value “{value}”. It has: {', '.join(self.values)}.",
                    field="target",
                )
        return weights


def fold(value: str) -> str:
    """What is left of a value when letter case and spacing do not count."""
    return " ".join(value.split()).casefold()
