"""Crowds for a target: the values that a campaign wants are the subtopics to cover."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from muster.errors import MusterError
from recruit.arrays import Array
from recruit.formation.crowds import check_size
from recruit.formation.explain import Label, explain
from recruit.formation.operators import parse_query
from recruit.formation.results import FormedCrowd
from recruit.formation.scope import Options, Scope
from recruit.formation.scoring import max_of_group
from recruit.formation.wise import constants
from recruit.formation.wise.choosing import choose
from recruit.formation.wise.crowd import describe
from recruit.formation.wise.evidence import Evidence, all_evidence, find_evidence, recency
from recruit.formation.wise.relevance import LiteralRelevance, Reading, Relevance
from recruit.formation.wise.scorers import postings_budget
from recruit.formation.wise.topic import read_topic
from recruit.index import Index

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
) -> FormedCrowd:
    """Choose people who know the topic and, between them, its values. They add to what those `at_work` know.

    A value without a share gets no seat, and serves only to tell its posts from those of the others.
    """
    scope, shares = Scope(index, options or Options()), np.array([value.share for value in target], float)
    if not (shares > 0).any():
        raise MusterError("At least one value needs a share above zero.", field="target")
    check_size(scope, k)
    parsed = parse_query(scope, query)
    scope = parsed.narrow(scope)
    topic = Relevance(scope, read_topic(scope, parsed.text))
    depth = max(k * constants.POSTS_PER_PERSON, postings_budget() // (len(target) + 1))
    readable = None if scope.allowed is None else scope.allowed | index.mask_of(scope.kept)
    on_all_values, readings = _evidence_by_value(scope, target, depth, readable)
    evidence = on_all_values.where(shares.take(on_all_values.subtopics) > 0)

    known = np.array([[each.get(value.name, 0) for value in target] for each in at_work]).reshape(
        -1, len(target)
    )
    scale = np.vstack([evidence.best_totals(len(target)), known]).max(axis=0)
    scaled = evidence.times(_on_topic(topic, evidence) / scale.take(evidence.subtopics))
    people = choose(scope, scaled, k, shares / shares.sum(), scope.kept[:k], known.sum(axis=0) / scale)
    # Knowing the topic at large decides the seats for which posts about the values run out.
    if len(people) < k:
        people = choose(
            scope, find_evidence(topic, max(depth, constants.CANDIDATES), readable), k, np.ones(1), people
        )

    theirs = evidence.where(index.are_by(evidence.posts, people))
    at_large = all_evidence(topic, np.setdiff1d(people, theirs.authors)).under(len(target))
    labels = [Label(value.name, value.name, []) for value in target]
    reading = topic.reading()
    readings = [*(each._replace(phrases=[], expansions=[]) for each in readings), reading]
    choice = describe(readings, people, Evidence.joined([theirs, at_large]), labels, np.append(shares, 0))
    crowd = explain(scope, query, parsed.text, "wise", k, choice)
    totals = _totals(index, on_all_values.where(index.are_by(on_all_values.posts, people)), target, people)
    for member in crowd["members"]:
        member["affinities"] = {name: total for name, total in totals[member["person_id"]].items() if total}
    return crowd


def affinities(
    index: Index, values: Sequence[Wanted], ids: Collection[int], options: Options | None = None
) -> dict[int, dict[str, float]]:
    """Return about how many recent posts each of these people has on each value, whoever else is asked about.

    People without posts here are left out.
    """
    scope = Scope(index, options or Options())
    people = scope.present(ids)
    if not values:
        return {pk: {} for pk in index.person_ids[people].tolist()}
    evidence, _ = _evidence_by_value(scope, values, index.post_count, index.mask_of(people))
    return _totals(index, evidence, values, people)


def _totals(
    index: Index, evidence: Evidence, values: Sequence[Wanted], people: Array
) -> dict[int, dict[str, float]]:
    """Add up these people's evidence on each value."""
    people, totals = np.sort(people), np.zeros((len(people), len(values)))
    np.add.at(totals, (people.searchsorted(evidence.authors), evidence.subtopics), evidence.worth)
    return {
        pk: {value.name: float(f"{total:.4g}") for value, total in zip(values, row, strict=True)}
        for pk, row in zip(index.person_ids[people].tolist(), totals, strict=True)
    }


def _evidence_by_value(
    scope: Scope, values: Sequence[Wanted], depth: int, people: Array | None
) -> tuple[Evidence, list[Reading]]:
    """Values share their topic's words, so a post counts mainly for the value that it fits best."""
    parts, readings = [], []
    # Fitting a value reads that many candidates, so past the budget each value is only searched for by name.
    model = Relevance if len(values) * constants.CANDIDATES <= postings_budget() else LiteralRelevance
    for number, value in enumerate(values):
        # One at a time, since the models of hundreds of values would not fit in memory together.
        relevance = model(scope, read_topic(scope, f"{value.name}, {value.keywords}"))
        parts.append(find_evidence(relevance, depth, people, lenient=True).under(number))
        readings.append(relevance.reading())
    evidence = Evidence.joined(parts)
    best = max_of_group(evidence.posts, evidence.worth)
    fit = evidence.worth / np.where(best > 0, best, 1)
    return evidence._replace(match=evidence.match * fit).times(fit * recency(scope, evidence.posts)), readings


def _on_topic(topic: Relevance, evidence: Evidence) -> Array:
    """Return 1 for each entry whose author posts near the topic. Others get less, as a gardener for birds."""
    index = topic.scope.index
    posts = topic.candidates(index.post_count, index.mask_of(evidence.authors))
    nearest = np.zeros(len(index.person_ids))
    np.maximum.at(nearest, index.authors.take(posts), topic.scores(posts))
    # A topic such as "discussion" says little of who belongs, so a larger discount would lose good people.
    factors: Array = 1 - constants.FLOOR + np.minimum(nearest.take(evidence.authors), constants.FLOOR)
    return factors
