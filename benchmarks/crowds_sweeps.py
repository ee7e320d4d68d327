"""The PIN paper's sweeps over pool size, query length and crowd size, drawn into docs/img.

python -m benchmarks.crowds_sweeps
"""

import random
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure

from benchmarks.crowds_data import build_index, folder_and_linker, read_posts, read_queries
from recruit.formation import form_crowd
from recruit.formation.measures import coverage, entropy, overlap
from recruit.index import Index

PLOT = Path(__file__).parents[1] / "docs" / "img" / "recruiting-sweeps.png"
POOL_SIZES = (10_000, 20_000, 40_000, 60_000, 100_000)
QUERY_LENGTHS = (1, 2, 3, 4, 5)
CROWD_SIZES = (3, 5, 7, 10, 15)
QUERIES = 20
MEASURES = ("Overlap with kwm", "Coverage of types", "Entropy (bits)", "Time (ms)")
STYLES = {"pin": "C0o-", "pinopt": "C1x--", "pinsim": "C2s-", "wise": "C3^-"}

Point = dict[tuple[str, str], float]


def measure(index: Index, keywords: list[str], length: int = 3, k: int = 10) -> Point:
    """Average each measure of each method over random queries."""
    rng = random.Random(0)
    values = defaultdict(list)
    form_crowd(index, keywords[0])  # The first query fills the index's caches.
    for _ in range(QUERIES):
        query = ", ".join(rng.sample(keywords, length))
        baseline = form_crowd(index, query, k, "kwm")
        for method in STYLES:
            started = time.process_time()
            crowd = form_crowd(index, query, k, method)
            figures = (
                overlap(crowd, baseline),
                coverage(crowd),
                entropy(crowd),
                1000 * (time.process_time() - started),
            )
            for name, figure in zip(MEASURES, figures, strict=True):
                # `wise` has types of its own, so its coverage and entropy are not comparable.
                if method != "wise" or name not in MEASURES[1:3]:
                    values[name, method].append(figure)
    return {key: mean(row) for key, row in values.items()}


def draw(sweeps: dict[str, dict[int, Point]]) -> None:
    figure = Figure(figsize=(12, 7.5), layout="constrained")
    for row, (varied, points) in zip(
        figure.subplots(len(sweeps), len(MEASURES)), sweeps.items(), strict=True
    ):
        for axes, name in zip(row, MEASURES, strict=True):
            for method, style in STYLES.items():
                if values := [point[name, method] for point in points.values() if (name, method) in point]:
                    axes.plot(list(points), values, style, label=method)
            axes.set(xlabel=varied, ylabel=name, xticks=list(points))
            axes.set_ylim(bottom=0, top=1.1 * axes.get_ylim()[1])
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(STYLES))
    PLOT.parent.mkdir(exist_ok=True)
    figure.savefig(PLOT, dpi=80)


def main() -> None:
    posts = random.Random(0).sample(read_posts("acl"), max(POOL_SIZES))
    keywords = sorted({word for query in read_queries("acl") for word in query.split()})
    with folder_and_linker() as (scratch, linker):
        indexes = {size: build_index(scratch, posts[:size], linker) for size in POOL_SIZES}
        largest = indexes[max(POOL_SIZES)]
        draw(
            {
                "Thousands of posts": {
                    size // 1000: measure(index, keywords) for size, index in indexes.items()
                },
                "Keywords in the query": {
                    length: measure(largest, keywords, length) for length in QUERY_LENGTHS
                },
                "Crowd size": {k: measure(largest, keywords, k=k) for k in CROWD_SIZES},
            }
        )


if __name__ == "__main__":
    main()
