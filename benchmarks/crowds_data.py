"""The four public corpora, as posts, indexes and judged queries."""

import gzip
import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from benchmarks.common import DATA, print_row, run_scorer
from recruit.formation import FormedCrowd, form_crowd
from recruit.graph import wordnet
from recruit.index import SEGMENT_POSTS, Index, IndexedPost, write_segment
from recruit.linking import Linker

CORPORA = ("congress", "newsgroups", "acl", "answers")
# Each corpus's wide topics, and then the two sets of narrow ones.
TOPIC_SETS = (*((corpus, "topics") for corpus in CORPORA), ("acl", "narrow"), ("congress", "narrow"))
HEADER = ("Method", *CORPORA, "Wide, mean", "acl, narrow", "congress, narrow")


def read_posts(corpus: str) -> list[IndexedPost]:
    people: dict[str, int] = {}
    with gzip.open((DATA / "crowds" if corpus in CORPORA else DATA) / corpus / "posts.jsonl.gz") as file:
        return [
            IndexedPost(
                number,
                people.setdefault(row["author"], len(people)),
                corpus,
                row["author"],
                row["text"],
                datetime.fromisoformat(row["created_at"]).timestamp() if row.get("created_at") else None,
            )
            for number, row in enumerate(map(json.loads, file))
        ]


def read_queries(corpus: str, topics: str = "topics") -> list[str]:
    lines = (DATA / "crowds" / corpus / f"{topics}.jsonl").read_text().splitlines()
    return [json.loads(line)["query"] for line in lines]


@contextmanager
def folder_and_linker() -> Iterator[tuple[Path, Linker]]:
    """Yield a temporary folder and an English linker with WordNet."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch), Linker("en", [wordnet(Path(scratch))], cache=Path(scratch))


def write_segments(scratch: Path, posts: list[IndexedPost], linker: Linker) -> list[Path]:
    parent = Path(tempfile.mkdtemp(dir=scratch))
    starts = range(0, len(posts), SEGMENT_POSTS)
    for start in starts:
        write_segment(parent / str(start), posts[start : start + SEGMENT_POSTS], linker)
    return [parent / str(start) for start in starts]


def build_index(scratch: Path, posts: list[IndexedPost], linker: Linker) -> Index:
    return Index(write_segments(scratch, posts, linker), linker)


def score_crowds(corpus: str, crowds: Iterable[FormedCrowd], topics: str = "topics") -> dict[str, Any]:
    """Return precision at 10 and subtopic coverage, from the independent scorer."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        for crowd in crowds:
            authors = [member["author"] for member in crowd["members"]]
            print(json.dumps({"query": crowd["query"], "crowd": authors}), file=file, flush=True)
        return run_scorer(
            "score_crowds.py",
            DATA / "crowds" / corpus,
            file.name,
            DATA / "crowds" / corpus / f"{topics}.jsonl",
        )


def mean_of(measure: str, scores: Iterable[Mapping[str, Any]]) -> float:
    """Average a measure over the corpora that have it. The acl corpus has no subtopics."""
    values = [score[measure] for score in scores if score[measure] is not None]
    return float(sum(values) / len(values))


def score_method(indexes: Mapping[str, Index], method: str = "wise") -> list[dict[str, Any]]:
    """Return the scores on each of TOPIC_SETS."""
    return [
        score_crowds(
            corpus,
            (form_crowd(indexes[corpus], query, 10, method) for query in read_queries(corpus, topics)),
            topics,
        )
        for corpus, topics in TOPIC_SETS
    ]


def print_scores(name: str, scores: list[dict[str, Any]]) -> None:
    wide = scores[: len(CORPORA)]
    mean = {measure: mean_of(measure, wide) for measure in ("precision", "subtopics")}
    cells = (
        f"{score['precision']:.3f}" + (f" ({score['subtopics']:.3f})" if score["subtopics"] else "")
        for score in [*wide, mean, *scores[len(CORPORA) :]]
    )
    print_row(name, *cells)
