"""Whether the open link has a place for somebody."""

from collection.models import Campaign, Worker
from collection.services.working.assigning import STOPPED
from collection.statuses import Wait
from collection.wording import STATUS_TEXT


def refusal(campaign: Campaign, prolific_id: str = "") -> str:
    """Why they cannot join, or nothing if they can. A worker from Prolific can always come back."""
    if prolific_id.isalnum() and campaign.workers.filter(prolific_id__iexact=prolific_id).exists():
        return ""
    if stopped := STOPPED.get(campaign.current_state):
        return STATUS_TEXT[stopped]
    if campaign.out_of_money:
        return STATUS_TEXT[Wait.BUDGET_SPENT]
    if campaign.workers.filter(origin__in=Worker.SELF_JOINED).count() >= campaign.open_places:
        return "All the places have been taken. Thank you for coming."
    return ""
