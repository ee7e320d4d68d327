"""What the verdicts say about an entity, and about the worker who gave it.

There are too few checks to cover every entity, so each is used as a sample of its contributor's work.
"""

from collections.abc import Iterable
from typing import NamedTuple

NEWCOMER = 0.2
"""The suspicion of a worker about whom there is no verdict."""

WRONG_IF_HONEST = 0.03
WRONG_IF_UNRELIABLE = 0.85
VERDICT_ODDS = 4.5  # That a verdict is true, allowing for honest mistakes and for checkers who lie.
TURNS_UNRELIABLE = 0.002  # Between two judged entities; so a good start cannot cover for ever.
PAUSE_ABOVE = 0.7  # One "wrong" never reaches this; two from a clean start do.
DECISIVE_MARGIN = 2


class Tally(NamedTuple):
    """The verdicts on one entity."""

    right: int = 0
    wrong: int = 0
    unsure: int = 0


def suspicion(tallies: Iterable[Tally]) -> float:
    """The chance that a worker is unreliable, from the tallies of their entities, oldest first."""
    chance = NEWCOMER
    for tally in tallies:
        if tally.right == tally.wrong:
            continue
        odds_wrong = VERDICT_ODDS ** (tally.wrong - tally.right)
        chance += (1 - chance) * TURNS_UNRELIABLE
        unreliable = chance * (WRONG_IF_UNRELIABLE * odds_wrong + 1 - WRONG_IF_UNRELIABLE)
        honest = (1 - chance) * (WRONG_IF_HONEST * odds_wrong + 1 - WRONG_IF_HONEST)
        chance = unreliable / (unreliable + honest)
    return chance


def is_paused(suspicion: float) -> bool:
    return suspicion > PAUSE_ABOVE


def is_rejected(tally: Tally) -> bool:
    return tally.wrong - tally.right >= DECISIVE_MARGIN


def is_confirmed(tally: Tally) -> bool:
    """Whether the entity stands even if its contributor is paused."""
    return tally.right - tally.wrong >= DECISIVE_MARGIN
