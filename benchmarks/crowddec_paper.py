"""Table 4 and figures 4 to 7 of CrowdDEC (Fan et al., TKDE 2019), on the public logs.

python -m benchmarks.crowddec_paper redraws docs/img/collecting-*.png.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.common import print_header, print_row
from benchmarks.estimators import divergences, errors, first_answers, true_mixes
from benchmarks.replays import SEEDS, SIZES, public_log
from collection.estimation import ESTIMATORS, CrowdCounts
from collection.estimation.counts import Floats, table
from collection.estimation.smoothing import laplace, normalised
from collection.policies import make_policy
from collection.replay import Log, mean_figures, replay
from collection.replay.plot import plot_comparison
from collection.replay.timeline import row_times

IMAGES = Path(__file__).parents[1] / "docs" / "img"
BANDS = ("0-1", "1-2", "2-3", "3-4", "4+")
PSEUDOCOUNTS = (0.01, 0.1, 1, 10, 100)
SHARES = (0.1, 0.2, 0.3, 0.4)
COLLECTED = (100, 200, 300, 400, 500)
ROWS_PER_TIME_POINT = 50

Lines = Mapping[str, Sequence[float]]


def table_4() -> None:
    print_header("Log", "Under 30", "30 to 59", "60 to 89", "90 or more", "Most")
    for name in SIZES:
        answers = list(Counter(row.worker for row in public_log(name).rows).values())
        print_row(name, *np.histogram(answers, [0, 30, 60, 90, np.inf])[0], max(answers))


def figure_4(log: Log) -> Lines:
    """Return the share of worker pairs, and of workers against the target, in each band of divergence."""
    sample = np.random.default_rng(0).permutation(sorted(log.repertoires))[:500]
    counts = [Counter(row.values[0] for row in log.repertoires[key].values()) for key in sample]
    mixes = laplace(table(counts, log.values))
    between = divergences(mixes[:, None], mixes[None])
    pairs = ((between + between.T) / 2)[np.triu_indices(len(mixes), 1)]
    even = np.full(len(log.values), 1 / len(log.values))
    return {"pairs of workers": _bands(pairs), "workers and the target": _bands(divergences(even, mixes))}


def figure_5(log: Log) -> Lines:
    """Return the error of Laplace smoothing by pseudocount, for each share of the repertoire seen."""
    lines = {}
    for share in SHARES:
        workers = first_answers(log, share)
        truth, faces = (
            true_mixes(log, [each.id for each in workers]),
            CrowdCounts.of(workers, log.values).faces,
        )
        estimates = [normalised(laplace(faces, pseudocount)[:, :-1]) for pseudocount in PSEUDOCOUNTS]
        lines[f"first {share:.0%}"] = [float(divergences(truth, each).mean()) for each in estimates]
    return lines


def figure_6(log: Log) -> Lines:
    """Return each estimator's error by the share of the repertoire seen."""
    found = [errors(log, share) for share in SHARES]
    return {name: [each[name] for each in found] for name in ESTIMATORS}


def figure_7(log: Log) -> Lines:
    """Return each policy's divergence at each size, replayed in time order. Short runs are left out."""
    times = row_times(log.rows)
    step = (max(times) - min(times)) * ROWS_PER_TIME_POINT / len(times)
    policies = {
        "none": make_policy("none"),
        "random": make_policy("random"),
        "local search": make_policy("crowddec", estimator="hybrid", selector="local-search"),
        "best effort": make_policy("crowddec", estimator="hybrid", selector="best-effort"),
        "steer": make_policy("steer"),
    }
    lines: dict[str, list[float]] = {name: [] for name in policies}
    for name, policy in policies.items():
        for size in COLLECTED:
            seeds = SEEDS if name == "random" else [0]
            figures = mean_figures([replay(log, policy, size, seed=seed, time_step=step) for seed in seeds])
            lines[name].append(figures["kl"] if figures["collected"] == size else np.nan)
    return lines


def draw(name: str, panels: Mapping[str, Lines], ticks: Sequence[object], x_label: str, y_label: str) -> None:
    """Plot one panel per log, and print the same figures."""
    figure = Figure(figsize=(13, 3.2), layout="constrained")
    print_header(name, "", *ticks)
    for axes, (log, lines) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for label, line in lines.items():
            axes.plot(range(len(ticks)), line, marker="o", markersize=4, label=label)
            print_row(log, label, *(f"{each:.3f}" for each in line))
        axes.set_xticks(range(len(ticks)), [str(tick) for tick in ticks])
        axes.set(title=log, xlabel=x_label, ylim=(0, None))
    figure.axes[0].set_ylabel(y_label)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    figure.savefig(IMAGES / f"collecting-{name}.png", dpi=90)


def _bands(found: Floats) -> list[float]:
    return list(np.histogram(found, [-np.inf, 1, 2, 3, 4, np.inf])[0] / len(found))


def main() -> None:
    table_4()
    for name, panel, ticks, x_label, y_label in [
        ("figure-4", figure_4, BANDS, "KL divergence", "Share"),
        ("figure-5", figure_5, PSEUDOCOUNTS, "Pseudocount", "Estimation error"),
        ("figure-6", figure_6, SHARES, "Share of the repertoire seen", "Estimation error"),
        ("figure-7", figure_7, COLLECTED, "Entities collected", "KL divergence from the target"),
    ]:
        draw(name, {log: panel(public_log(log)) for log in SIZES}, ticks, x_label, y_label)
    log, size = public_log("movies_a"), SIZES["movies_a"]
    outcomes = {
        name: [replay(log, make_policy(name), size)] for name in ("steer", "crowddec", "quota", "none")
    }
    plot_comparison(outcomes, IMAGES / "collecting-policies.png")


if __name__ == "__main__":
    main()
