"""One shape for every error, whether a route, Ninja or Django finds it."""

from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import PermissionDenied, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import DataError
from django.http import Http404, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from ninja import Field, NinjaAPI, Schema
from ninja.errors import HttpError, ValidationError

from muster.errors import MusterError

MEANINGS = {
    400: "The request was understood, and refused.",
    401: "Send a valid key in the header “Authorization: Bearer KEY”.",
    403: "The key's role does not allow this.",
    404: "There is nothing at this address in the key's workspace.",
    405: "This address does not take that method.",
    413: "The request is too large.",
    422: "The input does not fit the schema.",
}
UNKNOWN_HOST = "The host name may be unknown. If this site has moved, its operator needs to set MUSTER_URL."


class Problem(Schema):
    detail: str = Field(description="What is wrong, in words to show a person.")
    field: str | None = Field(description="The input at fault, if it is a single one.")


def problem(status: int, detail: str = "", field: str | None = None) -> HttpResponse:
    detail = detail or MEANINGS.get(status, "Something went wrong inside Muster, and has been logged.")
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JsonResponse({"detail": detail, "field": field}, status=status, headers=headers)


def validation_problem(error: ValidationError) -> HttpResponse:
    first = error.errors[0]
    source, *place = first["loc"]
    # In a body, the first step is the name of the route's own argument.
    field = ".".join(map(str, place[1:] if source == "body" else place))
    return problem(422, f"{field or source}: {first['msg']}", field or None)


def unreadable_body_problem(cause: Exception) -> HttpResponse:
    return problem(422, f"The body cannot be read: {cause}")


def http_problem(error: HttpError) -> HttpResponse:
    if isinstance(error.__cause__, ValueError):
        return unreadable_body_problem(error.__cause__)
    return problem(error.status_code, "" if error.status_code == 401 else str(error))


def add_error_handlers(api: NinjaAPI) -> None:
    responders: dict[type[Exception], Callable[..., HttpResponse]] = {
        MusterError: lambda error: problem(400, str(error), error.field),
        PermissionDenied: lambda error: problem(403, str(error)),
        Http404: lambda error: problem(404),
        RequestDataTooBig: lambda error: problem(413, "A request can hold 2.5 MB, apart from its files."),
        TooManyFilesSent: lambda error: problem(
            413,
            f"A request can hold {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files. Send them as one zip file.",
        ),
        TooManyFieldsSent: lambda error: problem(413, "The request has too many fields."),
        MultiPartParserError: unreadable_body_problem,
        DataError: lambda error: problem(422, "A number or a text is too large to store."),
        OverflowError: lambda error: problem(422, "A number is too large."),
        ValidationError: validation_problem,
        HttpError: http_problem,
    }
    for kind, respond in responders.items():
        api.add_exception_handler(kind, lambda request, error, respond=respond: respond(error))  # type: ignore[misc]


def upload_limit_message() -> str:
    return f"This site takes uploads of up to {settings.MUSTER_MAX_UPLOAD_BYTES // 2**20:,} MB."


def as_problem(response: HttpResponse) -> HttpResponse:
    """Replace the body of an HTML error page with the API's JSON for the same status."""
    if response.status_code >= 400 and not response.get("Content-Type", "").startswith("application/json"):
        causes = {400: UNKNOWN_HOST, 413: upload_limit_message()}
        response.content = problem(response.status_code, causes.get(response.status_code, "")).content
        response["Content-Type"] = "application/json"
        response["Content-Length"] = len(response.content)
    return response
