"""A picture of how policies compare."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from collection.replay.outcome import Outcome
from collection.target import divergence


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
    collected: Counter[str] = Counter()
    counts, divergences = [], []
    for turn in run.turns:
        if turn.value is not None:
            collected[turn.value] += turn.collected
            counts.append(collected.total())
            divergences.append(divergence(run.target, collected))
    return counts, divergences
