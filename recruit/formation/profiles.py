"""What one person posts about."""

from collections import defaultdict
from typing import TypedDict

import numpy as np

from recruit.formation.query import Meaning, read_query
from recruit.formation.scope import Options, Scope
from recruit.formation.scoring import PostScores
from recruit.formation.wise import constants
from recruit.formation.wise.feedback import Feedback
from recruit.formation.wise.forms import with_own_senses
from recruit.formation.wise.senses import senses_of, supported_sense
from recruit.formation.wise.subtopics import subtopic_key
from recruit.index import Index

Totals = defaultdict[tuple[str, str, str], float]


class Interest(TypedDict):
    key: str
    name: str
    gloss: str
    weight: float


class Profile(TypedDict):
    concepts: list[Interest]
    types: list[Interest]


def profile(index: Index, person_id: int, limit: int = 20) -> Profile:
    """Return a person's most telling phrases as written, and the types of those whose sense is clear."""
    posts = index.posts_by(index.people([person_id]))
    owners, keys_used = index.contents(posts)
    keys, uses = np.unique(keys_used, return_counts=True)
    frequencies = index.frequencies(keys)
    # How much more the person uses the phrase than the pool does, and nothing for a phrase used once in all.
    scores = uses * np.log1p(uses / max(len(posts), 1) * index.post_count / frequencies) * (frequencies > 1)
    best = np.argsort(-scores, kind="stable")[: min(limit, np.count_nonzero(scores))]

    concepts: Totals = defaultdict(float)
    types: Totals = defaultdict(float)
    for key, text, score in zip(
        keys[best].tolist(), index.spell(keys[best]), scores[best].tolist(), strict=True
    ):
        if meaning := _sense_used(index, text, key, posts[owners[keys_used == key]]):
            graph, concept, _ = meaning
            concepts[meaning.key, text, graph.glosses.text(concept)] += score
            for kind in (*graph.broader.row(concept), *graph.related.row(concept)):
                types[graph.keys.text(kind), graph.names.text(kind), graph.glosses.text(kind)] += score
        else:
            concepts[subtopic_key([key]), text, ""] += score
    return {"concepts": _strongest(concepts, limit), "types": _strongest(types, limit)}


def _sense_used(index: Index, text: str, key: int, posts: np.ndarray) -> Meaning | None:
    """Return the sense that these posts support, by the same rule as for a topic."""
    if not index.linker.knows(np.array([key], np.uint64))[0]:
        return None
    phrase = next((each for each in read_query(Scope(index, Options()), text) if each.key == key), None)
    if phrase is None:
        return None
    sample = PostScores(posts, np.ones(len(posts)))
    feedback = Feedback(index, sample.where(sample.best_first(index)[: constants.FEEDBACK_SIZE]))
    sense = supported_sense(
        senses_of(index, phrase, with_own_senses(index.linker, phrase, strict=True).meanings), feedback
    )
    return sense.meaning if sense else None


def _strongest(totals: Totals, limit: int) -> list[Interest]:
    total = sum(totals.values())
    ranked = sorted(totals.items(), key=lambda item: (-item[1], item[0]))[:limit]
    return [
        {"key": key, "name": name, "gloss": gloss, "weight": round(score / total, 4)}
        for (key, name, gloss), score in ranked
    ]
