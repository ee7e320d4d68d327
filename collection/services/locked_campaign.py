"""A campaign under its lock: the one place that hands out and takes back the places in its list."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Count, Q

from collection.models import Campaign, Entity, Value
from collection.policies import Progress, make_policy
from collection.services.paying import ledger
from muster import locking, queries
from muster.errors import MusterError
from muster.webhooks.services import announce
from muster.workspaces.access import Actor
from muster.workspaces.models import Role

COMMON_NAMES = 40


class LockedCampaign:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        values = queries.select(Value, "campaign_id = %s ORDER BY position", campaign.pk)
        self.values = {value.pk: value for value in values}
        self.policy = make_policy(campaign.policy, estimator=campaign.estimator, selector=campaign.selector)

    @property
    def progress(self) -> Progress:
        values = self.values.values()
        return Progress(
            {value.name: value.quota for value in values},
            {value.name: value.collected for value in values},
            {value.name: value.common_names for value in values},
        )

    def value_named(self, name: str) -> Value:
        wanted = " ".join(name.split()).casefold()
        for value in self.values.values():
            if value.name.casefold() == wanted:
                return value
        attribute = self.campaign.attribute
        fault = (
            f"“{name[:100]}” is not one of the choices for {attribute}."
            if wanted
            else f"Choose its {attribute}."
        )
        raise MusterError(fault, field="value")

    def take_place(self, value: Value) -> Entity.State:
        """Give a new entity a place if there is one, and say what it becomes."""
        if not self.policy.collects(self.progress, value.name):
            return Entity.State.SPARE
        value.collected += 1
        return Entity.State.COLLECTED

    def note_name(self, value: Value, entity: Entity) -> None:
        """Keep the value's most given names current, without reading its entities, and save the value."""
        names = dict(value.common_names) | {entity.name: entity.mentions}
        value.common_names = sorted(names.items(), key=lambda name: -name[1])[:COMMON_NAMES]
        queries.update(value, "collected", "common_names")

    def update_list(self) -> None:
        """After any change but a new answer: recount, move entities in or out of spare, and set the state."""
        entities = self.campaign.entities
        collected = entities.filter(state=Entity.State.COLLECTED)
        spare = entities.filter(state=Entity.State.SPARE)
        quotas = [(Q(value=value), value.quota) for value in self.values.values()]
        limits = [(Q(), self.campaign.size)] if self.policy.keeps_surplus else quotas
        for scope, limit in limits:
            room = limit - collected.filter(scope).count()
            if room > 0:
                oldest = spare.filter(scope).order_by("pk")[:room]
                Entity.objects.filter(pk__in=oldest).update(state=Entity.State.COLLECTED)
            elif room < 0:
                newest = collected.filter(scope).order_by("-pk")[:-room]
                Entity.objects.filter(pk__in=newest).update(state=Entity.State.SPARE)

        counts = dict(collected.values_list("value").annotate(Count("pk")))
        for value in self.values.values():
            value.collected = counts.get(value.pk, 0)
            standing = value.entities.filter(state__in=Entity.STANDING).order_by("-mentions", "pk")
            value.common_names = list(standing.values_list("name", "mentions")[:COMMON_NAMES])
        Value.objects.bulk_update(self.values.values(), ["collected", "common_names"])
        self.update_state()
        ledger.reverse_held_credit(self.campaign)
        ledger.credit_waiting_answers(self.campaign)

    def update_state(self) -> None:
        campaign, complete = self.campaign, self.policy.is_complete(self.progress)
        if complete and campaign.state == Campaign.State.RUNNING:
            campaign.state = Campaign.State.COMPLETE
            payload = {"id": campaign.pk, "title": campaign.title, "size": campaign.size}
            announce(campaign.workspace, "campaign.completed", payload)
        elif not complete and campaign.state == Campaign.State.COMPLETE:
            campaign.state = Campaign.State.RUNNING
        else:
            return
        campaign.save(update_fields=["state"])


@contextmanager
def lock_campaign(campaign_id: int) -> Iterator[LockedCampaign]:
    with locking.locked(Campaign, campaign_id) as campaign:
        yield LockedCampaign(campaign)


@contextmanager
def editing(actor: Actor, campaign_id: int) -> Iterator[LockedCampaign]:
    """Lock the campaign for a requester's change, and settle its list afterwards."""
    with lock_campaign(campaign_id) as locked:
        actor.require(Role.EDITOR, locked.campaign.workspace_id)
        yield locked
        locked.update_list()
