"""A campaign's public page, which shows its counts and its open link, and nothing about any worker."""

from dataclasses import dataclass

from django.shortcuts import get_object_or_404

from collection.models import Campaign
from collection.models.workers import new_token
from collection.services.locked_campaign import lock_campaign
from collection.services.working import admission
from muster.workspaces.access import Actor
from muster.workspaces.models import Role


@dataclass(frozen=True)
class PublicValue:
    attribute: str
    name: str
    quota: int
    collected: int


@dataclass(frozen=True)
class PublicProgress:
    campaign: Campaign
    values: list[PublicValue]
    join_link: str  # Empty unless anybody can join now.


def set_public(actor: Actor, campaign: Campaign, *, is_public: bool) -> None:
    """Publish the page, or take it down. A page that is published again has a new address."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    with lock_campaign(campaign.pk) as locked:
        locked.campaign.public_token = (locked.campaign.public_token or new_token()) if is_public else ""
        locked.campaign.save(update_fields=["public_token"])
        actor.audit("published the page of" if is_public else "took down the page of", campaign)


def progress(token: str) -> PublicProgress:
    campaign = get_object_or_404(Campaign.objects.exclude(public_token=""), public_token=token)
    collected = campaign.target.collected
    # A value without a quota may have been written in by a worker.
    values = [
        PublicValue(attribute.name, value.name, value.quota, collected[value.id])
        for attribute in campaign.scheme.balanced
        for value in attribute.values
        if value.quota
    ]
    # A Prolific study's link works only for somebody who comes from Prolific.
    is_open = campaign.open_token and not campaign.prolific_code and not admission.refusal(campaign)
    return PublicProgress(campaign, values, campaign.open_link if is_open else "")
