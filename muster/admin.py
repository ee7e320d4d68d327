"""What the admin console's pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse

from muster.errors import MusterError
from muster.workspaces.access import Actor
from muster.workspaces.models import Workspace

MAX_CONFIRMED_ROWS = 200

admin.site.site_header = admin.site.site_title = "Muster admin console"
admin.site.index_title = "Everything on this site"


class ServiceAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Rows can be read here, but change only through actions, which call the services."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def get_list_select_related(self, request: HttpRequest) -> Any:
        """Join only the relations that are shown. Django would join all, which PostgreSQL is slow to plan."""
        shown = [
            field.name for field in self.opts.fields if field.is_relation and field.name in self.list_display
        ]
        return self.list_select_related or shown

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_operate_permission(self, request: HttpRequest) -> bool:
        return bool(getattr(request.user, "is_superuser", False))


def service_action(
    service: Callable[[Actor, Any], object],
    description: str,
    workspace_of: Callable[[Any], Workspace] = lambda row: row.workspace,
) -> Callable[..., None]:
    """An admin action that calls `service(actor, row)` for each chosen row."""

    def action(model_admin: ServiceAdmin, request: HttpRequest, rows: QuerySet[Any]) -> None:
        for row in rows:
            try:
                service(Actor.operator(workspace_of(row), request.user.get_username()), row)
                messages.success(request, f"{description}: {row}")
            except MusterError as error:
                messages.error(request, f"{row}: {error}")

    action.__name__ = service.__name__
    return admin.action(description=description, permissions=["operate"])(action)


def with_confirmation(
    action: Callable[..., None], consequence: str = "This cannot be undone."
) -> Callable[..., TemplateResponse | None]:
    """Wrap an action in a confirmation page. Only the rows that the page listed are acted on."""

    @wraps(action)
    def ask(model_admin: ServiceAdmin, request: HttpRequest, rows: QuerySet[Any]) -> TemplateResponse | None:
        if request.POST.get("confirmed"):
            action(model_admin, request, rows)
            return None
        context = {
            **model_admin.admin_site.each_context(request),
            "title": f"{vars(action)['short_description']}?",
            "consequence": consequence,
            "action": action.__name__,
            "rows": rows[:MAX_CONFIRMED_ROWS],
        }
        return TemplateResponse(request, "admin/confirm.html", context)

    return ask
