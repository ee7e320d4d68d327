"""What a replay cost and collected."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

from collection.forecasting import LoggedTask
from collection.replay.log import Log
from collection.target import Target, ValueId, divergence


@dataclass(frozen=True)
class Outcome:
    log: Log
    weights: Sequence[Mapping[ValueId, float]]
    target: Target
    rounds: Sequence[int]
    turns: Sequence[LoggedTask]

    @property
    def collected(self) -> dict[ValueId, int]:
        return {value: self.target.collected[value] for value in self.target.mix.values}

    @property
    def figures(self) -> dict[str, float]:
        passes = sum(turn.entity is None for turn in self.turns)
        return {
            "collected": sum(self.target.listed.values()),
            "kl": divergence(self.weights, self.collected),
            "answers": len(self.turns) - passes,
            "passes": passes,
            "people": len({turn.worker for turn in self.turns}),
        }

    @property
    def final_list(self) -> list[str]:
        """The first entities given of each combination, as many as the list has of it."""
        places, names = Counter(self.target.listed), []
        for name, values in dict.fromkeys((turn.entity, turn.values) for turn in self.turns if turn.entity):
            if places[values]:
                places[values] -= 1
                names.append(name)
        return names

    def trace(self) -> Iterator[str]:
        """One line of JSON per task and, with several attributes, a last one with the list."""
        several = len(self.log.attributes) > 1
        for number, turn in zip(self.rounds, self.turns, strict=True):
            asked = self._by_attribute(set(turn.asked)) if several and turn.asked else turn.asked
            task = {"round": number, "worker": turn.worker, "values": asked, "avoid": turn.avoid}
            result = (
                {"entity": turn.entity} if several else {"entity": turn.entity, "collected": turn.collected}
            )
            yield json.dumps(task | result) + "\n"
        if several:
            yield json.dumps({"list": self.final_list}) + "\n"

    def _by_attribute(self, asked: set[ValueId]) -> dict[str, list[str] | None]:
        return {
            attribute: None
            if asked.issuperset(values)
            else [self.log.names[each] for each in values if each in asked]
            for attribute, values in zip(self.log.attributes, self.target.mix.attributes, strict=True)
        }


def mean_counts(outcomes: Sequence[Outcome]) -> dict[str, float]:
    return {value: mean(each.target.collected[value] for each in outcomes) for value in outcomes[0].collected}


def mean_figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    runs = [outcome.figures for outcome in outcomes]
    return {name: mean(run[name] for run in runs) for name in runs[0]}
