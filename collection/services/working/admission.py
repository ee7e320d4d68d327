"""Whether the open link has a place for somebody."""

from django.utils.translation import gettext as _

from collection.models import Campaign, Worker
from collection.presentation.status_texts import status_text
from collection.services.working.assigning import STOPPED
from collection.statuses import Wait


def refusal(campaign: Campaign, prolific_id: str = "") -> str:
    """Why they cannot join, or nothing if they can. A worker from Prolific can always come back."""
    if prolific_id.isalnum() and campaign.workers.filter(prolific_id__iexact=prolific_id).exists():
        return ""
    if stopped := STOPPED.get(campaign.current_state):
        return status_text(stopped)
    if campaign.out_of_money:
        return status_text(Wait.BUDGET_SPENT)
    if campaign.workers.filter(origin__in=Worker.SELF_JOINED).count() >= campaign.open_places:
        return _("All the places have been taken. Thank you for coming.")
    return ""
