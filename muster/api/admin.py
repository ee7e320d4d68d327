from django.contrib import admin

from muster.admin import ServiceAdmin, service_action, with_confirmation
from muster.api import keys
from muster.api.models import ApiKey


@admin.register(ApiKey)
class ApiKeyAdmin(ServiceAdmin):
    list_display = ["name", "workspace", "role", "created_at", "used_at"]
    list_filter = ["role"]
    search_fields = ["name", "ending", "workspace__name"]
    actions = [with_confirmation(service_action(keys.revoke, "Revoke"))]
