"""Linking and indexing the congress corpus, beside spaCy's PhraseMatcher and bm25s."""

from collections.abc import Iterator
from typing import Any

import bm25s
import spacy
import Stemmer
from spacy.matcher import PhraseMatcher

from benchmarks.common import Timing, best_times
from benchmarks.crowds_data import folder_and_linker, read_posts, write_segments
from benchmarks.fixtures import Fixtures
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
    return best_times(
        {
            # A new linker has no words cached from the round before.
            "Muster": lambda: Linker("en", linker.graphs).link(texts),
            "PhraseMatcher": lambda: list(map(matcher, nlp.tokenizer.pipe(texts))),
        },
        rounds=2,
    )


def timings(fixtures: Fixtures) -> Iterator[Timing]:
    posts = read_posts("congress")
    texts = [post.text for post in posts]
    with folder_and_linker() as (scratch, linker):
        ours, theirs = compare_linking(texts[:LINKED_POSTS], linker).values()
        size = f"{LINKED_POSTS:,} posts"
        yield Timing("Link posts", "library", size, ours, "spaCy's PhraseMatcher", theirs)
        contenders = {
            "Muster": lambda: write_segments(scratch, posts, Linker("en", linker.graphs)),
            "bm25s": lambda: index_with_bm25s(texts),
        }
        ours, theirs = best_times(contenders, rounds=2).values()
        yield Timing("Link and index", "library", "congress", ours, "bm25s", theirs)
