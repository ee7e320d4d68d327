"""A made-up community of any size, recombined from the public corpora.

Each person writes like one real author: a post joins two random excerpts of that author's posts. Activity
has a Pareto tail, and made-up hashtags keep the vocabulary growing. People's posts are spread over the whole
file, as in a feed, which is the harder order to import.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import orjson

from benchmarks.crowds_data import CORPORA, read_posts
from benchmarks.names import SYLLABLES

POSTS_EACH = 3
EXCERPT_CHARACTERS = 60, 140
HASHTAG_SHARE = 0.3
START, SPAN = datetime(2020, 1, 1, tzinfo=UTC), timedelta(days=1500)


@cache
def real_authors() -> list[list[str]]:
    """Return each real author's posts, repeated once per post so that prolific authors are picked more."""
    by_author = defaultdict(list)
    for corpus in CORPORA:
        for post in read_posts(corpus):
            by_author[corpus, post.author].append(f" {post.text} ")
    return [texts for texts in by_author.values() for _ in texts]


def write_community(path: Path, people: int) -> None:
    rng = np.random.default_rng(0)
    activity = np.minimum(rng.pareto(1.3, people), 5000)
    further = rng.choice(people, people * (POSTS_EACH - 1), p=activity / activity.sum())
    _write(path, rng.permutation(np.append(np.arange(people), further)).tolist(), first_id=0)


def write_more(path: Path, people: int) -> None:
    """Write 1% more posts, by the same people."""
    authors = np.random.default_rng(1).integers(people, size=people * POSTS_EACH // 100)
    _write(path, authors.tolist(), first_id=people * POSTS_EACH)


def _write(path: Path, authors: list[int], first_id: int) -> None:
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        file.writelines(_lines(authors, first_id))
    draft.rename(path)


def _lines(authors: list[int], first_id: int) -> Iterator[bytes]:
    rng, real = random.Random(first_id), real_authors()
    for place, author in enumerate(authors):
        # Multiplying by a prime scatters consecutive people over the real authors.
        texts = real[author * 1_000_003 % len(real)]
        parts = [_excerpt(rng.choice(texts), rng), _excerpt(rng.choice(texts), rng)]
        if rng.random() < HASHTAG_SHARE:
            parts.append(_hashtag(int(rng.paretovariate(0.15))))
        post = {
            "author": f"person{author}",
            "id": str(first_id + place),
            "text": " ".join(parts),
            "created_at": START + SPAN * (place / len(authors)),
        }
        yield orjson.dumps(post, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_OMIT_MICROSECONDS)


def _excerpt(text: str, rng: random.Random) -> str:
    """Return a random run of whole words."""
    length = rng.randint(*EXCERPT_CHARACTERS)
    start = rng.randrange(max(len(text) - length, 1))
    return text[start : start + length].partition(" ")[2].rpartition(" ")[0]


def _hashtag(rank: int) -> str:
    return "#" + "".join(SYLLABLES[rank // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(4))
