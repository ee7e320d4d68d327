"""A recorded log of who named what."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from collection.target import MOST_COMBINATIONS, MOST_VALUES, ValueId, ValueIds
from muster.errors import MusterError


class LogRow(NamedTuple):
    worker: str
    entity: str
    values: ValueIds
    time: str = ""
    line: int = 0


Repertoire = dict[str, LogRow]


def repertoires(rows: Iterable[LogRow]) -> dict[str, Repertoire]:
    """Each worker's rows in order, keyed by the entity's folded name, which counts once."""
    result: dict[str, Repertoire] = defaultdict(dict)
    for row in rows:
        result[row.worker].setdefault(row.entity.casefold(), row)
    return dict(result)


def value_id(attribute: str, name: str, attributes: Sequence[str]) -> ValueId:
    """A log's values are never renamed, so their names serve as ids. Two attributes can share a name."""
    return f"{attribute}: {name}" if len(attributes) > 1 else name


@dataclass(frozen=True)
class Log:
    rows: Sequence[LogRow]
    attributes: Sequence[str] = ("value",)

    @cached_property
    def repertoires(self) -> dict[str, Repertoire]:
        return repertoires(self.rows)

    @cached_property
    def values_by_attribute(self) -> list[list[ValueId]]:
        combinations = {row.values for known in self.repertoires.values() for row in known.values()}
        return [sorted(set(values), key=fold) for values in zip(*combinations, strict=True)]

    @cached_property
    def values(self) -> list[ValueId]:
        return [value for values in self.values_by_attribute for value in values]

    @cached_property
    def names(self) -> dict[ValueId, str]:
        """Each value as the log spells it."""
        return {
            value: value.removeprefix(value_id(attribute, "", self.attributes))
            for attribute, values in zip(self.attributes, self.values_by_attribute, strict=True)
            for value in values
        }

    def weights(self, targets: Sequence[Mapping[str, float] | None] = ()) -> list[dict[ValueId, float]]:
        """For each attribute, its target's weight for each value. An attribute with no target is even."""
        if len(targets) > len(self.attributes):
            raise MusterError("Give at most one target for each attribute.", field="target")
        for values in self.values_by_attribute:
            if len(values) > MOST_VALUES:
                raise MusterError(
                    f"The log has {len(values):,} different values; the limit is {MOST_VALUES}."
                )
        if math.prod(map(len, self.values_by_attribute)) > MOST_COMBINATIONS:
            raise MusterError(f"The log's values make more than {MOST_COMBINATIONS:,} combinations.")
        padded = [*targets, *[None] * (len(self.attributes) - len(targets))]
        return [self._weights_of(*each) for each in zip(self.values_by_attribute, padded, strict=True)]

    def _weights_of(
        self, values: Sequence[ValueId], target: Mapping[str, float] | None
    ) -> dict[ValueId, float]:
        if target is None:
            return dict.fromkeys(values, 1.0)
        by_spelling = {fold(self.names[value]): value for value in values}
        weights = dict.fromkeys(values, 0.0)
        for name, weight in target.items():
            if fold(name) in by_spelling:
                weights[by_spelling[fold(name)]] = weight
            elif weight:
                present = ", ".join(self.names[value] for value in values)
                raise MusterError(
                    f"No entity in the log has the value “{name}”. It has: {present}.", field="target"
                )
        return weights


def fold(value: str) -> str:
    """What is left of a value when letter case and spacing do not count."""
    return " ".join(value.split()).casefold()
