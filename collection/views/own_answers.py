"""The pages on which a worker sees their own answers, and corrects one."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from collection.services.working import own_answers
from collection.services.working.worker_requests import find_worker
from collection.views.work import show, show_correction, token_view
from muster.web.forms import by_id

ANSWERS_A_PAGE = 50


@token_view
def page(request: HttpRequest, token: str) -> HttpResponse:
    worker = find_worker(token)
    if "correct" in request.GET:
        return show_correction(worker, by_id(request.GET["correct"]))
    answers = Paginator(own_answers.newest_first(worker), ANSWERS_A_PAGE).get_page(request.GET.get("page"))
    return show(
        "answers",
        worker.campaign,
        worker=worker,
        page=answers,
        rows=own_answers.described(worker, answers),
        earned_by_checks=own_answers.earned_by_checks(worker),
        minutes=own_answers.TIME_TO_CORRECT.seconds // 60,
    )
