from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from muster.api.errors import as_problem, upload_limit_message
from muster.web.middleware import Handler


def screen_requests(get_response: Handler) -> Handler:
    """Turn away what no view should see, and give errors under /api/ the API's shape."""

    def screen(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH", "")
        if length.isdecimal() and float(length) > settings.MUSTER_MAX_UPLOAD_BYTES:
            return render(request, "400.html", {"exception": upload_limit_message()}, status=413)
        if "\0" in request.path:  # PostgreSQL refuses NUL in a query.
            return render(request, "404.html", status=404)
        return get_response(request)

    def middleware(request: HttpRequest) -> HttpResponse:
        response = screen(request)
        if not request.path_info.startswith("/api/"):
            return response
        # A worker's requests have no Authorization header to keep them out of shared caches.
        response["Cache-Control"] = "no-store"
        return as_problem(response)

    return middleware
