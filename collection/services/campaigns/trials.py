"""Trying a campaign as a worker. A trial runs in a hidden copy, so nothing in it counts for the campaign."""

from django.utils import timezone

from collection.models import Campaign, Entity, Worker
from collection.models.money import ZERO
from collection.services.campaigns import attributes, campaigns
from collection.services.curating import known, reference_links
from collection.services.inviting import samples
from collection.services.locked_campaign import LockedCampaign, lock_campaign
from muster.workspaces.access import Actor
from muster.workspaces.models import Role

# This many loaded names hold the longest warm-up, and can still be copied within one request.
MOST_KNOWN_NAMES = 300


def begin(actor: Actor, campaign: Campaign) -> Worker:
    """Start a trial afresh, on the present terms, and return its worker, who keeps the last trial's link."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    with lock_campaign(campaign.pk) as locked:
        worker = samples.stand_in(locked.campaign)
        if earlier := Worker.objects.filter(campaign__trial_of=campaign.pk).first():
            worker.token, worker.stop_token = earlier.token, earlier.stop_token
        campaigns.discard_trial(campaign)
        # Nobody else takes part who could confirm their names.
        worker.campaign, worker.vouched = _copy(locked.campaign), True
        worker.save()
    return worker


def send_test(actor: Actor, campaign: Campaign) -> str:
    """Mail the invitation to the actor, with a link to a trial, and return their address."""
    address = samples.own_address(actor)
    samples.send_test(actor, campaign, begin(actor, campaign), address)
    return address


def _copy(campaign: Campaign) -> Campaign:
    copy = Campaign.objects.get(pk=campaign.pk)
    copy.pk, copy.trial_of, copy.state = None, campaign, Campaign.State.RUNNING
    copy.crowd, copy.open_token, copy.public_token, copy.remind_after_days = None, "", "", None
    copy.spent, copy.checks_given, copy.checks_on_held, copy.plan = ZERO, 0, 0, {}
    copy.collected, copy.counts = 0, {}
    copy.created_at = copy.plan_due_at = timezone.now()
    if copy.is_past_closing:
        copy.closes_on = None
    copy.save(force_insert=True)
    attributes.copy_values(campaign, copy)
    locked = LockedCampaign(copy)
    loaded = campaign.entities.filter(state=Entity.State.KNOWN).order_by("-in_qualification", "pk")
    for entity in loaded.select_related("combination")[:MOST_KNOWN_NAMES]:
        known.add(locked, entity.name, entity.values, entity.in_qualification)
    if copy.reference_list:
        for entity in copy.entities.all():
            reference_links.link_if_clear(locked, copy.reference_list, entity)
    locked.update_list()
    return copy
