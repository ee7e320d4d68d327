"""How fast posts are read, and whether time stays linear and memory flat."""

import csv
import gzip
import json
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import quoteattr

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from benchmarks.common import DATA, Timing, best_time, best_times
from benchmarks.fixtures import TENTH, Fixtures
from muster.files.limits import MAX_COLUMNS
from recruit.sources import PostRecord, read_sources

CORPUS = DATA / "crowds" / "congress" / "posts.jsonl.gz"
LARGE_FILE_POSTS = 290_000
WORKBOOK_POSTS = 5000
EXPORTS = [
    "bluesky/getAuthorFeed.json",
    "dblp/dblp.xml",
    "discourse/topic.json",
    "mastodon/outbox.json",
    "reddit/RC_2006-01.bz2",
    "slack/export.zip",
    "stackexchange/beer/Posts.xml.gz",
    "twitter_api/v2_twarc2_flat.jsonl",
    "twitter_archive",
]

# getrusage's peak would include the parent's, which holds the whole corpus.
READ_AND_PRINT_USAGE = """
import collections, pathlib, sys, time
from recruit.sources import read_sources
started = time.process_time()
collections.deque(read_sources([pathlib.Path(sys.argv[1])]), maxlen=0)
kilobytes = pathlib.Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
print([time.process_time() - started, int(kilobytes) / 1024])
"""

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
    """Read the file in a fresh process, and return its processor seconds and peak megabytes."""
    seconds, megabytes = json.loads(
        subprocess.check_output([sys.executable, "-c", READ_AND_PRINT_USAGE, path])
    )
    return seconds, megabytes


def tables() -> Iterator[Timing]:
    with gzip.open(CORPUS) as lines:
        posts = [json.loads(line) for line in lines]
    with tempfile.TemporaryDirectory() as folder:
        for name, write in WRITERS.items():
            path, results = Path(folder, name), []
            for sample in (posts[:LARGE_FILE_POSTS:10], posts[:LARGE_FILE_POSTS]):
                write(path, sample)
                results.append(measure(path))
            (short, low), (long, high) = results
            memory = f"{high:.0f} MB against {low:.0f}"
            yield Timing(f"Read {name}", "library", f"{LARGE_FILE_POSTS:,} posts", long, TENTH, short, memory)


def exports() -> Iterator[Timing]:
    """Time reading a small real export from each network."""
    for name in EXPORTS:
        path = DATA / "exports" / name
        posts = sum(isinstance(record, PostRecord) for record in read_sources([path]))
        seconds = best_time(partial(read, path))
        rate = f"{posts / seconds:,.0f} a second"
        yield Timing(f"Read {name}", "library", f"{posts:,} posts", seconds, note=rate)


def write_workbook(path: Path, posts: Posts, styled_column: int) -> None:
    """Write the posts, with a cell in each row that has only a style."""
    book = Workbook()
    sheet = book.worksheets[0]
    for number, row in enumerate([list(posts[0]), *(post.values() for post in posts)], 1):
        sheet.append([ILLEGAL_CHARACTERS_RE.sub("", str(cell)) for cell in row])
        sheet.cell(number, styled_column).number_format = "0.00"
    book.save(path)


def workbook_timings(fixtures: Fixtures) -> Iterator[Timing]:
    with gzip.open(CORPUS) as lines:
        posts = [json.loads(line) for line in islice(lines, WORKBOOK_POSTS)]
    with tempfile.TemporaryDirectory() as folder:
        far, near = Path(folder, "far.xlsx"), Path(folder, "near.xlsx")
        write_workbook(far, posts, MAX_COLUMNS)
        write_workbook(near, posts, len(posts[0]) + 1)
        times = best_times({"far": partial(read, far), "near": partial(read, near)})
    work, size = "Read an xlsx with styled cells in the last column", f"{WORKBOOK_POSTS:,} posts"
    yield Timing(work, "library", size, times["far"], "those cells beside the table", times["near"])


def timings(fixtures: Fixtures) -> Iterator[Timing]:
    ours, bare = best_times({"Muster": partial(read, CORPUS), "bare": parse_only}, rounds=2).values()
    yield Timing("Read posts.jsonl.gz", "library", "congress", ours, "gzip and json.loads alone", bare)
    yield from tables()
    yield from exports()
