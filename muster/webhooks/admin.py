from django.contrib import admin

from muster.admin import ServiceAdmin, service_action, with_confirmation
from muster.webhooks import services
from muster.webhooks.models import Webhook


@admin.register(Webhook)
class WebhookAdmin(ServiceAdmin):
    list_display = ["__str__", "workspace", "owner", "tried_at", "error"]
    search_fields = ["url", "workspace__name"]
    actions = [
        service_action(services.ping, "Send a test"),
        with_confirmation(service_action(services.delete, "Delete")),
    ]
