"""Crowds for a target: the values that a campaign wants are the subtopics to cover."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from textwrap import wrap

import numpy as np

from muster.errors import MusterError
from recruit.arrays import Array, distinct, locate
from recruit.formation.crowds import LARGEST_CROWD
from recruit.formation.evidence import Evidence, gather_evidence
from recruit.formation.explain import TINY, Choice, Label, explain
from recruit.formation.greedy import lazy_greedy
from recruit.formation.objectives import ConcaveCoverage
from recruit.formation.query import MOST_PHRASES, QueryPhrase, read_query
from recruit.formation.results import Crowd
from recruit.formation.scope import Options, Scope
from recruit.formation.scoring import PostScores, mix
from recruit.formation.topic import LEAST_SCORE, Topic, understand
from recruit.formation.tuning import Tuning
from recruit.index import Index

# A target asks what people can give now, and not what they once knew, so old posts fade away altogether.
TUNING = Tuning(half_life_years=4.0, oldest_weight=0.0)
PHRASES_PER_VALUE = 50
# What is left of the evidence of somebody who never posts near the topic: a gardener, for garden birds.
OFF_TOPIC = 0.3
NEAR = 0.05  # A post with this score, against the topic's best posts, is near enough.
# The worth of knowing the topic at large. It decides the seats for which posts about the values run out.
GENERAL = 0.02

Affinities = Mapping[str, float]


@dataclass(frozen=True)
class Wanted:
    name: str
    share: float = 1.0
    keywords: str = ""


def form_for_target(
    index: Index,
    query: str,
    target: Sequence[Wanted],
    k: int,
    options: Options | None = None,
    at_work: Sequence[Affinities] = (),
) -> Crowd:
    """People who know the topic and, between them, its values. They add to what those `at_work` know.

    A value without a share gets no seat, and serves only to tell its posts from those of the others.
    """
    scope, values = Scope(index, options or Options()), [value for value in target if value.share > 0]
    if not values:
        raise MusterError("At least one value needs a share above zero.", field="target")
    if not max(len(scope.pinned), 1) <= k <= LARGEST_CROWD:
        raise MusterError(f"A crowd has from 1 to {LARGEST_CROWD:,} people, with those pinned.", field="k")
    topic = understand(scope, read_query(scope, query), TUNING)
    terms, found = dict(topic.terms), [_evidence(scope, topic, k)]
    for value, subject in zip(target, _subjects(scope, target), strict=True):
        if value.share > 0:
            terms |= subject.terms
            found.append(_evidence(scope, subject, k))
    people = _in_name_order(index, distinct(np.concatenate([each.people for each in found])))
    general, *columns = (_strengths(index, each, people) for each in found)

    strengths = np.column_stack(columns)
    known = np.array([[each.get(value.name, 0) for value in values] for each in at_work], float)
    known = known.reshape(-1, len(values))
    # Each value is measured by its own best person, so one that the pool seldom mentions is not outbid.
    scale = np.vstack([strengths, known]).max(axis=0, initial=TINY)
    strengths *= _on_topic(index, topic, people)[:, None] / scale
    shares = np.array([value.share for value in values]) / sum(value.share for value in values)
    # As in `wise`, squaring undoes the objective's root. With these weights, evidence follows the shares.
    objective = ConcaveCoverage(
        strengths**2, np.sqrt(shares), GENERAL * general / general.max(initial=TINY) / np.sqrt(k)
    )
    objective.covered += np.square(known / scale).sum(axis=0)
    picks = lazy_greedy(objective, k, [people.tolist().index(person) for person in scope.pinned])

    choice = Choice(
        people=people[picks],
        scores=strengths[picks].sum(axis=1),
        phrases=topic.phrases,
        expansions=topic.expansions,
        terms=terms,
        posts=mix([(each.matching, 1) for each in found]),
        subtopics=[Label(value.name, value.name, []) for value in values],
        weights=shares,
        strengths=strengths[picks],
        strongest=strengths.max(axis=0, initial=0),
    )
    return explain(scope, query, "wise", k, choice)


def affinities(
    index: Index, values: Sequence[Wanted], ids: Collection[int], options: Options | None = None
) -> dict[int, dict[str, float]]:
    """About how many recent posts each of these people has on each value, whoever else is asked about.

    People without posts here are left out.
    """
    scope = Scope(index, replace(options or Options(), pinned=list(ids), allowed=()))
    result: dict[int, dict[str, float]] = {pk: {} for pk in index.person_ids[scope.pinned].tolist()}
    for value, subject in zip(values, _subjects(scope, values), strict=True):
        evidence = _evidence(scope, subject, 1)
        for pk, strength in zip(index.person_ids[evidence.people].tolist(), evidence.strengths, strict=True):
            result[pk][value.name] = float(f"{strength:.4g}")
    return result


def _subjects(scope: Scope, values: Sequence[Wanted]) -> Iterator[Topic]:
    """Values of one topic share its words, so they compete for posts.

    A post counts for the values that it names. One that names none counts by its lead over the next best.
    """
    best, second = np.zeros((2, scope.index.post_count))

    def leads(subject: Topic) -> tuple[PostScores, Array]:
        """And which of the posts name the value."""
        posts, scores = subject.posts
        named = subject.direct.at(posts) > 0
        return PostScores(posts, np.where(named, scores, scores - second[posts])), named

    subjects = []
    for subject in (_understand(scope, value) for value in values):
        posts, scores = subject.posts
        second[posts] = np.maximum(second[posts], np.minimum(best[posts], scores))
        best[posts] = np.maximum(best[posts], scores)
        second[subject.direct.posts] = np.inf
        # Leads only shrink, and hundreds of values could not all keep their posts in memory.
        subjects.append(replace(subject, posts=subject.posts.where(leads(subject)[0].scores > 0)))
    for subject in subjects:
        kept, named = leads(subject)
        found, _ = locate(kept.posts[named | (kept.scores >= LEAST_SCORE)], subject.qualifying)
        yield replace(subject, posts=kept.where(kept.scores > 0), qualifying=subject.qualifying[found])


def _understand(scope: Scope, value: Wanted) -> Topic:
    phrases: dict[int, QueryPhrase] = {}
    for text in (value.name, *value.keywords.split(",")):
        # Pieces this short stay within a query's limits.
        for piece in wrap(text, 2 * MOST_PHRASES):
            if len(phrases) < PHRASES_PER_VALUE:
                phrases |= {phrase.key: phrase for phrase in read_query(scope, piece)}
    return understand(scope, list(phrases.values())[:PHRASES_PER_VALUE], TUNING)


def _evidence(scope: Scope, topic: Topic, k: int) -> Evidence:
    return gather_evidence(scope, topic.posts, topic.direct, topic.qualifying, k, TUNING)


def _in_name_order(index: Index, people: Array) -> Array:
    """Greedy breaks ties by position, which must not depend on how the posts were imported."""
    return np.array([person for _, person in sorted(zip(index.names(people), people, strict=True))], np.int64)


def _strengths(index: Index, evidence: Evidence, people: Array) -> Array:
    """Zero for those who are off the shortlist, or pinned without a post to show."""
    strengths = np.zeros(len(index.person_ids))
    strengths[evidence.people] = evidence.strengths
    shown: Array = strengths[people] * np.isin(people, index.authors[evidence.matching.posts])
    return shown


def _on_topic(index: Index, topic: Topic, people: Array) -> Array:
    """From OFF_TOPIC to 1, by each person's nearest post to the topic, which no number of posts can raise."""
    nearest = np.zeros(len(index.person_ids))
    np.maximum.at(nearest, index.authors[topic.posts.posts], topic.posts.scores)
    if not nearest.any():
        return np.ones(len(people))
    factors: Array = OFF_TOPIC + (1 - OFF_TOPIC) * np.minimum(nearest[people] / NEAR, 1)
    return factors
