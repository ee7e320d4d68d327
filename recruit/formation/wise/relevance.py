"""The model of a topic: one relevance for every post, from words, the graphs and meaning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recruit.arrays import Array
from recruit.formation.results import Expansion, Phrase
from recruit.formation.scope import Scope
from recruit.formation.scoring import PostScores
from recruit.formation.wise import constants, guards, senses
from recruit.formation.wise.feedback import Feedback, varied_posts, without_copies
from recruit.formation.wise.scorers import (
    DiscriminantScorer,
    MeaningScorer,
    Scorer,
    Term,
    WeightedSum,
    WordScorer,
    closeness,
    direction_of,
    postings_budget,
)
from recruit.formation.wise.topic import Topic


class Reading(NamedTuple):
    """How a topic was read, for the requester."""

    phrases: list[Phrase]
    expansions: list[Expansion]
    to_mark: dict[int, str]
    lacks_sense: bool  # The posts do not support a sense that the requester chose.


class Relevance:
    """A scorer on whose scale the topic's best posts have 1. Making one fits it to the pool, in three steps.

    1. The topic's own words and meaning find the feedback posts.
    2. The graphs add the terms that those posts confirm, and the feedback posts are found again.
    3. Those add their own terms and meaning (Rocchio, 1971).
    """

    def __init__(self, scope: Scope, topic: Topic) -> None:
        for phrase in topic.phrases:
            scope = senses.in_chosen_sense(scope, phrase)
        self.scope, self.topic, self._index = scope, topic, scope.index
        self._words, self._graph = WordScorer(scope, topic.terms), WordScorer(scope, [])
        feedback = self._find_feedback()

        self._phrases, graph_terms = senses.expand(scope, topic, feedback)
        if graph_terms:
            self._graph = WordScorer(scope, graph_terms)
            feedback = self._find_feedback()

        self._lacks_sense = any(
            senses.lacks_chosen_sense(scope.index, each, feedback) for each in topic.phrases
        )
        self._centroid = feedback.centroid
        self._feedback_terms = WordScorer(scope, self._terms_from(feedback))
        direct, related = self._direct(), topic.related_weight
        by_words = _mix([(direct, 1 - related), (self._feedback_terms, related)], feedback)
        meaning = self._meaning(topic.vector, feedback.centroid)
        self._scorer = _mix([(by_words, 1 - related), (meaning, related)], feedback) if meaning else by_words

        self._best_share = float(self._share(feedback.posts).max(initial=0)) or 1.0
        # How much of the topic a post has if its relevance is 1. This puts all topics on one scale.
        self.top_score = self._best_share * feedback.top_score(direct) / topic.full_score
        if meaning and not self.top_score:
            self.top_score = feedback.top_score(meaning)

    def candidates(self, count: int, people: Array | None = None) -> Array:
        return self._scorer.candidates(count, people)

    def scores(self, posts: Array) -> Array:
        return self._scorer.scores(posts)

    def completeness(self, posts: Array) -> Array:
        """Return 1 for the posts that have as much of a short topic as the best do, and less for others."""
        relative: Array = np.minimum(self._share(posts) / self._best_share, 1)
        return relative

    def names_topic(self, posts: Array) -> Array:
        """Return a mask of the posts that have every word of a short topic, or any word of a list."""
        covered = self._words.covered(posts)
        named: Array = (
            covered == np.bitwise_or.reduce(self.topic.phrase_covers) if self.topic.needs_all else covered > 0
        )
        return named

    def has_more_than(self, count: int) -> bool:
        """Whether asking for more candidates than this would bring any."""
        scorers = self._words, self._graph, self._feedback_terms
        return any(len(scorer.matches.posts) > count for scorer in scorers)

    def reading(self) -> Reading:
        """The topic's own phrases are marked first, and then the added ones, the most telling first."""
        own, from_graph = ({term.key for term in scorer.terms} for scorer in (self._words, self._graph))
        if self.topic.example_score is not None:
            own = set()  # The requester typed none of these phrases, and may remove any.
        terms = {
            term.key: term for term in [*self._feedback_terms.terms, *self._graph.terms, *self._words.terms]
        }
        cosines = closeness(self._index, [term.text for term in terms.values()], self._centroid)
        weights = {
            key: terms[key].weight * max(cosine, constants.FLOOR)
            for key, cosine in zip(terms, cosines.tolist(), strict=True)
        }
        ranked = sorted(terms, key=lambda key: (key not in own, -weights[key]))
        added = ranked[len(own) :]
        expansions: list[Expansion] = [
            {
                "phrase": terms[key].text,
                "weight": round(weights[key] / weights[added[0]], 4),
                "origin": "graph" if key in from_graph else "pool",
            }
            for key in added
        ]
        telling = [key for key in added if weights[key] >= constants.FLOOR * weights[added[0]]]
        to_mark = {key: terms[key].text for key in [*ranked[: len(own)], *telling]}
        return Reading(self._phrases, expansions, to_mark, self._lacks_sense)

    def _direct(self) -> Scorer:
        return WeightedSum([(self._words, 1), (self._graph, 1)])

    def _meaning(self, *vectors: Array | None) -> Scorer | None:
        index = self._index
        directions = [direction_of(index, vector) for vector in vectors if vector is not None]
        if not directions:
            return None
        direction = np.sum(directions, axis=0)
        if index.linker.encoder:
            return DiscriminantScorer(self.scope, direction)
        words_fail = len(self._words.matches.posts) < constants.FEEDBACK_AUTHORS
        searches = words_fail and index.post_count <= postings_budget()
        return MeaningScorer(self.scope, direction, searches=searches)

    def _share(self, posts: Array) -> Array:
        """Return the share of the topic's idf that each post has, in those words or the graphs' terms."""
        if not self.topic.needs_all:
            return np.ones(len(posts))
        share = self.topic.share_of(self._words.covered(posts) | self._graph.covered(posts))
        # A post with none of the words may still be on the topic: the fewer they are, the likelier.
        smoothed: Array = share + (1 - share) / len(self.topic.word_weights)
        return smoothed

    def _find_feedback(self) -> Feedback:
        index, related = self._index, self.topic.related_weight
        size = constants.FEEDBACK_SIZE
        parts = [(self._direct(), 1 - related)]
        if meaning := self._meaning(self.topic.vector):
            parts.append((meaning, related))
        depth = constants.CANDIDATES // 2
        while True:
            posts = WeightedSum(parts).candidates(depth)
            factors = guards.prose(index, posts) * self._share(posts) ** constants.STEEPNESS
            factors *= self.scope.marks(posts) + 1
            scores = [(weight, scorer.scores(posts) * factors) for scorer, weight in parts]
            total = sum(weight * each / (np.sort(each)[-size:].sum() or 1) for weight, each in scores)
            best = without_copies(index, varied_posts(index, PostScores(posts, np.square(total))), size)
            # A flood from many accounts can fill the candidates with copies of one text.
            if len(best.posts) == size or len(posts) < depth:
                return Feedback(index, best)
            depth *= 8

    def _terms_from(self, feedback: Feedback) -> list[Term]:
        """The topic's own words may be among them, but only in the forms that it means."""
        suffixes = {term.key: term.suffixes for term in self.topic.terms}
        terms = feedback.terms(constants.FEEDBACK_AUTHORS, self.scope.removed_keys)
        return [term._replace(suffixes=suffixes.get(term.key, term.suffixes)) for term in terms]


