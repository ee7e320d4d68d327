"""A campaign under its lock, which keeps the stored list and its counts in step with the target."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Count

from collection.models import Campaign, Entity, Value
from collection.policies import NAMES_PER_VALUE, CommonNames, make_policy
from collection.services.paying import ledger
from collection.target import Target
from muster import locking
from muster.errors import MusterError
from muster.webhooks.services import announce
from muster.workspaces.access import Actor
from muster.workspaces.models import Role


class LockedCampaign:
    """Get one from `lock_campaign` to change a campaign. To read only, one can be made directly."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.values = {value.pk: value for value in Value.objects.filter(campaign=campaign.pk)}
        self.policy = make_policy(campaign.policy, estimator=campaign.estimator, selector=campaign.selector)

    @property
    def target(self) -> Target:
        values = self.values.values()
        return Target(
            quotas={value.key: value.quota for value in values},
            collected={value.key: value.collected for value in values},
            keeps_surplus=self.policy.keeps_surplus,
        )

    @property
    def common_names(self) -> CommonNames:
        return {value.key: value.common_names for value in self.values.values()}

    def value_named(self, name: str) -> Value:
        wanted = " ".join(name.split()).casefold()
        attribute = self.campaign.attribute
        if not wanted:
            raise MusterError(f"Choose its {attribute}.", field="value")
        for value in self.values.values():
            if value.name.casefold() == wanted:
                return value
        raise MusterError(f"“{name[:100]}” is not one of the choices for {attribute}.", field="value")

    def take_place(self, value: Value) -> Entity.State:
        """Count a new entity if the target accepts it, and return the state that it gets."""
        if not self.target.accepts(value.key):
            return Entity.State.SPARE
        value.collected += 1
        return Entity.State.COLLECTED

    def note_name(self, value: Value, entity: Entity) -> None:
        """Keep the value's most given names current, without reading its entities, and save the value."""
        names = dict(value.common_names) | {entity.name: entity.mentions}
        value.common_names = sorted(names.items(), key=lambda name: -name[1])[:NAMES_PER_VALUE]
        value.save(update_fields=["collected", "common_names"])

    def update_list(self) -> None:
        """After any change but a new answer, bring places, counts, the state and credits up to date."""
        self._reassign_places()
        self._recount()
        self.update_state()
        ledger.reverse_held_credit(self.campaign)
        ledger.credit_waiting_answers(self.campaign)

    def _reassign_places(self) -> None:
        """Give free places to the oldest spares, and make spares of the newest entities over a limit."""
        for values, limit in self.target.limits():
            entities = self.campaign.entities.filter(value__in=map(int, values))
            collected = entities.filter(state=Entity.State.COLLECTED)
            spare = entities.filter(state=Entity.State.SPARE)
            free = limit - collected.count()
            if free > 0:
                Entity.objects.filter(pk__in=spare.order_by("pk")[:free]).update(state=Entity.State.COLLECTED)
            elif free < 0:
                newest = collected.order_by("-pk")[:-free]
                Entity.objects.filter(pk__in=newest).update(state=Entity.State.SPARE)

    def _recount(self) -> None:
        collected = self.campaign.entities.filter(state=Entity.State.COLLECTED)
        counts = dict(collected.values_list("value").annotate(Count("pk")))
        for value in self.values.values():
            value.collected = counts.get(value.pk, 0)
            most_given = value.entities.filter(state__in=Entity.STANDING).order_by("-mentions", "pk")
            value.common_names = list(most_given.values_list("name", "mentions")[:NAMES_PER_VALUE])
        Value.objects.bulk_update(self.values.values(), ["collected", "common_names"])

    def update_state(self) -> None:
        campaign, complete = self.campaign, self.target.is_complete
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
        locked = LockedCampaign(campaign)
        # Filling the cached property spares the worker's page a second query for the values.
        campaign.value_names = {value.key: value.name for value in locked.values.values()}
        yield locked


@contextmanager
def editing(actor: Actor, campaign_id: int) -> Iterator[LockedCampaign]:
    """Lock the campaign for a requester's change, and update its list afterwards."""
    with lock_campaign(campaign_id) as locked:
        actor.require(Role.EDITOR, locked.campaign.workspace_id)
        yield locked
        locked.update_list()
