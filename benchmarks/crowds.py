"""Every recruiting method beside the baselines, and what each part of `wise` adds.

python -m benchmarks.crowds
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from benchmarks.common import DATA, run_scorer
from benchmarks.crowds_data import (
    CORPORA,
    build_index,
    folder_and_linker,
    read_posts,
    read_queries,
    score_crowds,
    table_row,
    tuned_crowd,
)
from recruit.formation import METHODS, form_crowd
from recruit.formation.wise import DEFAULTS

ABLATIONS = {
    "wise, without the graph's expansions": replace(DEFAULTS, graph_weight=0),
    "wise, without mined phrases": replace(DEFAULTS, mined_phrases=0),
    "wise, without either": replace(DEFAULTS, graph_weight=0, mined_phrases=0),
    "wise, without diversity": replace(DEFAULTS, diversity=0),
    "wise, without recency": replace(DEFAULTS, oldest_weight=1),
}


def main() -> None:
    rows: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    with folder_and_linker() as (scratch, linker):
        for corpus in CORPORA:
            for name, score in run_scorer("score_crowds.py", DATA / "crowds" / corpus, "--baselines").items():
                rows[name].append(score)
            index, queries = build_index(scratch, read_posts(corpus), linker), read_queries(corpus)
            for method in reversed(METHODS):
                rows[method].append(
                    score_crowds(corpus, [form_crowd(index, query, 10, method) for query in queries])
                )
            for name, tuning in ABLATIONS.items():
                rows[name].append(
                    score_crowds(corpus, [tuned_crowd(index, query, tuning) for query in queries])
                )
    print(f"| Method | {' | '.join(CORPORA)} | Mean |\n{'| --- ' * (len(CORPORA) + 2)}|")
    for name, scores in rows.items():
        print(table_row(name, scores))


if __name__ == "__main__":
    main()
