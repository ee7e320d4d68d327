"""The pooled model over the combinations of several attributes, which it takes to be independent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np

from collection.estimation import pooled
from collection.estimation.counts import CrowdCounts, Floats, WorkerProfile
from collection.estimation.fitting import fit_prior

Attributes = Sequence[Sequence[str]]
FITTING_SWEEPS = 3


@dataclass(frozen=True)
class CrowdModel:
    """A crowd's prior for each attribute."""

    attributes: Attributes
    priors: Sequence[pooled.Prior]

    @classmethod
    def fit(cls, workers: Sequence[WorkerProfile], attributes: Attributes) -> Self:
        """Each attribute's prior depends on the others', so they are fitted several times over."""
        model = cls.from_json([], attributes)
        for _ in range(FITTING_SWEEPS if len(attributes) > 1 else 1):
            model = model.refitted(workers)
        return model

    @classmethod
    def from_json(cls, stored: Sequence[Mapping[str, Any]], attributes: Attributes) -> Self:
        """Priors that were stored for another number of attributes are ignored."""
        parts = zip(
            stored if len(stored) == len(attributes) else [{}] * len(attributes), attributes, strict=True
        )
        return cls(attributes, [pooled.Prior.from_json(part, values) for part, values in parts])

    def to_json(self) -> list[dict[str, Any]]:
        return [prior.to_json(values) for prior, values in zip(self.priors, self.attributes, strict=True)]

    def refitted(self, workers: Sequence[WorkerProfile]) -> Self:
        return replace(self, priors=[fit_prior(counts) for counts in self.counts_of(workers)])

    def counts_of(self, workers: Sequence[WorkerProfile]) -> list[CrowdCounts]:
        """Each attribute's counts, with every menu weighted by the share that it allowed of the others.

        A pass on "1950s horror" thus counts against the 1950s only as much as horror is common.
        """
        counts = [CrowdCounts.of(workers, values) for values in self.attributes]
        if len(counts) == 1:
            return counts
        shares = [each.menus @ prior.mix for each, prior in zip(counts, self.priors, strict=True)]
        return [
            replace(each, menus=each.menus * np.prod([*shares[:at], *shares[at + 1 :]], axis=0)[:, None])
            for at, each in enumerate(counts)
        ]

    def odds_of(self, workers: Sequence[WorkerProfile]) -> list[Floats]:
        """For each attribute, workers by values: the odds of an answer if that value is asked for."""
        parts = zip(self.counts_of(workers), self.priors, strict=True)
        return [pooled.posterior(counts, prior).odds for counts, prior in parts]

    @property
    def newcomer_odds(self) -> Floats:
        """The grid of the odds for somebody of whom nothing is known."""
        return joint_odds([prior.mix / prior.pass_rate for prior in self.priors])


def joint_odds(odds: Sequence[Floats]) -> Floats:
    """One worker's odds for each combination, from their odds for each attribute's values."""
    overall = np.prod([each.sum() for each in odds]) ** (1 / len(odds))
    grid: Floats = overall * reduce(np.multiply.outer, [each / each.sum() for each in odds])
    return grid
