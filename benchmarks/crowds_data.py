"""The four public corpora, as posts, indexes and judged queries."""

import gzip
import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from benchmarks.common import DATA, run_scorer
from recruit.formation import Crowd, Options
from recruit.formation.explain import explain
from recruit.formation.query import read_query
from recruit.formation.scope import Scope
from recruit.formation.tuning import Tuning
from recruit.formation.wise import wise
from recruit.graph import wordnet
from recruit.index import SEGMENT_POSTS, Index, IndexedPost, write_segment
from recruit.linking import Linker

CORPORA = ("congress", "newsgroups", "acl", "answers")


def read_posts(corpus: str) -> list[IndexedPost]:
    people: dict[str, int] = {}
    with gzip.open(DATA / "crowds" / corpus / "posts.jsonl.gz") as file:
        return [
            IndexedPost(
                number,
                people.setdefault(row["author"], len(people)),
                corpus,
                row["author"],
                row["text"],
                datetime.fromisoformat(row["created_at"]).timestamp() if row["created_at"] else None,
            )
            for number, row in enumerate(map(json.loads, file))
        ]


def read_queries(corpus: str) -> list[str]:
    lines = (DATA / "crowds" / corpus / "topics.jsonl").read_text().splitlines()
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


def tuned_crowd(index: Index, query: str, tuning: Tuning) -> Crowd:
    """Form a `wise` crowd of ten with other parameters than the defaults."""
    scope = Scope(index, Options())
    return explain(scope, query, "wise", 10, wise(scope, read_query(scope, query), 10, tuning))


def score_crowds(corpus: str, crowds: Iterable[Crowd]) -> dict[str, Any]:
    """Return precision at 10 and subtopic coverage, from the independent scorer."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        for crowd in crowds:
            authors = [member["author"] for member in crowd["members"]]
            print(json.dumps({"query": crowd["query"], "crowd": authors}), file=file, flush=True)
        return run_scorer("score_crowds.py", DATA / "crowds" / corpus, file.name)


def mean_of(measure: str, scores: Iterable[Mapping[str, Any]]) -> float:
    """Average a measure over the corpora that have it. The acl corpus has no subtopics."""
    values = [score[measure] for score in scores if score[measure] is not None]
    return float(sum(values) / len(values))


def table_row(name: str, scores: list[dict[str, Any]]) -> str:
    cells = [
        f"{score['precision']:.3f}" + (f" ({score['subtopics']:.3f})" if score["subtopics"] else "")
        for score in scores
    ]
    mean = f"{mean_of('precision', scores):.3f} ({mean_of('subtopics', scores):.3f})"
    return f"| {' | '.join([name, *cells, mean])} |"
