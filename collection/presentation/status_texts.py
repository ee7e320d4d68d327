"""The words for `collection.statuses`. Only requesters read the reason for a task, so it stays English."""

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy

from collection.statuses import AnswerFate, TaskReason, Wait

STATUS_TEXT: dict[str, str | Promise] = {
    TaskReason.ALL_WANTED: "That is all that the list needs, apart from what they said they do not know.",
    TaskReason.MOST_NEEDED: "The list needs that most, of the things that they are likely to know.",
    TaskReason.AVOIDING_REPEATS: (
        "The list needs that most, and a narrow question is less likely to bring a name that it already has."
    ),
    TaskReason.ANYTHING: "Everyone is asked for anything.",
    TaskReason.DRAWN: "They were picked at random.",
    TaskReason.FIRST_ANSWERS: "Their first few answers will show what they know.",
    TaskReason.SELECTED: "They were picked because their answers should help the balance.",
    TaskReason.CHECKING: "Checking someone else's answer.",
    Wait.COMPLETE: gettext_lazy("We have everything we need. Thank you!"),
    Wait.CLOSED: gettext_lazy("This list has closed. Thank you!"),
    Wait.NOTHING_LEFT: gettext_lazy("You have told us all you know of what we still need. Thank you!"),
    Wait.AT_CAP: gettext_lazy("You have added as many as one person can. Thank you!"),
    Wait.BUDGET_SPENT: gettext_lazy("The budget for this list is used up. Thank you!"),
    Wait.NOT_STARTED: gettext_lazy("This list has not opened yet. Please come back later."),
    Wait.PAUSED: gettext_lazy("This list is paused. Please come back later."),
    Wait.CONSENT_FIRST: gettext_lazy("Agree to the terms first."),
    Wait.WARM_UP_FIRST: gettext_lazy("Do the warm-up first."),
    Wait.OTHERS_FIRST: gettext_lazy("We have no question for you just now. Please try again in a moment."),
    Wait.BUDGET_HELD: gettext_lazy(
        "Others are working on the last paid places. Please try again in a few minutes."
    ),
    Wait.PLACES_CLAIMED: gettext_lazy(
        "Others are working on the last places. Please try again in a minute or two."
    ),
    Wait.UNCONFIRMED: gettext_lazy(
        "Thank you! You can add more once another worker or the requester has confirmed some of your names."
    ),
}
FATE_TEXT = {
    AnswerFate.LISTED: gettext_lazy("On the list"),
    AnswerFate.SPARE: gettext_lazy("Kept as a spare"),
    AnswerFate.REPEAT: gettext_lazy("We already had it"),
    AnswerFate.UNDECIDED: gettext_lazy("Waiting for the requester"),
    AnswerFate.REJECTED: gettext_lazy("Not accepted"),
}


def fate_text(fate: AnswerFate) -> str:
    return str(FATE_TEXT[fate])


def status_text(status: str) -> str:
    return str(STATUS_TEXT.get(status, ""))
