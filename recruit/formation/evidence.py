"""From scored posts to the people with the most evidence."""

from typing import NamedTuple

import numpy as np

from recruit.arrays import Array
from recruit.formation.scope import Scope
from recruit.formation.scoring import PostScores, count_by, exact, places_in_groups
from recruit.formation.tuning import Tuning
from recruit.index.originality import grammar, joint_variety, novelty

SHORTLIST = 100
# A person's best posts are compared with each other. The rest count with diminishing returns.
POSTS_COMPARED = 32
LARGEST_DIRECT = 1.5
LEADERS = 20
# Of the leaders' direct evidence, this part is granted to all, so that related posts alone can earn a seat.
GRANT = 0.2
YEAR = 365.25 * 86400


class Evidence(NamedTuple):
    """A shortlist, with the pinned people: strongest first, and ties in order of source and author id."""

    people: Array
    strengths: Array
    posts: PostScores  # Their best posts, with what each counts for.
    rows: Array  # The place among `people` of each post's author.
    matching: PostScores  # All their qualifying posts.


def recency(scope: Scope, posts: Array, tuning: Tuning) -> Array:
    """Ages run from the pool's latest posts, so a crowd does not change as the pool sits on a shelf."""
    until = scope.options.until
    now = min(scope.index.latest, until.timestamp()) if until else scope.index.latest
    half_lives = np.maximum(now - scope.index.times.take(posts), 0) / (YEAR * tuning.half_life_years)
    weights: Array = tuning.oldest_weight + (1 - tuning.oldest_weight) * np.exp2(
        -np.nan_to_num(half_lives, nan=1)
    )
    return weights


def gather_evidence(
    scope: Scope, posts: PostScores, direct: PostScores, qualifying: Array, k: int, tuning: Tuning
) -> Evidence:
    """Shortlist people for a crowd of k. Scores are on a scale where the topic's best posts have about 1.

    A person's strength blends two sums: over `posts`, and over `direct`, the scores by the query's own
    words. The more often the pool's leaders use those words, the more the second counts. Every post adds
    to the sums, but only `qualifying` ones make their author a candidate.
    """
    index = scope.index
    posts = posts.where(index.are_by(posts.posts, np.append(index.authors.take(qualifying), scope.pinned)))
    authors = index.authors.take(posts.posts)
    closeness = np.minimum(direct.along(index, posts.posts), LARGEST_DIRECT)
    squares = posts.scores**2
    worth = exact(
        np.stack([squares / (squares + tuning.halfway**2), closeness**2])
        * recency(scope, posts.posts, tuning)
    )
    qualifies = index.are_among(posts.posts, qualifying)

    people, counts = count_by(authors.compress(qualifies))
    sums = np.stack([np.bincount(authors, row, len(index.person_ids))[people] for row in worth])
    leaders = min(LEADERS, len(people))
    usual = float(np.median(np.partition(sums[1], -leaders)[-leaders:])) if leaders else 0.0
    trust = usual / (usual + tuning.enough_direct)

    def strength(sums: Array) -> Array:
        blend: Array = sums[0] ** (1 - trust) * (sums[1] + GRANT * usual) ** trust
        return blend

    eligible = scope.eligible(people, counts)
    people, bounds = people[eligible], strength(sums[:, eligible])
    size = SHORTLIST + 2 * k
    while True:
        # Discounting repeats only lowers a sum, so nobody outside the shortlist can pass the floor.
        floor = np.partition(bounds, -size)[-size] if size < len(bounds) else 0
        shortlist = np.union1d(people[bounds >= floor], scope.pinned)
        places = np.flatnonzero(index.are_by(posts.posts, shortlist))
        places = places[posts.where(places).best_first(index)]
        rows = shortlist.searchsorted(authors[places])
        weights, totals = _discount_repeats(
            scope, posts.posts[places], rows, worth[:, places], len(shortlist)
        )
        original = np.bincount(rows, qualifies[places] & (weights > 0), len(shortlist))
        pinned = np.isin(shortlist, scope.pinned)
        kept = np.flatnonzero(scope.eligible(shortlist, original) | pinned)
        strengths = strength(totals)
        if floor == 0 or np.count_nonzero(strengths[kept] >= floor) >= k:
            break
        size *= 4

    ranked = sorted(zip(-strengths[kept], index.names(shortlist[kept]), kept, strict=True))
    order = np.array([row for *_, row in ranked], np.int64)
    place_of = np.full(len(shortlist), -1)
    place_of[order] = np.arange(len(order))
    counted = (weights > 0) & (place_of[rows] >= 0)
    best = PostScores(posts.posts[places], weights * worth[0, places]).where(counted)
    matching = posts.where(places[qualifies[places] & (weights > 0)])
    return Evidence(shortlist[order], strengths[order], best, place_of[rows[counted]], matching)


def _discount_repeats(
    scope: Scope, posts: Array, rows: Array, worth: Array, people: int
) -> tuple[Array, Array]:
    """How far each post counts, given best first, and each person's sums of `worth` after that."""
    index = scope.index
    weights = np.zeros(len(posts))
    # Exact copies go first, so that they do not crowd a person's other posts out of the comparison.
    identities = index.take("fingerprints", posts) + rows.astype(np.uint64)
    distinct = np.sort(np.unique(identities, return_index=True)[1])
    ranks = places_in_groups(rows[distinct])
    head, tail = distinct[ranks < POSTS_COMPARED], distinct[ranks >= POSTS_COMPARED]
    cells = (rows[head], ranks[ranks < POSTS_COMPARED])
    sketches = index.take("sketches", posts[head])
    table = np.zeros((people, int(cells[1].max(initial=0)) + 1, sketches.shape[1]), sketches.dtype)
    table[cells] = sketches
    weights[head] = novelty(table)[cells]

    def sums(places: Array, values: Array) -> Array:
        return np.bincount(rows[places], values, people)

    originality = sums(head, weights[head]) / np.maximum(np.bincount(rows[head], minlength=people), 1)
    weights[tail] = originality[rows[tail]] > 0.5
    # A short list of keywords passes for a headline, but a whole set of them does not.
    words = (sums(head, index.take(name, posts[head])) for name in ("lengths", "stop_words"))
    prose = grammar(next(words), next(words), index.stop_ratio) * joint_variety(table)
    totals = []
    for row in worth:
        first, rest = sums(head, weights[head] * row[head]), sums(tail, row[tail])
        totals.append(prose * first * (1 + originality * np.log1p(rest / np.where(first > 0, first, np.inf))))
    return weights, np.stack(totals)
