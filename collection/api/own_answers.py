"""A worker's own answers, and their corrections."""

from datetime import datetime
from functools import partial

from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from collection.api.money import Money
from collection.api.tasks import AnswerIn
from collection.api.turns import TurnOut
from collection.presentation.status_texts import fate_text
from collection.services.working import correcting, own_answers
from collection.services.working.own_answers import OwnAnswer
from collection.services.working.worker_requests import WorkerScreen, find_worker, identify_worker
from collection.statuses import AnswerFate
from muster.api.parsing import Detailed

router = Router(tags=["tasks"], auth=None)


class OwnAnswerOut(Schema):
    task_id: int = Field(alias="answer.task_id")
    name: str = Field(alias="answer.name")
    values: dict[str, str] = Field(alias="answer.values")
    details: dict[str, str] = Field(alias="answer.details")
    sent_at: datetime = Field(alias="answer.created_at")
    fate: AnswerFate
    fate_text: str
    credit: Money = Field(alias="answer.credit")
    pay_waits: bool = Field(description="Whether a credit may still come.")
    is_correctable: bool

    @staticmethod
    def resolve_fate_text(row: OwnAnswer) -> str:
        return fate_text(row.fate)


@router.get("/answer/{token}/answers", response=list[OwnAnswerOut])
@paginate
def list_own_answers(request: HttpRequest, token: str) -> Detailed:
    """What became of each of the worker's answers, newest first."""
    worker = find_worker(token)
    return Detailed(own_answers.newest_first(worker), partial(own_answers.described, worker))


@router.post("/answer/{token}/tasks/{int:task_id}/correction", response=TurnOut)
def correct_answer(request: HttpRequest, token: str, task_id: int, body: AnswerIn) -> WorkerScreen:
    """Send the whole answer again, while the list of answers says that it is correctable."""
    worker = identify_worker(token)
    return correcting.correct(
        worker, task_id, body.name, body.values or body.value, body.details, body.namesake
    )
