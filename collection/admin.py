from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse

from collection import models
from collection.services.campaigns import campaigns, references
from collection.services.curating import curation
from collection.services.workers import workers
from muster.admin import MAX_CONFIRMED_ROWS, ServiceAdmin, service_action, with_confirmation
from muster.workspaces.access import Actor
from muster.workspaces.models import Workspace
from recruit.admin.actions import confirmation_page, with_ticked_matches
from recruit.services.people import people


def campaign_workspace(row: Any) -> Workspace:
    workspace: Workspace = row.campaign.workspace
    return workspace


def pause(actor: Actor, campaign: models.Campaign) -> None:
    campaigns.set_state(actor, campaign, models.Campaign.State.PAUSED)


def close(actor: Actor, campaign: models.Campaign) -> None:
    campaigns.set_state(actor, campaign, models.Campaign.State.CLOSED)


@admin.register(models.Campaign)
class CampaignAdmin(ServiceAdmin):
    list_display = ["title", "workspace", "state", "size", "policy", "spent", "created_at"]
    list_filter = ["state", "policy"]
    search_fields = ["title", "noun"]
    exclude = ["open_token"]
    actions = [
        service_action(pause, "Pause"),
        with_confirmation(service_action(close, "Close"), "No new question is asked."),
        with_confirmation(service_action(campaigns.delete, "Delete, with its workers and answers")),
    ]


@admin.register(models.Logo)
class LogoAdmin(ServiceAdmin):
    list_display = ["campaign", "digest"]
    search_fields = ["campaign__title"]


@admin.register(models.Value)
class ValueAdmin(ServiceAdmin):
    list_display = ["name", "campaign", "attribute", "quota", "dry"]
    list_filter = ["dry"]
    search_fields = ["name", "campaign__title"]


@admin.register(models.Combination)
class CombinationAdmin(ServiceAdmin):
    list_display = ["name", "campaign"]
    search_fields = ["name", "campaign__title"]


@admin.register(models.Worker)
class WorkerAdmin(ServiceAdmin):
    list_display = ["__str__", "pseudonym", "campaign", "origin", "state", "contributed", "earned"]
    list_select_related = ["person", "campaign"]
    list_filter = ["state", "origin", "opted_out", "simulated"]
    search_fields = [*workers.SEARCHED, *workers.ADDRESSES, "campaign__title"]
    exclude = ["token", "stop_token"]
    actions = [
        with_confirmation(
            service_action(workers.block, "Block", campaign_workspace),
            "Entities that only they stand behind leave the list, and unpaid credit for those is taken back.",
        ),
        service_action(workers.reinstate, "Reinstate", campaign_workspace),
        with_confirmation(service_action(workers.revoke, "Revoke the link", campaign_workspace)),
        "erase",
    ]

    @admin.action(description="Erase", permissions=["operate"])
    def erase(self, request: HttpRequest, rows: QuerySet[models.Worker]) -> TemplateResponse | None:
        """Erase the workers. One who came from a pool is erased as a person, along with their posts."""

        def erase_worker(actor: Actor, worker: models.Worker) -> None:
            if worker.person:
                with_ticked_matches(people.erase, request)(actor, worker.person)
            else:
                workers.forget(actor, worker)

        if request.POST.get("confirmed"):
            service_action(erase_worker, "Erase", campaign_workspace)(self, request, rows)
            return None
        persons = {worker: worker.person for worker in rows[:MAX_CONFIRMED_ROWS]}
        return confirmation_page(request, "Erase", people.erase, persons)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[models.Worker], search_term: str
    ) -> tuple[QuerySet[models.Worker], bool]:
        return super().get_search_results(request, queryset, workers.without_alias_prefix(search_term))


@admin.register(models.Consent)
class ConsentAdmin(ServiceAdmin):
    list_display = ["__str__", "at"]
    list_select_related = ["worker"]
    search_fields = ["worker__pseudonym"]


