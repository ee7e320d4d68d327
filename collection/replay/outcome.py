"""What a replay cost and collected."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

from collection.forecasting.task_log import LoggedTask
from collection.target import divergence


@dataclass(frozen=True)
class Outcome:
    target: Mapping[str, float]
    collected: Mapping[str, int]
    rounds: Sequence[int]
    turns: Sequence[LoggedTask]

    @property
    def figures(self) -> dict[str, float]:
        passes = sum(turn.entity is None for turn in self.turns)
        return {
            "collected": sum(self.collected.values()),
            "kl": divergence(self.target, self.collected),
            "answers": len(self.turns) - passes,
            "passes": passes,
            "people": len({turn.worker for turn in self.turns}),
        }

    def trace(self) -> Iterator[str]:
        """One line of JSON per task."""
        for number, turn in zip(self.rounds, self.turns, strict=True):
            task = {"round": number, "worker": turn.worker, "values": turn.values, "avoid": turn.avoid}
            yield json.dumps(task | {"entity": turn.entity, "collected": turn.collected}) + "\n"


def mean_counts(outcomes: Sequence[Outcome]) -> dict[str, float]:
    return {value: mean(each.collected[value] for each in outcomes) for value in outcomes[0].collected}


def mean_figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    runs = [outcome.figures for outcome in outcomes]
    return {name: mean(run[name] for run in runs) for name in runs[0]}
