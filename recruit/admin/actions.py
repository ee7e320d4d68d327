from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse

from muster.admin import ServiceAdmin
from muster.workspaces.models import Workspace
from recruit.models import Crowd, Fetch, Person

MOST_AT_ONCE = 200


def workspace_of(row: Crowd | Fetch | Person) -> Workspace:
    return row.pool.workspace


def asking_first(action: Callable[..., None]) -> Callable[..., TemplateResponse | None]:
    """The action, behind a page that lists the rows. Only rows that it has listed are acted on."""

    @wraps(action)
    def ask(model_admin: ServiceAdmin, request: HttpRequest, rows: QuerySet[Any]) -> TemplateResponse | None:
        if request.POST.get("confirmed"):
            action(model_admin, request, rows)
            return None
        context = {
            **model_admin.admin_site.each_context(request),
            "title": f"{vars(action)['short_description']}?",
            "action": action.__name__,
            "rows": rows[:MOST_AT_ONCE],
        }
        return TemplateResponse(request, "recruit/admin_confirm.html", context)

    return ask
