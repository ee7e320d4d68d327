from django.contrib import admin

from muster.admin import ServiceAdmin, service_action, with_confirmation
from recruit.models import Pool
from recruit.services.pools import pools


@admin.register(Pool)
class PoolAdmin(ServiceAdmin):
    list_display = ["name", "workspace", "language", "person_count", "post_count", "created_at"]
    list_filter = ["workspace", "language"]
    search_fields = ["name"]
    actions = [
        service_action(pools.rebuild, "Rebuild the index"),
        with_confirmation(service_action(pools.delete, "Delete, with its people, posts and crowds")),
    ]
