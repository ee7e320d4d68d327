"""What other workers' testimony says about an entity, and about the worker who gave it.

There are too few checks to cover every entity, so each is used as a sample of its contributor's work.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

INVENTS = 0.13
MISLABELS = 0.07
NEWCOMER_SUSPICION = 0.2
"""The suspicion of a worker without testimony: that they invent names, or mislabel real ones."""

TURNS_UNRELIABLE = 0.001  # With each entity, so that a good start cannot cover for ever.
MOST_RECOGNITION = 0.45  # However well known most names are, some honest workers have rarer ones.
MISTAKEN = 0.06  # The share of verdicts that are false.
PLAINLY_INVENTED = 0.2  # How often an invented name is called wrong, for each real one that is known.
TRUE_BY_LUCK = 0.3  # The share of a mislabeller's values that happen to be right.

# The weight of a witness, from 0 to 1.
NEWCOMERS_SUPPORT = 0.5
NEWCOMERS_DOUBT = 0.25
NEVER_UNSURE = 0.5  # What is left of it for a checker who has so far claimed to know everything.
CREDIBLE = 0.6

# Levels of suspicion.
TRUSTED_SUSPICION = 0.05
DOUBTFUL_SUSPICION = 0.5
HOLD_SUSPICION = 0.85
DECISIVE_MARGIN = 2


class Testimony(NamedTuple):
    """What one independent worker said of an entity."""

    verdict: bool | None
    """None for "can't tell"."""
    suspicion: float
    """The witness's own."""
    has_been_unsure: bool = True
    named: bool = False
    """They gave the same name and value unprompted, which cannot be guessed."""

    @property
    def weight(self) -> float:
        """From 0 to 1. A worker's word counts for more as their own work is confirmed."""
        if self.named:
            return 1
        if self.suspicion >= DOUBTFUL_SUSPICION:
            return 0
        weight = max(earned_weight(self.suspicion), NEWCOMERS_SUPPORT if self.verdict else NEWCOMERS_DOUBT)
        return (
            weight if self.has_been_unsure or self.suspicion <= TRUSTED_SUSPICION else weight * NEVER_UNSURE
        )


class VerdictCounts(NamedTuple):
    """The verdicts on one entity."""

    right: int = 0
    wrong: int = 0
    unsure: int = 0

    @classmethod
    def of(cls, testimony: Iterable[Testimony]) -> Self:
        verdicts = [each.verdict for each in testimony if not each.named]
        return cls(verdicts.count(True), verdicts.count(False), verdicts.count(None))


def earned_weight(suspicion: float) -> float:
    return max(1 - suspicion / NEWCOMER_SUSPICION, 0)


def recognition_rate(verdicts: Sequence[bool | None]) -> float:
    """How often a checker knows one of an honest worker's names. It starts at a third."""
    known = sum(verdict is not None for verdict in verdicts)
    return min((known + 4) / (len(verdicts) + 12), MOST_RECOGNITION)


def likelihoods(verdict: bool | None, recognition: float) -> tuple[float, float, float]:
    """The chance of an honest checker's reply if the contributor is honest, invents, or mislabels."""
    true, false = recognition * (1 - MISTAKEN), recognition * MISTAKEN
    if verdict is None:
        return 1 - recognition, 1 - false - recognition * PLAINLY_INVENTED, 1 - recognition
    if verdict:
        return true, false, recognition * TRUE_BY_LUCK
    return false, recognition * PLAINLY_INVENTED, recognition * (1 - TRUE_BY_LUCK)


def suspicion(entities: Iterable[Iterable[Testimony]], recognition: float, *, vouched: bool = False) -> float:
    """The chance that a worker is unreliable, by Bayes' rule over their entities, oldest first.

    That nobody knows a worker's names is not held against one for whom the requester has vouched.
    """
    invents, mislabels = (0.0, TURNS_UNRELIABLE) if vouched else (INVENTS, MISLABELS)
    honest, heard = 1 - invents - mislabels, False
    for testimony in entities:
        if heard:
            turning = honest * TURNS_UNRELIABLE
            invents, mislabels = invents + turning * (not vouched), mislabels + turning
        for each in testimony:
            if weight := each.weight:
                chances = zip(
                    (honest, invents, mislabels), likelihoods(each.verdict, recognition), strict=True
                )
                weighed = [chance * likelihood**weight for chance, likelihood in chances]
                honest, invents, mislabels = (chance / sum(weighed) for chance in weighed)
                heard = True
    return 1 - honest / (honest + invents + mislabels) if heard or vouched else NEWCOMER_SUSPICION


def is_confirmed(testimony: Sequence[Testimony]) -> bool:
    """Whether somebody else named it, or more checkers called it right than wrong."""
    tally = VerdictCounts.of(testimony)
    return tally.right > tally.wrong or any(each.named for each in testimony)


def is_credibly_confirmed(testimony: Sequence[Testimony]) -> bool:
    """The same, without the witnesses who may simply approve everything."""
    return is_confirmed([each for each in testimony if each.weight >= CREDIBLE])


def is_rejected(testimony: Sequence[Testimony]) -> bool:
    tally = VerdictCounts.of(testimony)
    return tally.wrong - tally.right >= DECISIVE_MARGIN and not is_confirmed(testimony)
