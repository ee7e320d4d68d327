"""What a worker is shown. It holds nothing of the target, the budget or other workers."""

from datetime import datetime
from typing import Annotated, Literal

from ninja import Field, Schema

from collection.api.money import Money
from collection.models import Entity, Task, Worker
from collection.policies import Wait
from collection.services.working.assigning import CONSENT_FIRST, WARM_UP_FIRST
from collection.services.working.checks import alternatives_of
from collection.services.working.worker_requests import WorkerScreen

FIRST_STEPS = {CONSENT_FIRST.reason: "consent", WARM_UP_FIRST.reason: "warm-up"}
CompletionCode = Annotated[str | None, Field(description="For a worker from Prolific, once they may finish.")]


class ClaimOut(Schema):
    id: int
    name: str
    value: str | None = Field(None, alias="value.name")
    details: dict[str, str]


class LookalikeOut(ClaimOut):
    id: int


class SameNameQuestionOut(Schema):
    """Is the name just sent the same as one of these? Without a reply, the requester decides."""

    entity_id: int
    lookalikes: list[LookalikeOut]


class TaskOut(Schema):
    id: int
    values: list[str] | None = Field(description="Those asked for, or null for any.")
    avoid: list[str] = Field(description="Names that the campaign already has.")
    check: ClaimOut | None = Field(alias="entity", description="If set, give a verdict on this, not a name.")
    alternatives: list[ClaimOut] = Field(
        description="Show these with a check. A worker who cannot tell may judge one of them instead."
    )
    reward: Money
    expires_at: datetime

    @staticmethod
    def resolve_alternatives(task: Task) -> list[Entity]:
        return alternatives_of(task)


class WaitOut(Schema):
    reason: str
    final: bool = Field(description="False if it is worth asking again.")
    first: Literal["consent", "warm-up"] | None = Field(description="What the worker must do to go on.")

    @staticmethod
    def resolve_first(wait: Wait) -> str | None:
        return FIRST_STEPS.get(wait.reason)


class TurnOut(Schema):
    receipt: str = Field(description="A word on what was just sent.")
    accepted: bool = Field(description="Whether that was a new name or verdict.")
    question: SameNameQuestionOut | None
    task: TaskOut | None
    wait: WaitOut | None = Field(description="Why there is no task.")
    completion_code: CompletionCode

    @staticmethod
    def resolve_question(turn: WorkerScreen) -> dict[str, object] | None:
        if not turn.lookalikes:
            return None
        return {
            "entity_id": turn.lookalikes[0].entity_id,
            "lookalikes": [pair.other for pair in turn.lookalikes],
        }

    @staticmethod
    def resolve_task(turn: WorkerScreen) -> Task | None:
        return turn.next if isinstance(turn.next, Task) else None

    @staticmethod
    def resolve_wait(turn: WorkerScreen) -> Wait | None:
        return turn.next if isinstance(turn.next, Wait) else None

    @staticmethod
    def resolve_completion_code(turn: WorkerScreen) -> str | None:
        resting = isinstance(turn.next, Wait) and turn.next.reason not in FIRST_STEPS
        return completion_code(turn.worker, resting=resting)


def completion_code(worker: Worker, *, resting: bool) -> str | None:
    turned_away = worker.state in (Worker.State.UNQUALIFIED, Worker.State.BLOCKED)
    if worker.prolific_id and not turned_away and (resting or worker.contributed):
        return worker.campaign.prolific_code or None
    return None
