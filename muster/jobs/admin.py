from django.contrib import admin

from muster.admin import ServiceAdmin, service_action
from muster.jobs import services
from muster.jobs.models import Job


@admin.register(Job)
class JobAdmin(ServiceAdmin):
    list_display = ["title", "workspace", "state", "attempt", "created_at", "error"]
    list_filter = ["state", "queue", "kind"]
    search_fields = ["title", "error"]
    actions = [service_action(services.retry, "Try again"), service_action(services.cancel, "Cancel")]
