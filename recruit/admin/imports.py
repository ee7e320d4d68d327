from django.contrib import admin

from muster.admin import ServiceAdmin, service_action, with_confirmation
from recruit.admin.actions import workspace_of
from recruit.admin.large import LargeTableAdmin
from recruit.models import Fetch, FetchedRecord, Import, Repeat
from recruit.services.imports import fetching, imports


@admin.register(Import)
class ImportAdmin(ServiceAdmin):
    list_display = ["title", "workspace", "pool", "state", "added", "skipped", "created_at", "error"]
    list_filter = ["state", "workspace"]
    search_fields = ["title", "pool__name", "error"]
    actions = [
        with_confirmation(service_action(imports.undo, "Undo")),
        with_confirmation(service_action(imports.abandon, "Stop waiting for an answer")),
    ]


@admin.register(Fetch)
class FetchAdmin(ServiceAdmin):
    list_display = ["__str__", "job__state", "job__error"]
    list_filter = ["network"]
    list_select_related = ["pool", "job"]
    search_fields = ["pool__name"]
    fields = ["pool", "job", "network", "request"]
    actions = [service_action(fetching.resume, "Resume", workspace_of)]


@admin.register(FetchedRecord)
class FetchedRecordAdmin(LargeTableAdmin):
    list_display = ["id", "kind", "author_id", "origin"]


@admin.register(Repeat)
class RepeatAdmin(LargeTableAdmin):
    list_display = ["id", "post_id", "origin"]
