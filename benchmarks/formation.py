"""Greedy search beside apricot, and whole queries on the real corpora beside a bm25s look-up.

python -m benchmarks.formation
"""

from collections.abc import Callable
from functools import partial

import bm25s
import numpy as np
import Stemmer
from apricot import FeatureBasedSelection

from benchmarks.common import side_by_side
from benchmarks.crowds_data import build_index, read_posts, read_queries, workbench
from benchmarks.linking import index_with_bm25s, report
from recruit.arrays import Array
from recruit.formation import form_crowd
from recruit.formation.greedy import lazy_greedy
from recruit.formation.objectives import ConcaveCoverage

CANDIDATES, SUBTOPICS, PICKS = 100_000, 20, 50


def compare_with_apricot() -> None:
    rng = np.random.default_rng(0)
    evidence = rng.exponential(size=(CANDIDATES, SUBTOPICS)) * (rng.random((CANDIDATES, SUBTOPICS)) < 0.2)
    picks: dict[str, list[int]] = {}

    def ours() -> None:
        picks["ours"] = lazy_greedy(ConcaveCoverage(evidence, np.ones(SUBTOPICS)), PICKS)

    def theirs() -> None:
        picks["theirs"] = (
            FeatureBasedSelection(PICKS, "sqrt", optimizer="lazy").fit(evidence).ranking.tolist()
        )

    report(f"{PICKS} of {CANDIDATES:,}", side_by_side({"Muster": ours, "apricot": theirs}))
    print(f"The same picks, in the same order: {picks['ours'] == picks['theirs']}")


def look_up(retriever: bm25s.BM25, authors: Array, query: str) -> Array:
    [terms] = bm25s.tokenize(query, stemmer=Stemmer.Stemmer("english"), return_ids=False, show_progress=False)
    return np.argpartition(-np.bincount(authors, retriever.get_scores(terms)), 10)[:10]


def compare_queries() -> None:
    with workbench() as (scratch, linker):
        for corpus in "congress", "acl":
            posts = read_posts(corpus)
            index, authors = build_index(scratch, posts, linker), np.array([post.person_id for post in posts])
            searches: dict[str, Callable[[str], object]] = {
                "bm25s": partial(look_up, index_with_bm25s([post.text for post in posts]), authors),
                **{method: partial(form_crowd, index, method=method) for method in ("pinopt", "pin", "wise")},
            }
            times = [
                side_by_side({name: partial(search, query) for name, search in searches.items()}, rounds=5)
                for query in read_queries(corpus)
            ]
            for name in searches:
                median, slow = 1000 * np.percentile([row[name] for row in times], [50, 95])
                print(f"{corpus}, {name}: median {median:.1f} ms, 95th percentile {slow:.1f} ms")


if __name__ == "__main__":
    compare_with_apricot()
    compare_queries()
