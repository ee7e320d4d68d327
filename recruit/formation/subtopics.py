"""A topic's subtopics: the query's own phrases, and its induced types."""

from dataclasses import dataclass

import numpy as np

from recruit.arrays import Array, locate
from recruit.formation.explain import Label
from recruit.formation.topic import Topic
from recruit.index import Index
from recruit.index.summaries import mined_key

PHRASES_SHOWN = 6
# A query phrase's subtopic takes the posts that have little from any narrower one.
OWN_WEIGHT = 2.0


@dataclass(frozen=True)
class Subtopics:
    labels: list[Label]
    keys: Array  # Sorted phrase keys.
    columns: Array  # The subtopic of each phrase.
    weights: Array  # How much each phrase says about it.
    general: int  # The subtopic of a post with none of the phrases.

    def shares(self, index: Index, posts: Array) -> Array:
        """How each post divides among the subtopics: a row per post, which adds up to 1."""
        rows, keys = index.contents(posts)
        hits, phrases = locate(self.keys, keys)
        cells = rows[hits] * len(self.labels) + self.columns[phrases]
        scores = np.bincount(cells, self.weights[phrases], len(posts) * len(self.labels))
        scores = scores.reshape(len(posts), len(self.labels)).astype(float) ** 2
        scores[~scores.any(axis=1), self.general : self.general + 1] = 1
        shares: Array = scores / scores.sum(axis=1, keepdims=True)
        return shares


def list_subtopics(index: Index, topic: Topic) -> Subtopics:
    labels: list[Label] = []
    phrases: dict[int, tuple[int, float]] = {}
    for phrase, own in zip(topic.phrases, topic.own_keys, strict=True):
        phrases |= dict.fromkeys(own, (len(labels), OWN_WEIGHT / len(own)))
        labels.append(Label(mined_key(own[0]), phrase["text"], [phrase["text"]]))

    keys, lifts, types = topic.associates.keys, topic.associates.lifts, topic.types
    shown = [members[:PHRASES_SHOWN] for members in types]
    names = iter(index.spell(keys[np.concatenate([np.empty(0, int), *shown])]))
    for members in types:
        texts = [next(names) for _ in members[:PHRASES_SHOWN]]
        phrases |= {int(keys[member]): (len(labels), float(lifts[member])) for member in members}
        labels.append(Label(mined_key(keys[members[0]]), _name(texts), texts))

    ordered = sorted(phrases)
    columns = np.array([phrases[key][0] for key in ordered], np.int64)
    weights = np.array([phrases[key][1] for key in ordered])
    # Not a word of the query that nobody uses, such as "knows" in "who knows about birds".
    general = next((column for column, phrase in enumerate(topic.phrases) if phrase["posts"]), 0)
    return Subtopics(labels, np.array(ordered, np.uint64), columns, weights, general)


def _name(texts: list[str]) -> str:
    """The first two phrases that share no word, where a phrase yields to a longer one that holds it."""
    words = [set(text.lower().split()) for text in texts]
    parts: dict[str, set[str]] = {}
    for own in words:
        fullest = next((at for at, other in enumerate(words) if other > own), words.index(own))
        if not any(words[fullest] & taken for taken in parts.values()):
            parts[texts[fullest]] = words[fullest]
    return ", ".join(list(parts)[:2])
