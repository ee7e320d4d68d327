"""The selectors side by side on simulated crowds, and CrowdDEC's figure 8.

Run with ``python -m benchmarks.selection``; it redraws docs/img/selection.png.
"""

import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from collection.selection import SELECTORS
from collection.selection.objective import Floats

VALUES = 20
CROWDS = ("random", "uneven", "biased")
FIGURE_WORKERS = (5, 10, 15, 20, 24, 30, 40, 50, 60)
MOST_ENUMERATED = 24
PLOT = Path(__file__).parents[1] / "docs" / "img" / "selection.png"

SelectionProblem = tuple[Floats, Floats, Floats]


def simulated_case(crowd: str, workers: int, collected: int, seed: int) -> SelectionProblem:
    """Return a selector's arguments: each worker's answer rates by value, the target and the counts so far.

    "random" is the paper's setting. "uneven" workers differ in speed; "biased" ones also share a skew.
    """
    rng = np.random.default_rng(seed)
    target = np.full(VALUES, 1 / VALUES)
    if crowd == "biased":
        skew = 1 / np.arange(1, VALUES + 1)
        rates = 0.95 * rng.dirichlet(10 * skew / skew.sum(), workers) + 0.05 * target
    else:
        rates = rng.dirichlet(np.ones(VALUES), workers)
    if crowd != "random":
        rates *= rng.uniform(0.1, 1, (workers, 1))
    return rates, target, rng.multinomial(collected, rates.sum(axis=0) / rates.sum()).astype(float)


def measure_selectors(names: list[str], cases: list[SelectionProblem], rounds: int) -> dict[str, list[float]]:
    """Return each selector's mean milliseconds and divergence, and the share of cases proved optimal."""
    rows: dict[str, list[tuple[float, ...]]] = {name: [] for name in names}
    for case in cases:
        seconds, found = dict.fromkeys(names, np.inf), {}
        for name in names * rounds:
            # On a busy machine, wall time would favour a run too short to be interrupted.
            started = time.process_time()
            found[name] = SELECTORS[name](*case)
            seconds[name] = min(seconds[name], time.process_time() - started)
        for name in names:
            rows[name].append((1000 * seconds[name], found[name].divergence, found[name].gap == 0))
    return {name: np.mean(rows[name], axis=0).tolist() for name in names}


def compare(slow: str, fast: str, workers: int, seeds: int, rounds: int) -> None:
    print(f"\n{workers} workers: {slow} against {fast} (ms, ms, ratio, divergence, divergence)")
    for collected in (0, 100):
        for crowd in CROWDS:
            cases = [simulated_case(crowd, workers, collected, seed) for seed in range(100, 100 + seeds)]
            (slow_ms, slow_kl, _), (fast_ms, fast_kl, _) = measure_selectors(
                [slow, fast], cases, rounds
            ).values()
            print(
                f"| {workers} | {crowd} | {collected} | {slow_ms:.2f} | {fast_ms:.2f} "
                f"| {slow_ms / fast_ms:.1f} | {slow_kl:.6f} | {fast_kl:.6f} |"
            )


def figure_8() -> None:
    curves: dict[str, list[tuple[float, ...]]] = {name: [] for name in SELECTORS}
    for workers in FIGURE_WORKERS:
        names = [name for name in SELECTORS if name != "enumeration" or workers <= MOST_ENUMERATED]
        figures = measure_selectors(
            names, [simulated_case("random", workers, 0, seed) for seed in range(5)], rounds=2
        )
        print(workers, "workers:", {name: np.round(row, 5).tolist() for name, row in figures.items()})
        for name, row in figures.items():
            curves[name].append((workers, *row))

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for column, label in enumerate(["Milliseconds", "KL divergence (nats)"], 1):
        axes = figure.add_subplot(1, 2, column, xlabel="Workers", ylabel=label, yscale="log")
        for (name, curve), marker in zip(curves.items(), "s.^x", strict=True):
            points = np.array(curve)
            axes.plot(points[:, 0], points[:, column], marker=marker, label=name)
    axes.legend()
    figure.savefig(PLOT, dpi=110)


if __name__ == "__main__":
    compare("enumeration", "best-effort", MOST_ENUMERATED, seeds=3, rounds=1)
    for workers in (60, 200, 1000):
        compare("local-search", "relaxed", workers, seeds=30, rounds=3)
    figure_8()
