"""Every recruiting method beside the baselines, and what each part of `wise` adds.

python -m benchmarks.crowds
"""

from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.common import DATA, print_header, run_scorer
from benchmarks.crowds_data import (
    CORPORA,
    HEADER,
    TOPIC_SETS,
    build_index,
    folder_and_linker,
    print_scores,
    read_posts,
    score_method,
)
from recruit.formation import METHODS
from recruit.formation.objectives import ConcaveCoverage
from recruit.formation.wise import choosing, crowd, relevance, senses


def _without_subtopics(scope: Any, evidence: Any, k: int, shares: Any, seated: Any) -> Any:
    """No crowd comes near so large a share, so no subtopic's evidence is discounted."""
    return choosing.choose(scope, evidence, k, np.full(len(shares), 1e6), seated)


ABLATIONS: dict[str, Any] = {
    "the graph": patch.object(senses, "senses_of", return_value=[]),
    "vectors": patch.object(relevance.Relevance, "_meaning", return_value=None),
    "feedback terms": patch.object(relevance.Relevance, "_terms_from", return_value=[]),
    "completeness": patch.object(relevance.Relevance, "_share", lambda _, posts: np.ones(len(posts))),
    "the discount for shared texts": patch.object(choosing.NewEvidence, "add", ConcaveCoverage.add),
    "the discount for covered subtopics": patch.object(crowd, "choose", _without_subtopics),
    "recency": patch.object(crowd, "recency", lambda _, posts: np.ones(len(posts))),
}


def main() -> None:
    print_header(*HEADER)
    baselines = [
        run_scorer(
            "score_crowds.py",
            DATA / "crowds" / corpus,
            "--baselines",
            DATA / "crowds" / corpus / f"{topics}.jsonl",
        )
        for corpus, topics in TOPIC_SETS
    ]
    for name in baselines[0]:
        print_scores(name, [scores[name] for scores in baselines])
    with folder_and_linker() as (scratch, linker):
        indexes = {corpus: build_index(scratch, read_posts(corpus), linker) for corpus in CORPORA}
        for method in reversed(METHODS):
            print_scores(method, score_method(indexes, method))
        for part, ablation in ABLATIONS.items():
            with ablation:
                print_scores(f"wise, without {part}", score_method(indexes))


if __name__ == "__main__":
    main()
