"""Seating a crowd: the people with most evidence, each of whom brings something new."""

import numpy as np

from recruit.arrays import Array
from recruit.formation.greedy import lazy_greedy
from recruit.formation.objectives import ConcaveCoverage, WithinLimits
from recruit.formation.scope import Scope
from recruit.formation.scoring import count_by
from recruit.formation.wise.evidence import Evidence


class NewEvidence(ConcaveCoverage):
    """Coverage in which a text that n members have already counts for 1 / (n + 1).

    Gains only fall as the crowd grows, so lazy greedy search still makes the same picks as the plain one.
    """

    def __init__(
        self, shape: tuple[int, int], cells: Array, texts: Array, worth: Array, weights: Array
    ) -> None:
        """The middle three have an entry for each post. `cells` are flat indices into people by subtopics."""
        super().__init__(np.zeros(shape), weights)
        self._cells, self._texts, self._worth = cells, np.unique(texts, return_inverse=True)[1], worth
        self._holders = np.zeros(len(texts))
        np.add.at(self.evidence.reshape(-1), cells, worth)

    def add(self, candidate: int) -> None:
        super().add(candidate)
        theirs = self._texts[self._cells // len(self.weights) == candidate]
        shared = np.flatnonzero(np.isin(self._texts, theirs))
        holders = self._holders.take(self._texts.take(shared))
        change = self._worth.take(shared) * (1 / (2 + holders) - 1 / (1 + holders))
        np.add.at(self.evidence.reshape(-1), self._cells.take(shared), change)
        self._holders[theirs] += 1


def choose(
    scope: Scope, evidence: Evidence, k: int, shares: Array, seated: Array, known: Array | float = 0
) -> Array:
    """Add to those `seated`, up to k people.

    Further evidence on a subtopic counts for half once the crowd has that subtopic's share of all that a
    crowd could have. `known` is the evidence on each that people outside the crowd supply.
    """
    index = scope.index
    authors, matching_posts = count_by(evidence.authors)
    people = np.union1d(authors[scope.eligible(authors, matching_posts)], seated)
    evidence = evidence.where(index.are_by(evidence.posts, people) & (evidence.worth > 0))
    rows = people.searchsorted(evidence.authors)
    enough = shares * (np.sort(np.bincount(rows, evidence.worth))[-k:].sum() + np.sum(known))
    units = np.where(enough > 0, enough, np.inf)
    objective = NewEvidence(
        shape=(len(people), len(shares)),
        cells=rows * len(shares) + evidence.subtopics,
        texts=index.take("fingerprints", evidence.posts),
        worth=evidence.worth / units.take(evidence.subtopics),
        weights=enough,
    )
    objective.covered += known / units
    limited = WithinLimits(objective, scope, people)
    return people[lazy_greedy(limited, k, people.searchsorted(seated), scope.first_by_name(people))]
