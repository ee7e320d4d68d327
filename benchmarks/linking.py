"""Linking and indexing the congress corpus, beside spaCy's PhraseMatcher and bm25s.

python -m benchmarks.linking
"""

from typing import Any

import bm25s
import spacy
import Stemmer
from spacy.matcher import PhraseMatcher

from benchmarks.common import side_by_side
from benchmarks.crowds_data import read_posts, workbench, write_segments
from recruit.index import Index
from recruit.linking import Linker

LINKED_POSTS = 100_000


def index_with_bm25s(texts: list[str]) -> bm25s.BM25:
    retriever = bm25s.BM25()
    tokens = bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"), show_progress=False)
    retriever.index(tokens, show_progress=False)
    return retriever


def compare_linking(texts: list[str], linker: Linker) -> dict[str, float]:
    nlp: Any = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    aliases = {alias for concept in linker.graphs[0] for alias in concept.aliases}
    matcher.add("concept", list(nlp.tokenizer.pipe(aliases)))
    return side_by_side(
        {
            # A new linker has no words cached from the round before.
            "Muster": lambda: Linker("en", linker.graphs).link(texts),
            "PhraseMatcher": lambda: list(map(matcher, nlp.tokenizer.pipe(texts))),
        },
        rounds=2,
    )


def report(work: str, seconds: dict[str, float]) -> None:
    (ours, our_time), (peer, peer_time) = seconds.items()
    print(
        f"{work}: {ours} {our_time:.3g} s, {peer} {peer_time:.3g} s, {peer_time / our_time:.1f} times faster"
    )


def main() -> None:
    posts = read_posts("congress")
    texts = [post.text for post in posts]
    with workbench() as (scratch, linker):
        report(f"Linking {LINKED_POSTS:,} posts", compare_linking(texts[:LINKED_POSTS], linker))
        contenders = {
            "Muster": lambda: write_segments(scratch, posts, Linker("en", linker.graphs)),
            "bm25s": lambda: index_with_bm25s(texts),
        }
        report(f"Linking and indexing {len(posts):,} posts", side_by_side(contenders, rounds=2))

        cut = len(posts) * 100 // 101
        built = write_segments(scratch, posts[:cut], linker)
        contenders = {
            "adding": lambda: Index(built + write_segments(scratch, posts[cut:], linker), linker),
            "building afresh": lambda: Index(write_segments(scratch, posts, linker), linker),
        }
        report("1% more posts", side_by_side(contenders, rounds=2))


if __name__ == "__main__":
    main()
