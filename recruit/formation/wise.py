"""The default method: understand the topic, gather evidence, and cover its subtopics."""

from dataclasses import replace

import numpy as np

from recruit.arrays import Array, distinct
from recruit.formation.evidence import Evidence, gather_evidence
from recruit.formation.explain import TINY, Choice
from recruit.formation.greedy import lazy_greedy
from recruit.formation.objectives import ConcaveCoverage
from recruit.formation.query import QueryPhrase
from recruit.formation.scope import Scope
from recruit.formation.scoring import places_in_groups
from recruit.formation.similarity import with_similarity
from recruit.formation.subtopics import Subtopics, list_subtopics
from recruit.formation.topic import Topic, understand
from recruit.formation.tuning import Tuning

DEFAULTS = Tuning()
# Similarity gives half of all posts a score, so weak ones must count for less. It also finds much of what
# the expansions would, so the scores without them are trusted sooner.
EMBEDDED_DEFAULTS = Tuning(halfway=1.0, enough_direct=0.3)
# A person's subtopics are read from this many of their best posts.
POSTS_READ = 12
# A smaller part of a person's evidence is not worth reporting as one of their subtopics.
LEAST_SHARE = 0.01


def wise(scope: Scope, phrases: list[QueryPhrase], k: int, tuning: Tuning | None = None) -> Choice:
    tuning = tuning or (EMBEDDED_DEFAULTS if scope.index.linker.encoder else DEFAULTS)
    topic = with_similarity(scope, phrases, understand(scope, phrases, tuning), tuning)
    return choose(scope, topic, k, tuning)


def choose(scope: Scope, topic: Topic, k: int, tuning: Tuning = DEFAULTS) -> Choice:
    subtopics = list_subtopics(scope.index, topic)
    wanted = np.array([label.key not in scope.options.dropped for label in subtopics.labels], bool)
    if not wanted.all():
        topic = _without(scope, topic, subtopics, ~wanted)
    evidence = gather_evidence(scope, topic.posts, topic.direct, topic.qualifying, k, tuning)
    merit = evidence.strengths / (evidence.strengths.max(initial=0) or 1)
    shares = _shares(scope, evidence, subtopics)
    wanted &= shares.any(axis=0)
    # Squaring undoes the objective's root, so on a fresh subtopic twice the strength gains twice as much.
    table = shares[:, wanted] * merit[:, None] ** 2
    # The root favours small subtopics over their share of the pool, or the largest would take every seat.
    weights = table.sum(axis=0) ** 0.25
    weights /= weights.sum() or 1
    objective = ConcaveCoverage(
        table, tuning.diversity * weights, (1 - tuning.diversity) * merit / np.sqrt(k)
    )
    picks = lazy_greedy(objective, k, [evidence.people.tolist().index(person) for person in scope.pinned])

    strengths = np.where(shares >= LEAST_SHARE, shares, 0)[:, wanted] * merit[:, None]
    labels = [label for label, kept in zip(subtopics.labels, wanted, strict=True) if kept]
    order = np.argsort(-weights, kind="stable")
    return Choice(
        people=evidence.people[picks],
        scores=evidence.strengths[picks],
        phrases=topic.phrases,
        expansions=topic.expansions,
        terms=topic.terms,
        posts=evidence.matching,
        subtopics=[labels[column] for column in order],
        weights=weights[order],
        strengths=strengths[picks][:, order],
        strongest=strengths.max(axis=0, initial=0)[order],
    )


def _shares(scope: Scope, evidence: Evidence, subtopics: Subtopics) -> Array:
    """How each person's evidence divides among the subtopics, with their main ones made to stand out."""
    read = places_in_groups(evidence.rows) < POSTS_READ
    posts = evidence.posts.where(read)
    sums = np.zeros((len(evidence.people), len(subtopics.labels)))
    np.add.at(sums, evidence.rows[read], subtopics.shares(scope.index, posts.posts) * posts.scores[:, None])
    sums **= 2
    shares: Array = sums / np.maximum(sums.sum(axis=1, keepdims=True), TINY)
    return shares


def _without(scope: Scope, topic: Topic, subtopics: Subtopics, dropped: Array) -> Topic:
    """The topic without the posts that are mainly about the dropped subtopics."""
    suspects = distinct(scope.postings(subtopics.keys[dropped[subtopics.columns]]).posts)
    suspects = suspects[topic.posts.at(suspects) > 0]
    unwanted = suspects[dropped[subtopics.shares(scope.index, suspects).argmax(axis=1)]]
    return replace(topic, posts=topic.posts.where(~np.isin(topic.posts.posts, unwanted)))
