import logging

from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.cookie import CookieStorage
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from muster.submissions.records import SubmissionRecord
from muster.submissions.refusals import refused
from muster.submissions.tags import FIELD
from muster.web.middleware import Handler

logger = logging.getLogger(__name__)

REPEATED = "That form had already been sent, so nothing was done a second time."


def submit_once(get_response: Handler) -> Handler:
    """Answer a repeated form with its first response. This wraps the middleware that sets cookies."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not is_submission(request):
            return get_response(request)
        record = SubmissionRecord(request)
        while not record.claim():
            try:
                first = record.wait_for_response()
            except TimeoutError:
                return render(request, "already_sent.html", status=409)
            if first:
                return replay_response(request, *first)
        refused.set(False)
        response = get_response(request)
        is_download = response.streaming or "Content-Disposition" in response
        try:
            # A refusal or a failure may be tried again, and a download is made afresh.
            if refused.get() or response.status_code >= 400 or is_download:
                record.release()
            else:
                record.keep(response, session_of(request))
        except Error as error:  # The view's own response says more than an error page would.
            logger.warning("The response to a form could not be stored: %s", error)
        return response

    return middleware


def is_submission(request: HttpRequest) -> bool:
    """Whether this is a form with an id. htmx is excluded, as its page may rightly send the same again."""
    if request.method != "POST" or request.path_info.startswith("/api/") or "HX-Request" in request.headers:
        return False
    return FIELD in request.POST


def session_of(request: HttpRequest) -> str:
    return request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")


def replay_response(request: HttpRequest, response: HttpResponse, first_session: str) -> HttpResponse:
    if "Location" not in response:
        # The page may show a secret, which the next user of the browser must not get by going back.
        return response if session_of(request) == first_session else redirect("home")
    if "csrfmiddlewaretoken" in request.POST:  # Workers get no cookies.
        # The notice joins the messages of the first response, which the browser may never have received.
        request.COOKIES.update({name: cookie.value for name, cookie in response.cookies.items()})
        notices = CookieStorage(request)
        notices.add(messages.INFO, REPEATED)
        notices.update(response)
    return response
