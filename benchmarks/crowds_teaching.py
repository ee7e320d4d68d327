"""Whole abstracts as topics, and what a simulated requester's marks add.

python -m benchmarks.crowds_teaching
"""

import json
import tempfile
from statistics import mean

from benchmarks.common import DATA, print_header, print_row, run_scorer
from benchmarks.crowds_data import CORPORA, build_index, folder_and_linker, read_posts
from recruit.formation import Member, Options, form_crowd
from recruit.index import Index

FIRST, STEP, LAST = 10, 5, 30


def abstracts_loss(index: Index) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        for abstract in (DATA / "reviewers" / "abstracts.txt").read_text().splitlines():
            print(json.dumps(form_crowd(index, abstract, len(index.person_ids))), file=file, flush=True)
        return float(run_scorer("score_reviewers.py", DATA / "reviewers" / "ratings.csv", file.name)["loss"])


def seen_with_marks(index: Index, query: str, relevant: set[str]) -> list[Member]:
    """The requester marks the first people by the judgements, and then a few more at a time."""
    seen = form_crowd(index, query, FIRST)["members"]
    for _ in range(FIRST, LAST, STEP):
        right = [member["person_id"] for member in seen if member["author"] in relevant]
        wrong = [member["person_id"] for member in seen if member["author"] not in relevant]
        crowd = form_crowd(index, query, len(right) + STEP, options=Options(right=right, wrong=wrong))
        seen += crowd["members"][len(right) :]
    return seen


def share_right(members: list[Member], relevant: set[str]) -> float:
    return sum(member["author"] in relevant for member in members[FIRST:]) / (LAST - FIRST)


def main() -> None:
    with folder_and_linker() as (scratch, linker):
        print(f"Loss on abstracts: {abstracts_loss(build_index(scratch, read_posts('reviewers'), linker))}\n")
        print_header("Right among the next twenty", "Without marks", "With marks")
        for corpus in CORPORA:
            index = build_index(scratch, read_posts(corpus), linker)
            lines = (DATA / "crowds" / corpus / "topics.jsonl").read_text().splitlines()
            topics = {row["query"]: set(row["relevant"]) for row in map(json.loads, lines)}.items()
            before = mean(
                share_right(form_crowd(index, query, LAST)["members"], who) for query, who in topics
            )
            after = mean(share_right(seen_with_marks(index, query, who), who) for query, who in topics)
            print_row(corpus, f"{before:.3f}", f"{after:.3f}")


if __name__ == "__main__":
    main()
