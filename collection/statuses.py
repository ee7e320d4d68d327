"""Codes for the state of a worker, and of their answers.

`collection.presentation.status_texts` puts them into words.
"""

from enum import StrEnum, auto


class TaskReason(StrEnum):
    """Why a worker was given their task."""

    ALL_WANTED = auto()
    MOST_NEEDED = auto()
    AVOIDING_REPEATS = auto()
    ANYTHING = auto()
    DRAWN = auto()
    FIRST_ANSWERS = auto()
    SELECTED = auto()
    CHECKING = auto()


class Wait(StrEnum):
    """Why a worker has no task."""

    COMPLETE = auto()
    CLOSED = auto()
    NOTHING_LEFT = auto()
    AT_CAP = auto()
    BUDGET_SPENT = auto()
    NOT_STARTED = auto()
    PAUSED = auto()
    CONSENT_FIRST = auto()
    WARM_UP_FIRST = auto()
    OTHERS_FIRST = auto()
    BUDGET_HELD = auto()
    PLACES_CLAIMED = auto()
    UNCONFIRMED = auto()

    @property
    def final(self) -> bool:
        """Whether it lasts until the campaign changes, or the worker takes their passes back."""
        return self in (Wait.COMPLETE, Wait.CLOSED, Wait.NOTHING_LEFT, Wait.AT_CAP, Wait.BUDGET_SPENT)


class AnswerFate(StrEnum):
    """What has become of an answer, as far as its worker is told."""

    LISTED = auto()
    SPARE = auto()
    REPEAT = auto()
    UNDECIDED = auto()
    REJECTED = auto()
