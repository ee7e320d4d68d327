"""Recruiting for a target, and priors from posts, through the real commands and beside BM25."""

import csv
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from statistics import mean
from typing import Any

import bm25s
import numpy as np
import Stemmer

from benchmarks.common import DATA, run_scorer
from benchmarks.crowds_data import build_index, folder_and_linker, read_posts
from benchmarks.linking import index_with_bm25s
from recruit.formation.targets import Wanted, form_for_target

POSTS, LOG = DATA / "handoff" / "posts.jsonl.gz", DATA / "handoff" / "answers.csv.gz"
MANAGE = Path(__file__).parents[1] / "manage.py"
TOPICS = ("natural language processing", "computational linguistics", "NLP")
SIZE, QUOTA, SEEDS = 40, 25, 10
POSTS_SUMMED = 1000
OTHER_CORPORA = {"congress": "congress", "newsgroups": "discussion"}

Recruiter = Callable[[str, Sequence[str], int], list[str]]


def muster(home: Path, *arguments: object) -> Any:
    environment = {name: text for name, text in os.environ.items() if not name.endswith("_URL")}
    command = [sys.executable, str(MANAGE), *map(str, arguments), "--json"]
    return json.loads(subprocess.check_output(command, env=environment | {"MUSTER_HOME": str(home)}))


def baselines(authors: list[str], texts: list[str], years: list[int]) -> dict[str, Recruiter]:
    """Each sums the scores of the best posts by person. Per value, the values take turns to pick."""
    retriever, fading = index_with_bm25s(texts), np.exp2((np.array(years) - max(years)) / 4)

    def ranked(query: str, weights: Any = 1) -> list[str]:
        stemmer = Stemmer.Stemmer("english")
        [terms] = bm25s.tokenize(query, stemmer=stemmer, return_ids=False, show_progress=False)
        scores = retriever.get_scores(terms) * weights
        totals: dict[str, float] = {}
        for post in np.argsort(-scores, kind="stable")[: min(POSTS_SUMMED, np.count_nonzero(scores))]:
            totals[authors[post]] = totals.get(authors[post], 0) + scores[post]
        return sorted(totals, key=totals.__getitem__, reverse=True)

    def in_turn(rankings: Iterable[list[str]], k: int) -> list[str]:
        return list(dict.fromkeys(filter(None, chain(*zip_longest(*rankings)))))[:k]

    return {
        "BM25 on the topic": lambda topic, values, k: ranked(topic)[:k],
        "BM25 per value": lambda topic, values, k: in_turn(map(ranked, values), k),
        "BM25 per value, fading": lambda topic, values, k: in_turn((ranked(v, fading) for v in values), k),
    }


def fills(home: Path, posts: list[dict[str, str]], log: list[dict[str, str]]) -> None:
    def ours(topic: str, values: Sequence[str], k: int) -> list[str]:
        wanted = [f"--value={value}" for value in values]
        return list(muster(home, "crowd", topic, "--pool", "real", "-k", k, *wanted)["crowd"])

    def scored(crowd: list[str]) -> str:
        (home / "crowd.json").write_text(json.dumps({"crowd": crowd}))
        return f"{run_scorer('score_handoff.py', LOG, home / 'crowd.json')['fill']:.3f}"

    def fill(crowd: list[str], values: Sequence[str]) -> float:
        known = Counter(
            value for value, _ in {(r["value"], r["entity"]) for r in log if r["worker"] in crowd}
        )
        return mean(min(known[value] / QUOTA, 1) for value in values)

    values, rng = sorted({row["value"] for row in log}), random.Random(1)
    others = [(rng.sample(values, count), 5 * count) for count in (2, 3, 4, 5, 6, 7) * 2]
    others += [(values, 15), (values, 25), (values, 80)]
    years = [int(post["created_at"][:4]) for post in posts]
    peers = baselines([post["author"] for post in posts], [post["text"] for post in posts], years)
    print("Share of the target filled:", *TOPICS, f"mean of {len(others)} other targets", sep=" | ")
    for name, recruit in {"Muster": ours, **peers}.items():
        whole = [scored(recruit(topic, values, SIZE)) for topic in TOPICS]
        parts = mean(fill(recruit(TOPICS[0], some, k), some) for some, k in others)
        print(name, *whole, f"{parts:.3f}", sep=" | ", flush=True)


def priors(home: Path) -> None:
    print(f"\nReplays, mean of {SEEDS} seeds | Collected | Answers | Passes | Both")
    for pool in ("", "real", "shuffled", "swapped"):
        source = ["--pool", pool] if pool else []
        run = muster(home, "replay", LOG, "-k", 200, "--max-values", 1, "--runs", SEEDS, *source)
        figures = run["collected"], run["answers"], run["passes"], run["answers"] + run["passes"]
        print(pool or "no prior", *(f"{figure:.0f}" for figure in figures), sep=" | ", flush=True)


def elsewhere(corpus: str, topic: str) -> None:
    """Six of the corpus's topics are the values, and five people who are relevant to one fill it."""
    lines = (DATA / "crowds" / corpus / "topics.jsonl").read_text().splitlines()
    relevant = {row["query"]: set(row["relevant"]) for row in map(json.loads, lines)}
    posts, rng = read_posts(corpus), random.Random(0)
    targets = [rng.sample(sorted(relevant), 6) for _ in range(10)]
    years = [time.gmtime(post.time).tm_year if post.time else 0 for post in posts]
    peers = baselines([post.author for post in posts], [post.text for post in posts], years)
    with folder_and_linker() as (scratch, linker):
        index = build_index(scratch, posts, linker)

        def ours(topic: str, values: Sequence[str], k: int) -> list[str]:
            crowd = form_for_target(index, topic, [Wanted(value) for value in values], k)
            return [member["author"] for member in crowd["members"]]

        for name, recruit in {"Muster": ours, **peers}.items():
            crowds = [(set(recruit(topic, values, 20)), values) for values in targets]
            filled = mean(min(len(crowd & relevant[v]) / 5, 1) for crowd, values in crowds for v in values)
            print(corpus, name, f"{filled:.3f}", sep=" | ", flush=True)


def main() -> None:
    with gzip.open(POSTS) as post_file, gzip.open(LOG, "rt", encoding="utf-8", newline="") as log_file:
        posts, log = list(map(json.loads, post_file)), list(csv.DictReader(log_file))
    rng, authors = random.Random(0), [post["author"] for post in posts]
    people = sorted(set(authors))
    stand_in = dict(zip(people, rng.sample(people, len(people)), strict=True))
    pools = {
        "real": authors,
        "shuffled": rng.sample(authors, len(authors)),
        "swapped": [stand_in[author] for author in authors],
    }
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        for pool, writers in pools.items():
            lines = (json.dumps(post | {"author": by}) for post, by in zip(posts, writers, strict=True))
            (home / "posts.jsonl").write_text("\n".join(lines))
            muster(home, "ingest", home / "posts.jsonl", "--pool", pool)
        priors(home)
        fills(home, posts, log)
    for corpus, topic in OTHER_CORPORA.items():
        elsewhere(corpus, topic)


if __name__ == "__main__":
    main()
