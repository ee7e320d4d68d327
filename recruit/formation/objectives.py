"""What a crowd is worth. An objective reports marginal gains and accepts picks; it does not search."""

from typing import Protocol

import numpy as np

from recruit.arrays import Array
from recruit.formation.scope import Scope


class Objective(Protocol):
    def __len__(self) -> int:
        """The number of candidates."""

    def gains(self, candidates: Array | slice) -> Array:
        """What each of these candidates would add to the picks so far."""

    def add(self, candidate: int) -> None: ...


class ConcaveCoverage:
    """The weighted sum, over subtopics, of log(1 + the crowd's evidence on each).

    A concave function of a sum is monotone and submodular, and so is a weighted sum of those.
    `evidence` has a row per candidate and a column per subtopic.
    """

    def __init__(self, evidence: Array, weights: Array) -> None:
        self.evidence, self.weights = evidence, weights
        self.covered = np.zeros(len(weights))

    def __len__(self) -> int:
        return len(self.evidence)

    def gains(self, candidates: Array | slice) -> Array:
        rises = self.evidence[candidates] / (1 + self.covered)
        # Unlike a matrix product, einsum gives a row the same sum whichever rows it comes with.
        gains: Array = np.einsum("ij,j->i", np.log1p(rises, out=rises), self.weights)
        return gains

    def add(self, candidate: int) -> None:
        self.covered += self.evidence[candidate]


class WithinLimits:
    """Another objective, in which nobody gains anything once their group is full."""

    def __init__(self, objective: Objective, scope: Scope, people: Array) -> None:
        self._objective, self._scope, self._people = objective, scope, people
        self._picks: list[int] = []

    def __len__(self) -> int:
        return len(self._objective)

    def gains(self, candidates: Array | slice) -> Array:
        gains = self._objective.gains(candidates)
        if self._scope.groups is not None:
            gains *= self._scope.has_room(self._people[candidates], self._people[self._picks])
        return gains

    def add(self, candidate: int) -> None:
        self._objective.add(candidate)
        self._picks.append(candidate)


class SimilarityTimesDiversity:
    """PIN's utility (equations 3 to 5), with g as the number of the query's types that the crowd covers.

    `shares` holds p(z, t), a row per candidate, and `weights` p(z, q). A candidate's gain never rises, but it
    depends on the order of picks, so no approximation guarantee follows.
    """

    def __init__(self, similarity: Array, shares: Array, weights: Array) -> None:
        self.utility = similarity * np.einsum("ij,j->i", shares, weights)
        # Each candidate's types, of which there can be 64, as the bits of one number.
        self.types = np.einsum("ij,j->i", shares > 0, 1 << np.arange(len(weights), dtype=np.uint64))
        self.covered = np.uint64(0)

    def __len__(self) -> int:
        return len(self.utility)

    def gains(self, candidates: Array | slice) -> Array:
        gains: Array = self.utility[candidates] * np.bitwise_count(self.types[candidates] & ~self.covered)
        return gains

    def add(self, candidate: int) -> None:
        self.covered |= self.types[candidate]
