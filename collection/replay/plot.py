"""A picture of how policies compare."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from collection.replay.outcome import Outcome
from collection.target import Target, divergence


def plot_comparison(outcomes: Mapping[str, Sequence[Outcome]], path: Path) -> None:
    """Draw each policy's entities and divergence against its cost, with one line per seed."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    entities, distance = figure.subplots(1, 2, sharex=True)
    for place, (policy, runs) in enumerate(outcomes.items()):
        for run in runs:
            counts, divergences = _course(run)
            answers = np.arange(1, len(counts) + 1)
            label = policy if run is runs[0] else None
            entities.plot(answers, counts, color=f"C{place}", alpha=0.7, label=label)
            distance.plot(answers, divergences, color=f"C{place}", alpha=0.7)
    entities.set(xlabel="Answers", ylabel="Entities collected", xscale="log")
    distance.set(xlabel="Answers", ylabel="KL divergence from the target (nats)")
    entities.legend()
    figure.savefig(path)


def _course(run: Outcome) -> tuple[list[int], list[float]]:
    """The list's length and divergence after each answer."""
    target, seen = Target(run.target.mix), set()
    counts, divergences = [], []
    for turn in run.turns:
        if turn.entity is not None:
            if turn.entity not in seen:
                target = target.with_entity(turn.values)
            seen.add(turn.entity)
            counts.append(sum(target.listed.values()))
            divergences.append(divergence(run.weights, target.collected))
    return counts, divergences
