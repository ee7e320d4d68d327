"""Recruiting for a target, and priors from posts, through the real commands and beside BM25."""

import csv
import gzip
import json
import random
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.common import DATA, run_scorer
from benchmarks.crowds_data import build_index, folder_and_linker, read_posts
from benchmarks.formation import post_scores
from benchmarks.linking import index_with_bm25s
from benchmarks.processes import ROOT
from benchmarks.sites import Site
from recruit.formation.targets import Wanted, form_for_target

POSTS, LOG = DATA / "handoff" / "posts.jsonl.gz", DATA / "handoff" / "answers.csv.gz"
TOPICS = ("natural language processing", "computational linguistics", "NLP")
SIZE, QUOTA, SEEDS = 40, 25, 10
POSTS_SUMMED = 1000
OTHER_CORPORA = {"congress": "congress", "newsgroups": "discussion"}

Recruiter = Callable[[str, Sequence[str], int], list[str]]


def muster(site: Site, *arguments: object) -> Any:
    """Run a command, with no time limit, and return its JSON output."""
    command = site.command([ROOT / "manage.py", *arguments, "--json"])
    return json.loads(subprocess.check_output(command, env=site.env))


def baselines(authors: list[str], texts: list[str], years: list[int]) -> dict[str, Recruiter]:
    """Return BM25 recruiters, which rank people by the summed scores of the best-matching posts."""
    retriever, fading = index_with_bm25s(texts), np.exp2((np.array(years) - max(years)) / 4)

    def ranked(query: str, weights: Any = 1) -> list[str]:
        scores = post_scores(retriever, query) * weights
        totals: defaultdict[str, float] = defaultdict(float)
        for post in np.argsort(-scores, kind="stable")[: min(POSTS_SUMMED, np.count_nonzero(scores))]:
            totals[authors[post]] += scores[post]
        return sorted(totals, key=totals.__getitem__, reverse=True)

    def in_turn(rankings: Iterable[list[str]], k: int) -> list[str]:
        """Take one person from each ranking in turn, without repeats."""
        return list(dict.fromkeys(filter(None, chain(*zip_longest(*rankings)))))[:k]

    return {
        "BM25 on the topic": lambda topic, values, k: ranked(topic)[:k],
        "BM25 per value": lambda topic, values, k: in_turn(map(ranked, values), k),
        "BM25 per value, fading": lambda topic, values, k: in_turn((ranked(v, fading) for v in values), k),
    }


def compare_target_filling(site: Site, posts: list[dict[str, str]], log: list[dict[str, str]]) -> None:
    def ours(topic: str, values: Sequence[str], k: int) -> list[str]:
        wanted = [f"--value={value}" for value in values]
        return list(muster(site, "crowd", topic, "--pool", "real", "-k", k, *wanted)["crowd"])

    def scored(crowd: list[str]) -> str:
        (site.folder / "crowd.json").write_text(json.dumps({"crowd": crowd}))
        return f"{run_scorer('score_handoff.py', LOG, site.folder / 'crowd.json')['fill']:.3f}"

    def fill(crowd: list[str], values: Sequence[str]) -> float:
        """Return the mean share of each value's quota that the crowd's logged answers would fill."""
        answers = {(row["value"], row["entity"]) for row in log if row["worker"] in crowd}
        known = Counter(value for value, _ in answers)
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


def compare_priors(site: Site) -> None:
    print(f"\nReplays, mean of {SEEDS} seeds | Collected | Answers | Passes | Both")
    for pool in ("", "real", "shuffled", "swapped"):
        source = ["--pool", pool] if pool else []
        run = muster(site, "replay", LOG, "-k", 200, "--runs", SEEDS, *source)
        figures = run["collected"], run["answers"], run["passes"], run["answers"] + run["passes"]
        print(pool or "no prior", *(f"{figure:.0f}" for figure in figures), sep=" | ", flush=True)


def compare_on_corpus(corpus: str, topic: str) -> None:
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
    swapped_with = dict(zip(people, rng.sample(people, len(people)), strict=True))
    pools = {
        "real": authors,
        "shuffled": rng.sample(authors, len(authors)),
        "swapped": [swapped_with[author] for author in authors],
    }
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        for pool, writers in pools.items():
            lines = (json.dumps(post | {"author": by}) for post, by in zip(posts, writers, strict=True))
            (site.folder / "posts.jsonl").write_text("\n".join(lines))
            muster(site, "ingest", site.folder / "posts.jsonl", "--pool", pool)
        compare_priors(site)
        compare_target_filling(site, posts, log)
    for corpus, topic in OTHER_CORPORA.items():
        compare_on_corpus(corpus, topic)


if __name__ == "__main__":
    main()
