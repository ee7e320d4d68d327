"""A crowd for a topic, with its explanation."""

from collections.abc import Sequence

import numpy as np

from recruit.arrays import Array
from recruit.formation.explain import Choice, Label
from recruit.formation.operators import Alternative, Query
from recruit.formation.scope import Scope
from recruit.formation.scoring import PostScores, first_of_each
from recruit.formation.wise import constants
from recruit.formation.wise.choosing import choose
from recruit.formation.wise.evidence import Evidence, all_evidence, find_evidence, recency, score
from recruit.formation.wise.marks import learn_from_marks
from recruit.formation.wise.relevance import Reading, Relevance
from recruit.formation.wise.subtopics import Subtopics, without_dropped
from recruit.formation.wise.topic import read_topic, topic_of_people


def wise(scope: Scope, query: Query, k: int) -> Choice:
    """A query's alternatives are its subtopics, in equal shares. A single topic's are found by clustering."""
    wanted = [each for each in query.alternatives if each.text not in scope.options.dropped]
    wanted = wanted or query.alternatives
    relevances, labels = _fit(scope, wanted), [Label(each.text, each.text, []) for each in wanted]
    depth, subtopics = max(constants.CANDIDATES, k * constants.POSTS_PER_PERSON), None
    while True:
        evidence = Evidence.joined(_shortlist(each, depth).under(at) for at, each in enumerate(relevances))
        evidence = evidence.times(1 - constants.FLOOR * (1 - recency(scope, evidence.posts)))
        if len(relevances) > 1:
            shares = np.full(len(relevances), 1 / len(relevances))
            evidence = evidence.times(1 / evidence.best_totals(len(shares)).take(evidence.subtopics))
        else:
            subtopics = subtopics or Subtopics(relevances[0], evidence)
            evidence, labels = subtopics.assign(evidence), subtopics.labels
            # Nobody asked for these subtopics, so they only decide between people who are about equal.
            totals = np.bincount(evidence.subtopics, evidence.worth, len(labels) + 1)
            shares = totals * len(totals) / (totals.sum() or 1)
        people = choose(scope, learn_from_marks(scope, evidence), k, shares, scope.kept[:k])
        if len(people) == k or not any(each.has_more_than(depth) for each in relevances):
            break
        depth *= 8
    theirs = Evidence.joined(all_evidence(each, people).under(at) for at, each in enumerate(relevances))
    theirs = subtopics.assign(theirs) if subtopics else theirs
    return describe([each.reading() for each in relevances], people, theirs, labels, shares)


def _fit(scope: Scope, alternatives: Sequence[Alternative]) -> list[Relevance]:
    """Return a model for each alternative, or else one for the example people."""
    topics = [(each.narrow(scope), read_topic(scope, each.text)) for each in alternatives]
    topics = topics or [(scope, topic_of_people(scope, scope.examples))]
    return [without_dropped(Relevance(narrowed, topic)) for narrowed, topic in topics]


def _shortlist(relevance: Relevance, depth: int) -> Evidence:
    """Return the best evidence of those who may be chosen, and all that of the people who were marked."""
    scope = relevance.scope
    marked = np.concatenate([scope.kept, scope.wrong, scope.examples])
    if not len(marked):
        return find_evidence(relevance, depth, scope.allowed)
    others = ~scope.index.mask_of(marked) & (True if scope.allowed is None else scope.allowed)
    return Evidence.joined([find_evidence(relevance, depth, others), all_evidence(relevance, marked)])


def describe(
    readings: Sequence[Reading], people: Array, theirs: Evidence, labels: list[Label], shares: Array
) -> Choice:
    """Score the people as a whole and on each labelled subtopic that has a share."""
    order = np.argsort(people)
    seats = order[people[order].searchsorted(theirs.authors)]
    matches = np.zeros((len(people), len(shares)))
    np.add.at(matches, (seats, theirs.subtopics), theirs.match)
    scores = score(matches.sum(axis=1))
    columns = [column for column in np.argsort(-shares[: len(labels)], kind="stable") if shares[column] > 0]
    posts = PostScores(theirs.posts, theirs.worth).where(np.argsort(-theirs.worth, kind="stable"))
    lacks_sense = any(reading.lacks_sense for reading in readings)
    return Choice(
        people=people,
        scores=scores,
        phrases=list({each["text"]: each for reading in readings for each in reading.phrases}.values()),
        expansions=list(
            {each["phrase"]: each for reading in readings for each in reading.expansions}.values()
        ),
        terms={key: text for reading in readings for key, text in reading.to_mark.items()},
        posts=posts.where(first_of_each(posts.posts)),
        subtopics=[labels[column] for column in columns],
        weights=shares[columns] / shares[columns].sum(),
        strengths=score(matches[:, columns]),
        weak=bool(
            len(people) and (lacks_sense or np.median(scores) < score(constants.HALFWAY**constants.STEEPNESS))
        ),
    )
