"""A method's choice of people, turned into a crowd with its reasons."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array, locate
from recruit.formation.query import is_paragraph
from recruit.formation.results import Expansion, FormedCrowd, Member, Phrase, Subtopic
from recruit.formation.scope import Scope
from recruit.formation.scoring import PostScores
from recruit.language.words import Kind

POSTS_SHOWN = 3
POSTS_READ = 20
CONCEPTS_SHOWN = 8
PHRASES_SHOWN = 6
NEARLY_AS_GOOD = 0.9


class Label(NamedTuple):
    key: str
    name: str
    phrases: list[str]


@dataclass(frozen=True)
class Choice:
    """What a method decided. Rows of `scores` and `strengths` go with `people`."""

    people: Array
    scores: Array
    phrases: list[Phrase]
    expansions: list[Expansion]
    terms: dict[int, str]  # The phrases that were looked for, by key, with those most worth marking first.
    posts: PostScores  # The matching posts of these people, at least.
    subtopics: list[Label]
    weights: Array
    strengths: Array  # From 0 to 1, with a column per subtopic.
    weak: bool = False


def explain(scope: Scope, query: str, searched: str, method: str, k: int, choice: Choice) -> FormedCrowd:
    """`searched` is the query without its operators."""
    coverage = choice.strengths.max(axis=0, initial=0)
    shortfall = scope.shortfall(len(choice.people), k)
    paragraph = is_paragraph(scope.index.linker, searched)
    if shortfall and searched and not paragraph and not choice.phrases:
        shortfall = "The topic has only words that are too common to search for, short numbers or signs."
    subtopics: list[Subtopic] = [
        {
            "key": key,
            "name": name,
            "phrases": phrases[:PHRASES_SHOWN],
            "weight": _short(weight),
            "coverage": _short(covered),
        }
        for (key, name, phrases), weight, covered in zip(
            choice.subtopics, choice.weights, coverage, strict=True
        )
    ]
    return {
        "query": query,
        "method": method,
        "phrases": choice.phrases,
        "ignored": [] if paragraph else _ignored(scope, searched, choice.phrases),
        "expansions": choice.expansions,
        "subtopics": subtopics,
        "members": _members(scope, choice),
        "shortfall": shortfall,
        "weak": choice.weak,
    }


def _ignored(scope: Scope, query: str, phrases: list[Phrase]) -> list[str]:
    language = scope.index.linker.language
    used = {word.lower() for phrase in phrases for word in phrase["text"].split()}
    words = (word for word in language.words(query) if language.kind(word) in (Kind.STOP, Kind.NUMBER))
    return list(dict.fromkeys(word for word in words if word.lower() not in used))


def _members(scope: Scope, choice: Choice) -> list[Member]:
    index = scope.index
    theirs = choice.posts.where(index.are_by(choice.posts.posts, choice.people))
    theirs = theirs.where(theirs.best_first(index))
    authors = index.authors[theirs.posts]
    rows = [np.flatnonzero(authors == person) for person in choice.people]
    _lead_with_new_posts(rows, theirs.scores, index.take("fingerprints", theirs.posts))
    read = np.concatenate([np.empty(0, np.int64), *(row[:POSTS_READ] for row in rows)])
    ids = index.take("post_ids", theirs.posts)

    owners, keys = index.contents(theirs.posts[read])
    hits, _ = locate(np.sort(np.fromiter(choice.terms, np.uint64)), keys)
    matched: dict[int, list[int]] = {place: [] for place in read.tolist()}
    for place, key in zip(read[owners[hits]].tolist(), keys[hits].tolist(), strict=True):
        matched[place].append(key)
    ranks = {key: rank for rank, key in enumerate(choice.terms)}
    marked = {
        place: sorted({choice.terms[key] for key in sorted(keys, key=ranks.__getitem__)[:PHRASES_SHOWN]})
        for place, keys in matched.items()
    }

    members: list[Member] = []
    for seat, (source, author) in enumerate(index.names(choice.people)):
        best = rows[seat][:POSTS_READ].tolist()
        concepts = Counter(phrase for place in best for phrase in marked[place])
        strengths = sorted(zip(choice.strengths[seat], choice.subtopics, strict=True), reverse=True)
        members.append(
            {
                "person_id": int(index.person_ids[choice.people[seat]]),
                "source": source,
                "author": author,
                "score": _short(choice.scores[seat]),
                "pinned": seat < len(scope.pinned),
                "matching_posts": len(rows[seat]),
                "subtopics": [
                    {"key": label.key, "name": label.name, "strength": _short(strength)}
                    for strength, label in strengths
                    if strength > 0
                ],
                "concepts": [{"name": name, "posts": n} for name, n in concepts.most_common(CONCEPTS_SHOWN)],
                "posts": [
                    {"id": int(ids[at]), "score": _short(theirs.scores[at]), "phrases": marked[at]}
                    for at in best[:POSTS_SHOWN]
                ],
            }
        )
    return members


def _lead_with_new_posts(rows: list[Array], scores: Array, texts: Array) -> None:
    """Put first each member's best post that introduces nobody yet, if it is nearly as good as their best.

    Otherwise co-authors would all be introduced by the same paper.
    """
    leads: set[int] = set()
    for row in filter(len, rows):
        good = row[scores[row] >= NEARLY_AS_GOOD * scores[row[0]]]
        if first := next((at for at, post in enumerate(good) if texts[post] not in leads), 0):
            row[: first + 1] = np.roll(row[: first + 1], 1)
        leads.add(texts[row[0]])


def _short(value: float) -> float:
    return float(f"{value:.4g}")
