"""`muster ingest` beside a bm25s script, and adding 1% more posts beside building the pool afresh.

python -m benchmarks.ingest
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import DATA

CORPUS = DATA / "crowds" / "congress" / "posts.jsonl.gz"
ROUNDS = 3

BM25S = """
import gzip, json, sys
import bm25s, Stemmer
posts = [json.loads(line) for line in gzip.open(sys.argv[1])]
texts = [post["text"] for post in posts]
index = bm25s.BM25()
tokens = bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)
index.index(tokens, show_progress=False)
index.save(sys.argv[2], corpus=posts, show_progress=False)
"""

# A server's job process: it has started and warmed up before the import that is timed arrives.
JOB = """
import django, sys, time
django.setup()
from muster.workspaces.services import operator_of
from recruit.services import imports, schedule
def run(pool, path):
    started = time.perf_counter()
    origin = imports.import_files(operator_of("default"), pool, [path])
    schedule.see_through(origin.job)
    schedule.finish_upkeep(origin.pool)
    return time.perf_counter() - started
run("warm-up", sys.argv[1])
print(run("congress", sys.argv[2]))
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # Of every process.
    megabytes: float  # The peak of the largest process.
    output: str


def run(home: Path, *arguments: object) -> Cost:
    env = os.environ | {"MUSTER_HOME": str(home), "DJANGO_SETTINGS_MODULE": "muster.settings"}
    env |= {"DATABASE_URL": "", "REDIS_URL": ""}
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, kilobytes / 1024, output)


def ingest(home: Path, file: Path, pool: str = "congress") -> Cost:
    return run(home, "-c", "from muster.cli import main; main()", "ingest", file, "--pool", pool)


def job(home: Path, warm_up: Path, file: Path) -> Cost:
    cost = run(home, "-c", JOB, warm_up, file)
    return cost._replace(seconds=float(cost.output))


def best(contenders: Mapping[str, Callable[[], Cost]]) -> dict[str, Cost]:
    """They take turns, so that a busy spell slows them alike."""
    rounds = [{name: contender() for name, contender in contenders.items()} for _ in range(ROUNDS)]
    return {name: min(costs[name] for costs in rounds) for name in contenders}


def split(folder: Path) -> tuple[Path, Path, Path]:
    """A few posts to warm up on, 99% of the corpus, and every hundredth post."""
    paths = folder / "few.jsonl", folder / "most.jsonl", folder / "more.jsonl"
    with gzip.open(CORPUS) as lines, paths[1].open("wb") as most, paths[2].open("wb") as more:
        for number, line in enumerate(lines):
            (most if number % 100 else more).write(line)
    paths[0].write_text(json.dumps({"author": "a", "text": "It's a warm-up (for spaCy's tokenizer)!"}) + "\n")
    return paths


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        few, most, more = split(folder)
        empty, filled = folder / "empty", folder / "filled"
        # Once in a site's life: its tables are made, and WordNet is compiled.
        set_up = ingest(empty, few, "set-up")
        ingest(shutil.copytree(empty, filled), most)

        def copy(home: Path) -> Path:
            shutil.rmtree(folder / "home", ignore_errors=True)
            return Path(shutil.copytree(home, folder / "home"))

        costs = best(
            {
                "bm25s script": lambda: run(folder, "-c", BM25S, CORPUS, folder / "bm25s"),
                "command, afresh": lambda: ingest(copy(empty), CORPUS),
                "command, 1% more": lambda: ingest(copy(filled), more),
                "job, afresh": lambda: job(copy(empty), few, CORPUS),
                "job, 1% more": lambda: job(copy(filled), few, more),
            }
        )
    for name, cost in {"a new site's set-up": set_up, **costs}.items():
        print(f"{name:20} {cost.seconds:6.2f} s {cost.cpu_seconds:6.1f} s of CPU {cost.megabytes:6.0f} MB")
    for slower, faster in (
        ("bm25s script", "command, afresh"),
        ("command, afresh", "command, 1% more"),
        ("job, afresh", "job, 1% more"),
    ):
        print(f"{faster}: {costs[slower].seconds / costs[faster].seconds:.1f} times as fast as {slower}")


if __name__ == "__main__":
    main()
