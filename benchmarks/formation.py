"""Whole queries beside a bm25s look-up and the paper's Algorithm 1, and greedy search beside apricot."""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import bm25s
import numpy as np
import orjson
import Stemmer

from benchmarks.common import DATA, Timing, best_time, best_times
from benchmarks.crowds_data import CORPORA, read_queries
from benchmarks.fixtures import POOL, Fixtures, pool_size
from benchmarks.peers import algorithm_1
from benchmarks.sites import Site
from recruit.arrays import Array
from recruit.formation import form_crowd
from recruit.formation.greedy import lazy_greedy
from recruit.formation.objectives import ConcaveCoverage
from recruit.graph import wordnet
from recruit.index import Index
from recruit.linking import Linker

CANDIDATES, SUBTOPICS, PICKS = 100_000, 20, 50
QUERIES, ALGORITHM_1_QUERIES, ABSTRACTS = 60, 3, 20
STEMMER = Stemmer.Stemmer("english")
PRINT_SEGMENT_FOLDERS = f"""
import json
from recruit.models import Pool
pool = Pool.objects.get(name="{POOL}")
print(json.dumps([str(pool.folder / segment["name"]) for segment in pool.manifest["segments"]]))
"""


def queries(count: int) -> list[str]:
    """Return queries spaced evenly among the judged topics of all the corpora."""
    every = [query for corpus in CORPORA for query in read_queries(corpus)]
    return [every[place * len(every) // count] for place in range(count)]


def open_index(site: Site) -> Index:
    cache = site.home / "cache"
    segments = json.loads(site.python(PRINT_SEGMENT_FOLDERS))
    return Index(map(Path, segments), Linker("en", [wordnet(cache)], cache=cache))


def post_scores(retriever: bm25s.BM25, query: str) -> Array:
    [terms] = bm25s.tokenize(query, stemmer=STEMMER, return_ids=False, show_progress=False)
    scores: Array = retriever.get_scores(terms)
    return scores


def look_up(retriever: bm25s.BM25, authors: Array, query: str) -> Array:
    """Return the ten people whose posts have the highest total BM25 score."""
    return np.argpartition(-np.bincount(authors, post_scores(retriever, query)), 10)[:10]


def tuned_look_up(retriever: bm25s.BM25, authors: Array, query: str) -> Array:
    """Find the same people as `look_up`, summing over the matching posts only."""
    scores = post_scores(retriever, query)
    hits = np.flatnonzero(scores > 0)
    people, rows = np.unique(authors[hits], return_inverse=True)
    best: Array = people[np.argsort(-np.bincount(rows, scores[hits]))[:10]]
    return best


def beside_look_ups(fixtures: Fixtures, people: int, index: Index) -> Iterator[Timing]:
    retriever = bm25s.BM25.load(fixtures.bm25s(people)[0].home)
    with fixtures.posts(people).open("rb") as lines:
        authors = np.array([int(orjson.loads(line)["author"].removeprefix("person")) for line in lines])
    searches: dict[str, Callable[[str], object]] = {
        "bm25s": partial(look_up, retriever, authors),
        "bm25s, matching posts only": partial(tuned_look_up, retriever, authors),
        **{f"`{name}`": partial(form_crowd, index, method=name) for name in ("pinopt", "pin", "wise")},
    }
    times = [
        best_times({name: partial(search, query) for name, search in searches.items()}, rounds=2)
        for query in queries(QUERIES)
    ]
    for method, percentile, peers in (
        ("`pinopt`", 50, ["bm25s", "bm25s, matching posts only", "`pin`"]),
        ("`wise`", 50, ["bm25s"]),
        ("`wise`", 95, ["bm25s", "bm25s, matching posts only"]),
    ):
        at = {name: float(np.percentile([row[name] for row in times], percentile)) for name in searches}
        work = f"{method} crowd, {'median' if percentile == 50 else '95th percentile'}"
        for peer in peers:
            yield Timing(work, "library", pool_size(people), at[method], peer, at[peer])
    yield abstracts_beside_look_ups(searches, people)


def abstracts_beside_look_ups(searches: dict[str, Callable[[str], object]], people: int) -> Timing:
    abstracts = (DATA / "reviewers" / "abstracts.txt").read_text().splitlines()[:ABSTRACTS]
    times = [
        best_times({name: partial(searches[name], text) for name in ("`wise`", "bm25s")}, rounds=2)
        for text in abstracts
    ]
    ours, theirs = np.percentile([list(row.values()) for row in times], 95, axis=0).tolist()
    return Timing(
        "`wise` crowd for an abstract, 95th percentile", "library", pool_size(people), ours, "bm25s", theirs
    )


def beside_algorithm_1(people: int, index: Index) -> Timing:
    ours = theirs = 0.0
    same = 0
    for query in queries(ALGORITHM_1_QUERIES):
        ours += best_time(partial(form_crowd, index, query, method="pinopt"))
        search = algorithm_1.prepare(index, query, 10)
        started = time.perf_counter()
        picks = search()
        theirs += time.perf_counter() - started
        members = form_crowd(index, query, method="pinopt")["members"]
        same += len({member["person_id"] for member in members} & set(picks))
    work, note = f"{ALGORITHM_1_QUERIES} `pinopt` crowds", f"{same} of {10 * ALGORITHM_1_QUERIES} seats agree"
    return Timing(work, "library", pool_size(people), ours, "Algorithm 1 in plain Python", theirs, note)


def timings(fixtures: Fixtures) -> Iterator[Timing]:
    for people in fixtures.sizes:
        index = open_index(fixtures.pool(people)[0])
        yield from beside_look_ups(fixtures, people, index)
        yield beside_algorithm_1(people, index)


def greedy_timings(fixtures: Fixtures) -> Iterator[Timing]:
    from apricot import FeatureBasedSelection

    rng = np.random.default_rng(0)
    evidence = rng.exponential(size=(CANDIDATES, SUBTOPICS)) * (rng.random((CANDIDATES, SUBTOPICS)) < 0.2)
    picks: dict[str, list[int]] = {}

    def ours() -> None:
        picks["ours"] = lazy_greedy(ConcaveCoverage(evidence, np.ones(SUBTOPICS)), PICKS)

    def theirs() -> None:
        selection = FeatureBasedSelection(PICKS, "log", optimizer="lazy")
        picks["theirs"] = selection.fit(evidence).ranking.tolist()

    seconds, peer_seconds = best_times({"Muster": ours, "apricot": theirs}, rounds=2).values()
    note = "the same picks" if picks["ours"] == picks["theirs"] else "OTHER PICKS"
    size = f"{PICKS} of {CANDIDATES:,}"
    yield Timing("Lazy greedy", "library", size, seconds, "apricot's whole `fit`", peer_seconds, note)
