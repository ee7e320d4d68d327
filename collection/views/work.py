"""Workers' pages. They use no cookie and need no script, and a GET changes nothing."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from collection.fields import DETAIL_PREFIX, VALUE_PREFIX
from collection.models import Campaign, StopLink, Task, Worker
from collection.presentation.questions import question_text
from collection.presentation.status_texts import status_text
from collection.services.curating.cleaning import TypedValues
from collection.services.workers import workers
from collection.services.working import (
    admission,
    answering,
    assigning,
    checks,
    comparing,
    consent,
    correcting,
    own_answers,
    resolving,
    warm_up,
)
from collection.services.working.worker_requests import (
    REFUSALS,
    WorkerScreen,
    find_open_campaign,
    find_worker,
    identify_worker,
    open_task,
)
from collection.statuses import Wait
from collection.views.question import as_typed, question
from muster.errors import MusterError
from muster.web.addresses import client_address
from muster.web.forms import by_id, with_prefix

TokenView = Callable[[HttpRequest, str], HttpResponse]

HISTORY_ONLY = "private, no-cache"


def token_view(view: TokenView) -> TokenView:
    """The token in the address is the credential, so there is no CSRF to fear, but it must not leak."""

    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def wrapper(request: HttpRequest, token: str) -> HttpResponse:
        try:
            if "\0" in token:
                raise Http404
            response = view(request, token)
        except Http404:
            response = render(request, "collection/worker/unknown.html", status=404)
        response["Referrer-Policy"] = "no-referrer"
        # Back needs the browser's own copy of a page that answered a POST, or it offers to send that again.
        response.setdefault("Cache-Control", HISTORY_ONLY if request.method == "POST" else "no-store")
        return response

    return wrapper


def show(template: str, campaign: Campaign, **context: Any) -> HttpResponse:
    # Without the request, because these pages have no use for the context processors.
    page = render_to_string(f"collection/worker/{template}.html", {"campaign": campaign, **context})
    return HttpResponse(page, status=400 if context.get("error") else 200)


@token_view
def page(request: HttpRequest, token: str) -> HttpResponse:
    if request.method != "POST":
        return current(request, find_worker(token))
    try:
        return show_screen(request, act(identify_worker(token), request.POST))
    except PermissionDenied:
        return current(request, find_worker(token))
    except MusterError as error:
        if request.POST.get("action") == "correct":
            task_id = by_id(request.POST.get("task"))
            return show_correction(find_worker(token), task_id, request.POST.dict(), error)
        return current(request, find_worker(token), error)


def act(worker: Worker, sent: QueryDict) -> WorkerScreen:
    match sent.get("action"):
        case "answer":
            return answering.answer(worker, number(sent, "task"), *typed_answer(sent))
        case "correct":
            return correcting.correct(worker, number(sent, "task"), *typed_answer(sent))
        case "compare":
            same_as = number(sent, "same_as") if sent.get("same_as") else None
            return comparing.compare(worker, number(sent, "entity"), same_as)
        case "pass":
            return answering.pass_task(worker, number(sent, "task"))
        case "right" | "wrong" as verdict:
            return answering.judge(worker, number(sent, "task"), right=verdict == "right")
        case None if verdicts := [verdict for verdict in ("right", "wrong") if verdict in sent]:
            task, entity = number(sent, "task"), number(sent, verdicts[0])
            return answering.judge(worker, task, right=verdicts[0] == "right", entity_id=entity)
        case "agree":
            consent.agree(worker, sent.get("version", ""))
        case "qualify":
            labels = {entity.pk: sent.get(f"label.{entity.pk}", "") for entity in warm_up.questions(worker)}
            warm_up.submit(worker, number(sent, "attempt"), labels)
    return assigning.next_task(worker, remembered_more=sent.get("action") == "more")


def typed_answer(sent: QueryDict) -> tuple[str, TypedValues, dict[str, str], int | None]:
    values = with_prefix(sent, VALUE_PREFIX)
    details = with_prefix(sent, DETAIL_PREFIX)
    namesake = number(sent, "namesake") if "namesake" in sent else None
    return sent.get("name", ""), values or sent.get("value", ""), details, namesake


def number(sent: QueryDict, name: str) -> int:
    try:
        return int(sent.get(name, ""))
    except ValueError:
        raise MusterError(_("That page was incomplete. Please try again.")) from None


def current(request: HttpRequest, worker: Worker, error: MusterError | None = None) -> HttpResponse:
    """Where the worker stands. After an error, they get back what they typed."""
    campaign = worker.campaign
    context: dict[str, Any] = {"worker": worker, "error": error}
    if worker.state != Worker.State.ACTIVE:
        return show("rest", campaign, message=REFUSALS[worker.state], final=True, **context)
    held = open_task(worker)
    following = held if held and held.live else assigning.obstacle(campaign, worker)
    if following is Wait.CONSENT_FIRST and campaign.out_of_money:
        following = Wait.BUDGET_SPENT
    if following:
        return show_screen(request, WorkerScreen(worker, following), error)
    if error:
        return show_screen(request, assigning.next_task(worker), error)
    context["question"] = question_text(campaign.noun, campaign.scheme, None, campaign.question)
    return show("rest", campaign, message=_("Ready when you are."), **context)


def show_correction(
    worker: Worker, task_id: int, typed: dict[str, Any] | None = None, error: MusterError | None = None
) -> HttpResponse:
    campaign, answer = worker.campaign, own_answers.correctable_answer(worker, task_id)
    if answer is None:
        return show("no_correction", campaign, worker=worker, error=error)
    typed = typed or as_typed(campaign.scheme, answer)
    form = question(campaign, campaign.scheme, None, (), typed, error, resolving.not_asked(campaign))
    form["is_correction"] = True
    return show("task", campaign, worker=worker, task=answer.task, error=error, **form)


def show_terms(campaign: Campaign, **context: Any) -> HttpResponse:
    terms = consent.text_for(campaign)
    return show("consent", campaign, terms=terms, version=consent.version_of(terms), **context)


def show_offer(campaign: Campaign, prolific_id: str, **context: Any) -> HttpResponse:
    """The terms behind the open link, unless agreeing to them would be in vain."""
    if refusal := admission.refusal(campaign, prolific_id):
        return show("no_place", campaign, refusal=refusal, can_mail=settings.MUSTER_CAN_MAIL, **context)
    return show_terms(campaign, **context)


def show_screen(request: HttpRequest, screen: WorkerScreen, error: MusterError | None = None) -> HttpResponse:
    campaign, following = screen.worker.campaign, screen.next
    context: dict[str, Any] = {"worker": screen.worker, "screen": screen, "error": error}
    if screen.lookalikes:
        return show(
            "compare", campaign, entity=screen.lookalikes[0].entity, pairs=screen.lookalikes, **context
        )
    if following is Wait.CONSENT_FIRST:
        return show_terms(campaign, **context)
    if following is Wait.WARM_UP_FIRST:
        return show("warm_up", campaign, questions=warm_up.questions(screen.worker), **context)
    if isinstance(following, Wait):
        context |= {
            "message": status_text(following),
            "final": following.final,
            "waiting": not following.final,
            "is_thanked": following.final or following is Wait.UNCONFIRMED,
        }
        return show("rest", campaign, exhausted=following is Wait.NOTHING_LEFT, **context)
    if following.entity_id:
        return show(
            "check", campaign, task=following, alternatives=checks.alternatives_of(following), **context
        )
    follow_up = context["follow_up"] = screen.follow_up
    typed = request.POST.dict() if error or follow_up else {}
    if follow_up and follow_up.namesakes:
        carried = {key: text for key, text in typed.items() if key != "namesake"}
        return show("namesakes", campaign, task=following, carried=carried, **context)
    omitted = resolving.not_asked(campaign, follow_up)
    form = question(campaign, campaign.scheme, following.values, following.excluded, typed, error, omitted)
    form["is_correction"] = following.state == Task.State.ANSWERED
    return show("task", campaign, task=following, avoid=" · ".join(following.avoid), **form, **context)


@token_view
def join(request: HttpRequest, token: str) -> HttpResponse:
    campaign = find_open_campaign(token)
    prolific_id, session = request.GET.get("PROLIFIC_PID", "").strip(), request.GET.get("SESSION_ID", "")
    if request.method != "POST":
        response = show_offer(campaign, prolific_id)
        # Going back then finds the same form, and sending it again leads to the same worker.
        response["Cache-Control"] = HISTORY_ONLY
        return response
    try:
        worker = consent.join(
            campaign,
            request.POST.get("version", ""),
            client_address(request),
            prolific_id,
            session,
            request.POST.get("contact", ""),
        )
    except MusterError as error:
        return show_offer(campaign, prolific_id, error=error, contact=request.POST.get("contact", ""))
    with suppress(PermissionDenied):  # Somebody who comes back from Prolific may have been blocked.
        # A GET gives out no task, so the first is given here, for the worker's own page to show.
        assigning.next_task(worker)
    return redirect(worker.path)


@token_view
def stop(request: HttpRequest, token: str) -> HttpResponse:
    is_confirmed = request.method == "POST"
    if worker := Worker.objects.filter(stop_token=token).first():
        translation.activate(worker.campaign.language)
        if is_confirmed:
            workers.opt_out(worker)
        return show("stop", worker.campaign, done=is_confirmed or worker.opted_out)
    link = get_object_or_404(StopLink, token=token)
    if is_confirmed:
        workers.follow_stop_link(link)
    unnamed = Campaign(workspace=link.workspace, title=link.workspace.name)
    return show("stop", unnamed, done=is_confirmed or not link.record)
