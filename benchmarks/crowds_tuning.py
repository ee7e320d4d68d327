"""Choose `wise`'s parameters on three corpora and check them on the fourth, in turn.

python -m benchmarks.crowds_tuning
"""

from dataclasses import replace
from itertools import product
from typing import Any

from benchmarks.crowds_data import (
    CORPORA,
    build_index,
    folder_and_linker,
    mean_of,
    read_posts,
    read_queries,
    score_crowds,
    table_row,
    tuned_crowd,
)
from recruit.formation.wise import DEFAULTS

GRID: dict[str, list[Any]] = {
    "graph_weight": [1.0, 2.0],
    "halfway": [0.4, 0.7],
    "enough_direct": [2.0, 5.0],
    "subtopics": [4, 6, 10],
    "diversity": [0.5, 0.8],
}


def main() -> None:
    settings = [dict(zip(GRID, values, strict=True)) for values in product(*GRID.values())]
    scores: list[dict[str, dict[str, Any]]] = [{} for _ in settings]
    with folder_and_linker() as (scratch, linker):
        for corpus in CORPORA:
            index = build_index(scratch, read_posts(corpus), linker)
            for setting, row in zip(settings, scores, strict=True):
                tuning = replace(DEFAULTS, **setting)
                row[corpus] = score_crowds(
                    corpus, [tuned_crowd(index, query, tuning) for query in read_queries(corpus)]
                )
    for setting, row in zip(settings, scores, strict=True):
        print(table_row(", ".join(map(str, setting.values())), list(row.values())))

    def best_without(held_out: str | None) -> int:
        seen = [[score for corpus, score in row.items() if corpus != held_out] for row in scores]
        totals = [mean_of("precision", row) + mean_of("subtopics", row) for row in seen]
        return totals.index(max(totals))

    for corpus in CORPORA:
        print(f"Without {corpus}: {settings[best_without(corpus)]}")
    print(table_row("held out", [scores[best_without(corpus)][corpus] for corpus in CORPORA]))
    print(f"On all four: {settings[best_without(None)]}")


if __name__ == "__main__":
    main()
