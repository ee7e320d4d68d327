from http import HTTPStatus

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest, HttpResponse

from muster.admin import ServiceAdmin, service_action, with_confirmation
from muster.workspaces import deleting, demo, resets, team
from muster.workspaces.forms import AdminSignInForm
from muster.workspaces.models import AccessLink, AuditEvent, Membership, Workspace

admin.site.login_form = AdminSignInForm
admin.site.unregister([Group, User])


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    """Accounts come from invitations, and are switched off, since deleting one could lose a last owner."""

    list_display = ["username", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_active", "is_superuser"]
    fieldsets = [
        (None, {"fields": ["username", "email", "password", "is_active", "is_staff", "is_superuser"]})
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        """Stop operators from demoting themselves, so that the site keeps one, or promoting the demo."""
        if obj and demo.is_demo(obj):
            return ["username", "email", "is_staff", "is_superuser"]
        return ["is_active", "is_staff", "is_superuser"] if obj == request.user else []

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        response = super().user_change_password(request, id, form_url)
        if response.status_code == HTTPStatus.FOUND:
            resets.lift_lockout(User.objects.get(pk=id))
        return response

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return False


@admin.register(Workspace)
class WorkspaceAdmin(ServiceAdmin):
    list_display = ["name", "slug", "created_at", "deleting"]
    search_fields = ["name", "slug"]
    actions = [
        with_confirmation(service_action(deleting.delete, "Delete, with all that it holds", lambda row: row))
    ]


@admin.register(Membership)
class MembershipAdmin(ServiceAdmin):
    list_display = ["user", "workspace", "role"]
    list_filter = ["role"]
    search_fields = ["user__username", "workspace__name"]
    actions = [
        with_confirmation(
            service_action(team.remove, "Remove from the workspace"),
            "Their API keys, invitations and webhooks stop working.",
        )
    ]


@admin.register(AccessLink)
class AccessLinkAdmin(ServiceAdmin):
    list_display = ["purpose", "workspace", "email", "role", "expires_at"]
    list_filter = ["purpose"]
    search_fields = ["email"]
    actions = [with_confirmation(service_action(team.withdraw, "Withdraw"))]


@admin.register(AuditEvent)
class AuditEventAdmin(ServiceAdmin):
    list_display = ["at", "workspace", "actor", "action", "subject"]
    list_filter = ["workspace"]
    search_fields = ["actor", "action", "subject"]
