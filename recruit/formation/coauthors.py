"""People who share a text."""

from collections.abc import Collection

import numpy as np

from recruit.index import Index

# Many people write "Thank you!" without ever having met.
FEWEST_WORDS = 3


def coauthors(index: Index, ids: Collection[int]) -> list[int]:
    """Return the ids of the other people who have a post with the same phrases as one of these people's."""
    people = index.people(ids)
    posts = index.posts_by(people)
    texts = index.take("fingerprints", posts[index.take("distinct_words", posts) >= FEWEST_WORDS])
    holders = index.authors[np.isin(index.column("fingerprints"), texts)]
    found: list[int] = index.person_ids[np.setdiff1d(holders, people)].tolist()
    return found
