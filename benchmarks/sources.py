"""How fast posts are read, and whether time stays linear and memory flat.

python -m benchmarks.sources
"""

import csv
import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from xml.sax.saxutils import quoteattr

from benchmarks.common import DATA, side_by_side
from recruit.sources import read_sources

CORPUS = DATA / "crowds" / "congress" / "posts.jsonl.gz"
SMALL, LARGE = 29_000, 290_000

Posts = Sequence[dict[str, str]]


def write_lines(path: Path, posts: Posts) -> None:
    path.write_text("".join(json.dumps(post) + "\n" for post in posts))


def write_array(path: Path, posts: Posts) -> None:
    path.write_text(json.dumps(posts))


def write_table(path: Path, posts: Posts) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(posts[0]))
        writer.writeheader()
        writer.writerows(posts)


def write_dump(path: Path, posts: Posts) -> None:
    rows = (
        f'<row Id="{post["id"]}" PostTypeId="2" OwnerUserId="{post["author"]}" '
        f'CreationDate="{post["created_at"]}" Body={quoteattr(post["text"])} />\n'
        for post in posts
    )
    path.write_text(f"<posts>\n{''.join(rows)}</posts>", encoding="utf-8")


WRITERS: dict[str, Callable[[Path, Posts], None]] = {
    "posts.jsonl": write_lines,
    "posts.json": write_array,
    "posts.csv": write_table,
    "Posts.xml": write_dump,
}


def read(path: Path) -> None:
    deque(read_sources([path]), maxlen=0)


def parse_only() -> None:
    with gzip.open(CORPUS) as lines:
        deque(map(json.loads, lines), maxlen=0)


def measure(path: Path) -> tuple[float, float]:
    """The best processor seconds of three fresh processes, and their peak megabytes."""
    command = [sys.executable, "-m", "benchmarks.sources", str(path)]
    seconds, megabytes = zip(*(json.loads(subprocess.check_output(command)) for _ in range(3)), strict=True)
    return min(seconds), max(megabytes)


def report_own_use(path: Path) -> None:
    started = time.process_time()
    read(path)
    seconds = time.process_time() - started
    # getrusage's peak would include the parent's, which holds the whole corpus.
    kilobytes = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    print(json.dumps([seconds, int(kilobytes) / 1024]))


def main() -> None:
    times = side_by_side({"read_sources": lambda: read(CORPUS), "gzip and json.loads alone": parse_only})
    ours, bare = times.values()
    print(f"{CORPUS.name}: {measure(CORPUS)[0]:.2f} s, {ours / bare:.1f} times gzip and json.loads alone")
    with gzip.open(CORPUS) as lines:
        posts = [json.loads(line) for line in lines]
    with tempfile.TemporaryDirectory() as folder:
        for name, write in WRITERS.items():
            path, results = Path(folder, name), []
            for sample in (posts[:LARGE:10], posts[:LARGE]):
                write(path, sample)
                results.append(measure(path))
            (short, low), (long, high) = results
            print(
                f"{name}: {SMALL:,} posts in {short:.2f} s and {low:.0f} MB, "
                f"{LARGE:,} in {long:.2f} s and {high:.0f} MB ({long / short:.1f} times as long)"
            )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        report_own_use(Path(sys.argv[1]))
    else:
        main()
