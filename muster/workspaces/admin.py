from django.contrib import admin

from muster.admin import ServiceAdmin
from muster.workspaces.models import AccessLink, AuditEvent, Membership, Workspace


@admin.register(Workspace)
class WorkspaceAdmin(ServiceAdmin):
    list_display = ["name", "slug", "created_at"]
    search_fields = ["name", "slug"]


@admin.register(Membership)
class MembershipAdmin(ServiceAdmin):
    list_display = ["user", "workspace", "role"]
    list_filter = ["role"]
    search_fields = ["user__username", "workspace__name"]


@admin.register(AccessLink)
class AccessLinkAdmin(ServiceAdmin):
    list_display = ["purpose", "workspace", "email", "role", "expires_at"]
    list_filter = ["purpose"]
    search_fields = ["email"]


@admin.register(AuditEvent)
class AuditEventAdmin(ServiceAdmin):
    list_display = ["at", "workspace", "actor", "action", "subject"]
    list_filter = ["workspace"]
    search_fields = ["actor", "action", "subject"]
