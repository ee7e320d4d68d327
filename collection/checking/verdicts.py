"""What other workers' testimony says about an entity, and about the worker who gave it.

There are too few checks to cover every entity, so each is used as a sample of its contributor's work.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

# The prior chances that a worker invents names, and that they give real names a wrong value.
PRIOR_INVENTS = 0.13
PRIOR_MISLABELS = 0.07
TURNS_UNRELIABLE = 0.001  # The chance with each entity, so that a good start does not protect for ever.
MOST_RECOGNITION = 0.45  # However well known most names are, some honest workers have rarer ones.
VERDICT_ERROR_RATE = 0.06
INVENTION_SPOTTED = 0.2  # How often an invented name is called wrong, relative to a real one being known.
INVENTION_LISTED = 0.1  # How often one who invents gives a listed name, relative to one who does not.
TRUE_BY_LUCK = 0.3  # The share of a mislabeller's values that happen to be right.

# A witness's weight runs from 0 to 1.
LEAST_WEIGHT_OF_RIGHT = 0.5
LEAST_WEIGHT_OF_WRONG = 0.25
NEVER_UNSURE_DISCOUNT = 0.5  # It applies to an untrusted checker who has so far claimed to know every name.
CREDIBLE_WEIGHT = 0.6

TRUSTED_SUSPICION = 0.05
NEWCOMER_SUSPICION = 0.2  # The sum of the two priors.
DOUBTFUL_SUSPICION = 0.5
HOLD_SUSPICION = 0.85
REJECTION_MARGIN = 2  # How far "wrong" must lead "right" for an entity to be rejected.


class Testimony(NamedTuple):
    """What one independent worker said of an entity."""

    verdict: bool | None  # None means "can't tell".
    suspicion: float  # The suspicion of the witness, not of the contributor.
    has_been_unsure: bool = True
    named: bool = False  # The witness gave the same name and value unprompted, which cannot be guessed.
    # The witness is the reference list. Its verdict is "right" if it gave all the values, and otherwise None.
    listed: bool = False

    @property
    def weight(self) -> float:
        """How much the testimony counts, from 0 to 1. It rises as the witness's own work is confirmed."""
        if self.named:
            return 1
        if self.suspicion >= DOUBTFUL_SUSPICION:
            return 0
        least = LEAST_WEIGHT_OF_RIGHT if self.verdict else LEAST_WEIGHT_OF_WRONG
        weight = max(earned_weight(self.suspicion), least)
        if self.has_been_unsure or self.suspicion <= TRUSTED_SUSPICION:
            return weight
        return weight * NEVER_UNSURE_DISCOUNT


class VerdictCounts(NamedTuple):
    """The verdicts on one entity."""

    right: int = 0
    wrong: int = 0
    unsure: int = 0

    @classmethod
    def of(cls, testimony: Iterable[Testimony]) -> Self:
        verdicts = [each.verdict for each in testimony if not (each.named or each.listed)]
        return cls(verdicts.count(True), verdicts.count(False), verdicts.count(None))


def earned_weight(suspicion: float) -> float:
    """Return a weight that rises from 0 for a newcomer to 1 for a worker beyond suspicion."""
    return max(1 - suspicion / NEWCOMER_SUSPICION, 0)


def recognition_rate(verdicts: Sequence[bool | None]) -> float:
    """Estimate how often a checker knows one of an honest worker's names, from a prior of a third."""
    known = sum(verdict is not None for verdict in verdicts)
    return min((known + 4) / (len(verdicts) + 12), MOST_RECOGNITION)


def _likelihoods(verdict: bool | None, recognition: float) -> tuple[float, float, float]:
    """Return the chance of this verdict if the contributor is honest, invents, or mislabels."""
    correct, mistaken = recognition * (1 - VERDICT_ERROR_RATE), recognition * VERDICT_ERROR_RATE
    if verdict is None:
        return 1 - recognition, 1 - mistaken - recognition * INVENTION_SPOTTED, 1 - recognition
    if verdict:
        return correct, mistaken, recognition * TRUE_BY_LUCK
    return mistaken, recognition * INVENTION_SPOTTED, recognition * (1 - TRUE_BY_LUCK)


def _posterior(priors: Sequence[float], testimony: Testimony, recognition: float) -> list[float]:
    """Update the chances of being honest, inventing and mislabelling. The weight tempers the likelihood."""
    likelihoods, weight = _likelihoods(testimony.verdict, recognition), testimony.weight
    if testimony.listed:
        # Anybody can look up real names, and they say nothing of the values that the worker gives to others.
        likelihoods = 1, INVENTION_LISTED, 1
    joint = [prior * likelihood**weight for prior, likelihood in zip(priors, likelihoods, strict=True)]
    return [chance / sum(joint) for chance in joint]


def suspicion(entities: Iterable[Iterable[Testimony]], recognition: float, *, vouched: bool = False) -> float:
    """Return the chance that a worker is unreliable, from the testimony on each entity, oldest first.

    A worker for whom the requester has vouched is never taken to invent, so unknown names do them no harm.
    """
    invents, mislabels = (0.0, TURNS_UNRELIABLE) if vouched else (PRIOR_INVENTS, PRIOR_MISLABELS)
    honest, has_evidence = 1 - invents - mislabels, False
    for testimony in entities:
        if has_evidence:
            drift = honest * TURNS_UNRELIABLE
            invents += 0 if vouched else drift
            mislabels += drift
        for each in testimony:
            if each.weight:
                honest, invents, mislabels = _posterior((honest, invents, mislabels), each, recognition)
                has_evidence = True
    return 1 - honest / (honest + invents + mislabels) if has_evidence or vouched else NEWCOMER_SUSPICION


def is_confirmed(testimony: Sequence[Testimony]) -> bool:
    """Whether somebody else named it, or more checkers called it right than wrong."""
    counts = VerdictCounts.of(testimony)
    return counts.right > counts.wrong or any(each.named for each in testimony)


def is_credibly_confirmed(testimony: Sequence[Testimony]) -> bool:
    """Whether it is confirmed even without the low-weight witnesses, who may simply approve everything."""
    return is_confirmed([each for each in testimony if each.weight >= CREDIBLE_WEIGHT])


def is_rejected(testimony: Sequence[Testimony]) -> bool:
    counts = VerdictCounts.of(testimony)
    return counts.wrong - counts.right >= REJECTION_MARGIN and not is_confirmed(testimony)
