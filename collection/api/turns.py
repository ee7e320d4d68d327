"""What a worker is shown. It holds nothing of the target, the budget or other workers."""

from datetime import datetime
from typing import Annotated, Literal

from ninja import Field, Schema

from collection.api.money import Money
from collection.models import Entity, Task, Worker
from collection.presentation.questions import question_text
from collection.presentation.status_texts import status_text
from collection.services.working.checks import alternatives_of
from collection.services.working.worker_requests import WorkerScreen
from collection.statuses import Wait

FIRST_STEPS = {Wait.CONSENT_FIRST: "consent", Wait.WARM_UP_FIRST: "warm-up"}
CompletionCode = Annotated[str | None, Field(description="For a worker from Prolific, once they may finish.")]


class ClaimOut(Schema):
    id: int
    name: str
    value: str | None = Field(None, alias="combination.name")
    values: dict[str, str] = Field(description="By attribute.")
    details: dict[str, str]


class SameNameQuestionOut(Schema):
    """Is the name just sent the same as one of these? Without a reply, the requester decides."""

    entity_id: int
    lookalikes: list[ClaimOut]


class NamesakeOut(Schema):
    number: int
    name: str
    description: str


class FollowUpOut(Schema):
    """The name is not recorded yet. Send it again with a `namesake`, or with these attributes and fields."""

    name: str
    namesakes: list[NamesakeOut]
    attributes: list[str]
    fields: list[str]


class TaskOut(Schema):
    id: int
    values: list[str] | None = Field(alias="asked_for", description="Those asked for, or null for any.")
    asked: dict[str, list[str] | None] = Field(description="The same by attribute, with null for any.")
    excluded: list[str] = Field(description="Values of open attributes of which the list has enough.")
    question: str = Field(description="What is asked for, as a sentence.")
    avoid: list[str] = Field(description="Names that the campaign already has.")
    check: ClaimOut | None = Field(alias="entity", description="If set, give a verdict on this, not a name.")
    alternatives: list[ClaimOut] = Field(
        description="Show these with a check. A worker who cannot tell may judge one of them instead."
    )
    reward: Money
    expires_at: datetime

    @staticmethod
    def resolve_asked(task: Task) -> dict[str, list[str] | None]:
        return task.campaign.scheme.asked(task.values)

    @staticmethod
    def resolve_excluded(task: Task) -> list[str]:
        return [task.campaign.scheme.labels[value] for value in task.excluded]

    @staticmethod
    def resolve_question(task: Task) -> str:
        campaign = task.campaign
        return (
            ""
            if task.entity_id
            else question_text(campaign.noun, campaign.scheme, task.values, campaign.question)
        )

    @staticmethod
    def resolve_alternatives(task: Task) -> list[Entity]:
        return alternatives_of(task)


class WaitOut(Schema):
    reason: str
    final: bool = Field(description="False if it is worth asking again.")
    first: Literal["consent", "warm-up"] | None = Field(description="What the worker must do to go on.")

    @staticmethod
    def resolve_reason(wait: Wait) -> str:
        return status_text(wait)

    @staticmethod
    def resolve_first(wait: Wait) -> str | None:
        return FIRST_STEPS.get(wait)


class TurnOut(Schema):
    receipt: str = Field(description="A word on what was just sent.")
    accepted: bool = Field(description="Whether that was a new name or verdict.")
    question: SameNameQuestionOut | None
    follow_up: FollowUpOut | None = Field(description="Only in a campaign with a reference list.")
    task: TaskOut | None
    wait: WaitOut | None = Field(description="Why there is no task.")
    completion_code: CompletionCode

    @staticmethod
    def resolve_question(screen: WorkerScreen) -> dict[str, object] | None:
        if not screen.lookalikes:
            return None
        return {
            "entity_id": screen.lookalikes[0].entity_id,
            "lookalikes": [pair.other for pair in screen.lookalikes],
        }

    @staticmethod
    def resolve_task(screen: WorkerScreen) -> Task | None:
        return screen.next if isinstance(screen.next, Task) else None

    @staticmethod
    def resolve_wait(screen: WorkerScreen) -> Wait | None:
        return screen.next if isinstance(screen.next, Wait) else None

    @staticmethod
    def resolve_completion_code(screen: WorkerScreen) -> str | None:
        resting = isinstance(screen.next, Wait) and screen.next not in FIRST_STEPS
        return completion_code(screen.worker, resting=resting)


def completion_code(worker: Worker, *, resting: bool) -> str | None:
    turned_away = worker.state in (Worker.State.UNQUALIFIED, Worker.State.BLOCKED)
    if worker.prolific_id and not turned_away and (resting or worker.contributed):
        return worker.campaign.prolific_code or None
    return None
