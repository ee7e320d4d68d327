"""A worker's tasks. Each route answers with the next one, so that a name costs one request."""

from django.http import HttpRequest
from ninja import Field, Router

from collection.api.turns import TurnOut
from collection.models.entities import LONGEST_NAME
from collection.services.working import answering, assigning, comparing
from collection.services.working.worker_requests import WorkerScreen, identify_worker
from muster.api.schemas import Input, example

router = Router(tags=["tasks"], auth=None)


class AnswerIn(Input):
    name: str = Field(min_length=1, max_length=LONGEST_NAME)
    value: str = Field("", description="If the campaign has one attribute.")
    values: dict[str, str] = Field({}, description="By attribute. For a bin, give the number or date itself.")
    details: dict[str, str] = Field({}, description="The campaign's extra fields.")
    namesake: int | None = Field(None, description="The number of one in `follow_up`, or 0 for none of them.")


class ComparisonIn(Input):
    same_as: int | None = Field(description="The id of the lookalike that it is, or null if it is different.")


class VerdictIn(Input):
    right: bool
    entity_id: int | None = Field(None, description="One of the alternatives, if not about the check itself.")


@router.post("/answer/{token}/tasks", response=TurnOut)
def next_task(request: HttpRequest, token: str, remembered_more: bool = False) -> WorkerScreen:
    """The task that the worker holds, or a new one, or why they wait.

    With remembered_more, values that they passed on can be asked for again.
    """
    return assigning.next_task(identify_worker(token), remembered_more=remembered_more)


@router.post(
    "/answer/{token}/tasks/{int:task_id}/answer",
    response=TurnOut,
    openapi_extra=example(name="Grey heron", value="Marsh"),
)
def answer_task(request: HttpRequest, token: str, task_id: int, body: AnswerIn) -> WorkerScreen:
    """A repeat leaves the task open. Sending an answer twice counts it once.

    With a reference list the name is enough, unless the reply has a `follow_up`.
    """
    return answering.answer(
        identify_worker(token), task_id, body.name, body.values or body.value, body.details, body.namesake
    )


@router.post("/answer/{token}/entities/{int:entity_id}/compare", response=TurnOut)
def compare_name(request: HttpRequest, token: str, entity_id: int, body: ComparisonIn) -> WorkerScreen:
    """Reply to a `question`. The same name is a mention; a different one is credited after its review."""
    return comparing.compare(identify_worker(token), entity_id, body.same_as)


@router.post("/answer/{token}/tasks/{int:task_id}/pass", response=TurnOut)
def pass_task(request: HttpRequest, token: str, task_id: int) -> WorkerScreen:
    """“I don't know any”, or for a check “I can't tell”."""
    return answering.pass_task(identify_worker(token), task_id)


@router.post("/answer/{token}/tasks/{int:task_id}/verdict", response=TurnOut)
def give_verdict(request: HttpRequest, token: str, task_id: int, body: VerdictIn) -> WorkerScreen:
    """For a task that checks another worker's entity."""
    return answering.judge(identify_worker(token), task_id, right=body.right, entity_id=body.entity_id)
