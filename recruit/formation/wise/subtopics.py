"""A topic's subtopics: clusters of its best posts, each named by the phrases that set it apart."""

import re
from collections.abc import Sequence

import numpy as np

from recruit.arrays import Array, distinct
from recruit.embedding import quantise
from recruit.embedding.static import DIMENSIONS
from recruit.formation.explain import PHRASES_SHOWN, Label
from recruit.formation.scoring import PostScores
from recruit.formation.wise import constants
from recruit.formation.wise.evidence import Evidence, find_evidence
from recruit.formation.wise.feedback import Feedback, varied_posts
from recruit.formation.wise.relevance import Relevance
from recruit.formation.wise.scorers import closeness, resemble
from recruit.formation.wise.topic import Topic
from recruit.index import Index
from recruit.linking import Linker
from recruit.linking.nouns import is_noun_phrase


class Subtopics:
    """`labels` names them. Posts of a cluster that has no name get the number after the last."""

    def __init__(self, relevance: Relevance, evidence: Evidence) -> None:
        self._index = index = relevance.scope.index
        posts = varied_posts(index, PostScores(evidence.posts, evidence.worth)).posts
        posts = posts[: 2 * constants.FEEDBACK_SIZE]
        vectors = _vectors(index, posts)
        clusters = _cluster(vectors)
        centroids = np.array([vectors[clusters == cluster].mean(axis=0) for cluster in distinct(clusters)])
        sample = Feedback(index, PostScores(posts, np.ones(len(posts))))
        labels = _labels(relevance.topic, sample, clusters, centroids) if len(posts) else []
        self.labels = [label for label in labels if label]
        self._numbers = np.array([self.labels.index(each) if each else len(self.labels) for each in labels])
        self._centroids = np.rint(centroids).astype(np.float32)

    def assign(self, evidence: Evidence) -> Evidence:
        """Put each post under the subtopic with the nearest centroid."""
        if not self.labels:
            return evidence
        products = _vectors(self._index, evidence.posts) @ self._centroids.T
        nearest = (2 * products - np.square(self._centroids).sum(axis=1)).argmax(axis=1)
        return evidence._replace(subtopics=self._numbers.take(nearest))


def without_dropped(relevance: Relevance) -> Relevance:
    """Fit the topic again without the posts that have a dropped subtopic's phrases or resemble those."""
    scope = relevance.scope
    keys = [int(key, 16) for key in re.findall(r"\b[0-9a-f]{16}\b", " ".join(scope.options.dropped))]
    if not keys:
        return relevance
    with_phrases = distinct(scope.postings(np.array(keys, np.uint64)).posts)
    posts = find_evidence(relevance, constants.CANDIDATES, None).posts
    alike = posts[resemble(scope, posts, scope.index.are_among(posts, with_phrases))]
    return Relevance(scope.without(np.append(with_phrases, alike)), relevance.topic)


def subtopic_key(phrase_keys: Sequence[int]) -> str:
    """A subtopic's key lists its phrases, so it means the same however the clusters fall next time."""
    return "phrase:" + "-".join(f"{key:016x}" for key in phrase_keys)


def _vectors(index: Index, posts: Array) -> Array:
    """Return the posts' vectors. In a pool that has none, their phrases' idf is hashed into one."""
    if index.has_vectors:
        return index.take("vectors", posts).astype(np.float32)
    rows, keys = index.contents(posts)
    phrases, which = np.unique(keys, return_inverse=True)
    signed_idf = index.idf(index.frequencies(phrases)) * np.where(phrases >> 63, 1, -1)
    cells = rows * DIMENSIONS + (keys % DIMENSIONS).astype(np.int64)
    sums = np.bincount(cells, signed_idf.take(which), len(posts) * DIMENSIONS)
    return quantise(sums.reshape(-1, DIMENSIONS).astype(float)).astype(np.float32)


def _cluster(vectors: Array) -> Array:
    """Return each vector's cluster by Ward's method, with one more cluster each time the posts double."""
    count = int(np.log2(max(len(vectors) / constants.FEEDBACK_AUTHORS, 1)))
    if count < 2:
        return np.zeros(len(vectors), np.int64)
    from sklearn.cluster import AgglomerativeClustering

    clusters: Array = AgglomerativeClustering(count).fit_predict(vectors)
    return clusters


def _labels(topic: Topic, sample: Feedback, clusters: Array, centroids: Array) -> list[Label | None]:
    """Rank each cluster's phrases by salience and meaning, without those that only repeat the topic."""
    index = sample.index
    keys, owners, salience = sample.contrast(clusters)
    texts = index.spell(keys)
    salience *= closeness(index, texts, centroids[owners])
    own_words = {key for phrase in topic.phrases for key in (phrase.tag, *phrase.words)}
    words = list({word for text in texts for word in text.split()})
    new_words = {
        word
        for word, key in zip(words, index.linker.language.keys(words).tolist(), strict=True)
        if key not in own_words
    }
    ranked: list[dict[int, str]] = [{} for _ in centroids]
    for at in np.argsort(-salience, kind="stable").tolist():
        if salience[at] > 0 and new_words.intersection(texts[at].split()):
            ranked[owners[at]][int(keys[at])] = texts[at]
    return [_label(index.linker, phrases) for phrases in ranked]


def _label(linker: Linker, phrases: dict[int, str]) -> Label | None:
    """Name a cluster by its first noun phrase."""
    name = next((key for key, text in phrases.items() if is_noun_phrase(linker, text)), None)
    if name is None:
        return None
    shown = list(dict.fromkeys([name, *phrases]))[:PHRASES_SHOWN]
    return Label(subtopic_key(shown), phrases[name], [phrases[key] for key in shown])
