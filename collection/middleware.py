from django.http import HttpRequest, HttpResponse
from django.urls import resolve
from django.utils import translation

from muster.web.middleware import Handler

WORKER_PAGES = ("/answer/", "/join/")


def choose_language(get_response: Handler) -> Handler:
    """A worker is answered in their browser's language until a view activates their campaign's."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.removeprefix("/api").startswith(WORKER_PAGES):
            return get_response(request)
        with translation.override(translation.get_language_from_request(request), deactivate=True):
            response = get_response(request)
            response["Content-Language"] = str(translation.get_language())
            return response

    return middleware


def serve_workers(get_response: Handler) -> Handler:
    """Workers have no account or session, so their pages skip the middleware that comes after this."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(WORKER_PAGES):
            return get_response(request)
        match = request.resolver_match = resolve(request.path_info)
        response: HttpResponse = match.func(request, **match.kwargs)
        return response

    return middleware
