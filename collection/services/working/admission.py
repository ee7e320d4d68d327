"""Whether the open link has a place for somebody."""

from collection.models import Campaign, Worker
from collection.services.working.assigning import BUDGET_SPENT, STOPPED


def refusal(campaign: Campaign, prolific_id: str = "") -> str:
    """Why they cannot join, or nothing if they can. A worker from Prolific can always come back."""
    if prolific_id.isalnum() and campaign.workers.filter(prolific_id__iexact=prolific_id).exists():
        return ""
    if campaign.state != Campaign.State.RUNNING:
        return STOPPED[Campaign.State(campaign.state)].reason
    if campaign.out_of_money:
        return BUDGET_SPENT.reason
    if campaign.workers.exclude(origin=Worker.Origin.POOL).count() >= campaign.open_places:
        return "All the places have been taken. Thank you for coming."
    return ""
