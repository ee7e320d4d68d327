from django.contrib import admin

from muster.admin import ServiceAdmin, service_action, with_confirmation
from recruit.admin.actions import workspace_of
from recruit.models import Crowd, Seat
from recruit.services.crowds import crowds


@admin.register(Crowd)
class CrowdAdmin(ServiceAdmin):
    list_display = ["query", "pool", "method", "size", "created_at"]
    list_filter = ["method", "pool"]
    search_fields = ["query"]
    actions = [
        service_action(crowds.revise, "Form again", workspace_of),
        with_confirmation(service_action(crowds.delete, "Delete", workspace_of)),
    ]


@admin.register(Seat)
class SeatAdmin(ServiceAdmin):
    list_display = ["crowd", "rank", "person", "score"]
    list_select_related = ["crowd", "person"]
    search_fields = ["crowd__query", "person__name", "person__handle"]
    ordering = ["-crowd", "rank"]