@admin.register(models.Task)
class TaskAdmin(ServiceAdmin):
    list_display = ["__str__", "campaign", "state", "reward", "expires_at"]
    list_filter = ["state"]
    search_fields = ["=worker__pseudonym"]


@admin.register(models.Entity)
class EntityAdmin(ServiceAdmin):
    list_display = ["name", "combination", "campaign", "state", "mentions"]
    list_filter = ["state"]
    search_fields = ["name"]
    actions = [
        service_action(curation.reject, "Reject", campaign_workspace),
        service_action(curation.restore, "Restore", campaign_workspace),
        service_action(curation.unmerge, "Undo the merge", campaign_workspace),
    ]


@admin.register(models.Block)
class BlockAdmin(ServiceAdmin):
    list_display = ["key", "entity"]
    search_fields = ["entity__name"]


@admin.register(models.Answer)
class AnswerAdmin(ServiceAdmin):
    list_display = ["name", "combination", "campaign", "outcome", "credit", "created_at"]
    list_filter = ["outcome"]
    search_fields = ["name"]


@admin.register(models.Review)
class ReviewAdmin(ServiceAdmin):
    list_display = ["entity", "other", "campaign", "reason"]
    search_fields = ["entity__name", "other__name"]


@admin.register(models.LedgerEntry)
class LedgerEntryAdmin(ServiceAdmin):
    list_display = ["at", "campaign", "worker__pseudonym", "amount", "reason"]
    search_fields = ["=worker__pseudonym", "campaign__title"]
    list_select_related = ["worker", "campaign"]


@admin.register(models.Payout)
class PayoutAdmin(ServiceAdmin):
    list_display = ["__str__", "campaign", "kind", "total", "at"]
    list_filter = ["kind"]
    search_fields = ["campaign__title"]


@admin.register(models.Payment)
class PaymentAdmin(ServiceAdmin):
    list_display = ["payout", "worker__pseudonym", "amount"]
    list_select_related = ["payout", "worker"]
    search_fields = ["=worker__pseudonym"]


@admin.register(models.InvitationText)
class InvitationTextAdmin(ServiceAdmin):
    list_display = ["campaign", "subject"]
    search_fields = ["campaign__title"]


@admin.register(models.Batch)
class BatchAdmin(ServiceAdmin):
    list_display = ["campaign", "channel", "reminder", "created_at"]
    list_filter = ["channel", "reminder"]
    search_fields = ["campaign__title"]
    exclude = ["sealed_token"]


@admin.register(models.Message)
class MessageAdmin(ServiceAdmin):
    list_display = ["__str__", "worker__pseudonym", "reminder", "state", "tried_at", "error"]
    list_select_related = ["worker"]
    list_filter = ["state", "reminder"]
    search_fields = ["=worker__pseudonym"]


def remove_reference_list(actor: Actor, reference: models.ReferenceList) -> None:
    if reference.campaign:
        references.remove(actor, reference.campaign)


@admin.register(models.ReferenceList)
class ReferenceListAdmin(ServiceAdmin):
    list_display = ["name", "campaign", "row_count", "other_names", "created_at"]
    search_fields = ["name", "campaign__title"]
    actions = [
        with_confirmation(
            service_action(remove_reference_list, "Remove"), "Its campaign's entities lose their ids."
        )
    ]


@admin.register(models.ReferenceRow)
class ReferenceRowAdmin(ServiceAdmin):
    list_display = ["name", "identifier", "reference_list"]
    search_fields = ["name", "identifier"]


@admin.register(models.ReferenceName)
class ReferenceNameAdmin(ServiceAdmin):
    list_display = ["key", "identifier", "reference_list"]
    search_fields = ["key", "identifier"]


@admin.register(models.Guess)
class GuessAdmin(ServiceAdmin):
    list_display = ["__str__", "worker"]
    list_select_related = ["worker__person"]
    search_fields = ["worker__pseudonym"]
