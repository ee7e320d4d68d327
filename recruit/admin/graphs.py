from django.contrib import admin

from muster.admin import ServiceAdmin, service_action, with_confirmation
from recruit.admin.large import LargeTableAdmin
from recruit.models import LiveGraph, LookUp, StoredGraph
from recruit.services.graphs import graphs, look_up_cache, look_ups


@admin.register(StoredGraph)
class StoredGraphAdmin(ServiceAdmin):
    list_display = ["name", "workspace", "kind", "language", "state", "concept_count", "job__error"]
    list_filter = ["ready", "kind", "language", "workspace"]
    list_select_related = ["workspace", "job"]
    search_fields = ["name"]
    actions = [with_confirmation(service_action(graphs.delete, "Delete, and relink its pools"))]


@admin.register(LiveGraph)
class LiveGraphAdmin(ServiceAdmin):
    list_display = ["pool", "service", "pool__workspace"]
    list_filter = ["service", "pool__workspace"]
    list_select_related = ["pool__workspace"]
    search_fields = ["pool__name"]
    fields = ["pool", "service", "contact", "folder"]
    actions = [
        with_confirmation(service_action(service, description, lambda graph: graph.pool.workspace))
        for service, description in [
            (look_ups.start, "Send more phrases to the service"),
            (look_up_cache.empty, "Empty the cache"),
            (look_ups.turn_off, "Turn off"),
        ]
    ]


@admin.register(LookUp)
class LookUpAdmin(LargeTableAdmin):
    list_display = ["phrase", "found", "graph", "language", "created_at"]
    list_filter = ["found", "graph__service"]
    list_select_related = ["graph__pool"]
    search_fields = ["phrase", "graph__pool__name"]
    actions = [service_action(look_up_cache.forget, "Forget", lambda row: row.graph.pool.workspace)]