class LiteralRelevance(Relevance):
    """Relevance by the topic's own words alone, for when topics are too many to fit each to the pool."""

    def __init__(self, scope: Scope, topic: Topic) -> None:
        self.scope, self.topic, self._index = scope, topic, scope.index
        self._words = WordScorer(scope, topic.terms)
        self._graph = self._feedback_terms = WordScorer(scope, [])
        self._phrases, self._centroid, self._lacks_sense = [], None, False
        best = self._words.candidates(constants.FEEDBACK_SIZE)
        top_score = float(self._words.scores(best).mean()) if len(best) else 1.0
        self._scorer = WeightedSum([(self._words, 1 / top_score)])
        self._best_share = float(self._share(best).max(initial=0)) or 1.0
        self.top_score = top_score / topic.full_score


def _mix(parts: Sequence[tuple[Scorer, float]], feedback: Feedback) -> Scorer:
    """Return the weighted mean of the scorers, each scaled so that the feedback posts have 1."""
    top_scores = [feedback.top_score(scorer) for scorer, _ in parts]
    scaled = [(scorer, weight, top) for (scorer, weight), top in zip(parts, top_scores, strict=True) if top]
    if not scaled:
        return parts[0][0]
    total = sum(weight for _, weight, _ in scaled)
    return WeightedSum([(scorer, weight / total / top) for scorer, weight, top in scaled])
