"""Starting, editing and stopping campaigns."""

from collections.abc import Callable
from dataclasses import replace

from django.db import transaction

from collection.models import Campaign, Payout, Task, Value
from collection.models.workers import new_token
from collection.services.campaigns import monitoring
from collection.services.campaigns.terms import Terms, check_value_name, require
from collection.services.locked_campaign import LockedCampaign, editing, lock_campaign
from collection.services.paying import ledger, payouts
from collection.services.workers import priors, stop_links, workers
from collection.target import to_quotas
from muster import locking
from muster.errors import MusterError
from muster.workspaces.access import Actor
from muster.workspaces.models import Role, Workspace
from recruit.models import Crowd

MOST_OPEN_PLACES = 100_000
NO_OTHER_VALUE = (
    "No other value could take its share. Recruit more people, or close the campaign with what it has."
)


def create(actor: Actor, terms: Terms, crowd: Crowd | None = None) -> Campaign:
    """Start a campaign, with a personal link for each person in the crowd."""
    actor.require(Role.EDITOR, crowd.pool.workspace_id if crowd else None)
    terms.check()
    with transaction.atomic():
        campaign = Campaign.objects.create(workspace=actor.workspace, crowd=crowd, **terms.columns())
        set_target(LockedCampaign(campaign), terms)
        actor.audit("started the campaign", campaign)
        if crowd:
            workers.add(campaign, workers.reasons_in(crowd))
    priors.refresh(actor, campaign)
    return campaign


def edit(actor: Actor, campaign: Campaign, revise: Callable[[Terms], Terms]) -> None:
    """Revise a campaign's terms as they now stand. Live tasks keep the reward that they were given with."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    with lock_campaign(campaign.pk) as locked:
        before = Terms.of(locked.campaign)
        terms = revise(before)
        if terms.title == before.automatic_title:
            terms = replace(terms, title="")
        terms.check()
        current, columns = locked.campaign, terms.columns()
        committed = current.spent + ledger.reserved(current)
        enough = terms.budget is None or terms.budget >= committed
        require(enough, "budget", f"{committed} {current.currency} is already spent or promised.")
        same_money = columns["currency"] == current.currency or not (committed or current.ledger.exists())
        require(same_money, "currency", "The currency cannot change once rewards have been offered.")
        if any(columns[name] != getattr(current, name) for name in ("reward", "check_reward", "currency")):
            # They agreed to other pay, so they are asked again.
            current.workers.update(consented=False)
        if columns["policy"] != current.policy:
            current.plan = {}
        vars(current).update(columns)
        current.save()
        subjects = priors.subjects(current)
        set_target(locked, terms)
        LockedCampaign(current).update_list()
        actor.audit("edited the campaign", current)
    if priors.subjects(current) != subjects:
        priors.refresh(actor, current)


def set_target(locked: LockedCampaign, terms: Terms) -> None:
    """A value that leaves the target stays, with a share of zero, if anything refers to it."""
    unlisted = {value.name.casefold(): value for value in locked.values.values()}
    for position, (name, quota) in enumerate(terms.quotas().items()):
        value = unlisted.pop(name.casefold(), None) or Value(campaign=locked.campaign, name=name)
        value.name, value.position, value.weight, value.quota = name, position, terms.target[name], quota
        value.keywords = terms.keywords.get(name, "")
        value.dry = value.dry and quota > value.collected
        value.save()
    for position, value in enumerate(unlisted.values(), start=len(terms.target)):
        offered = locked.campaign.tasks.exists()
        if offered or value.entities.exists():
            Value.objects.filter(pk=value.pk).update(position=position, weight=0, quota=0, dry=False)
        else:
            value.delete()


def rename_value(actor: Actor, campaign: Campaign, old: str, new: str) -> None:
    new = " ".join(new.split())
    check_value_name(new, "name")
    with editing(actor, campaign.pk) as locked:
        value = locked.value_named(old)
        others = {other.name.casefold() for other in locked.values.values() if other != value}
        require(new.casefold() not in others, "name", f"There is already a value “{new}”.")
        actor.audit("renamed the value", f"{value} to {new}, in {campaign}")
        value.name = new
        value.save(update_fields=["name"])


def move_share(actor: Actor, campaign: Campaign, name: str) -> None:
    """Keep what a value has, and move the rest of its share to the others: those not dry, if any."""
    with editing(actor, campaign.pk) as locked:
        given_up = locked.value_named(name)
        room = locked.target.room(given_up.key)
        values = monitoring.progress(locked.campaign).values
        others = [value for value in values if value.key != given_up.key and value.weight]
        if not room or not others:
            raise MusterError(f"“{given_up}” is full." if others else NO_OTHER_VALUE)
        receiving = [value for value in others if not value.dry] or others
        changes = to_quotas({value.key: value.weight for value in receiving}, room) | {given_up.key: -room}
        for value in locked.values.values():
            value.quota += changes.get(value.key, 0)
            value.weight = value.quota
        given_up.dry = False
        Value.objects.bulk_update(locked.values.values(), ["quota", "weight", "dry"])
        actor.audit("moved the rest of the share of", f"{given_up}, in {campaign}")


def set_state(actor: Actor, campaign: Campaign, state: str) -> None:
    """Pause, resume or close. No new task is given, and those still live are honoured."""
    verbs: dict[str, str] = {
        Campaign.State.RUNNING: "resumed",
        Campaign.State.PAUSED: "paused",
        Campaign.State.CLOSED: "closed",
    }
    require(state in verbs, "state", "A campaign can be set to running, paused or closed.")
    with editing(actor, campaign.pk) as locked:
        if locked.campaign.state == Campaign.State.COMPLETE and state != Campaign.State.CLOSED:
            raise MusterError("The campaign is complete. Raise its size to collect more.")
        if locked.campaign.state == Campaign.State.CLOSED and state == Campaign.State.PAUSED:
            raise MusterError("The campaign is closed, so there is nothing to pause.")
        locked.campaign.state = state
        locked.campaign.save(update_fields=["state"])
        actor.audit(f"{verbs[state]} the campaign", campaign)


def set_open_link(actor: Actor, campaign: Campaign, *, places: int, prolific_code: str = "") -> None:
    """Let up to `places` people join without an invitation. Zero places withdraws the link for good."""
    require(0 <= places <= MOST_OPEN_PLACES, "places", f"Allow 0 to {MOST_OPEN_PLACES:,} people.")
    plain = prolific_code.isascii() and prolific_code.isalnum() and len(prolific_code) <= 50
    require(plain or not prolific_code, "prolific_code", "A completion code is up to 50 letters and digits.")
    with lock_campaign(campaign.pk) as locked:
        actor.require(Role.EDITOR, locked.campaign.workspace_id)
        current = locked.campaign
        current.open_token = (current.open_token or new_token()) if places else ""
        current.open_places, current.prolific_code = places, prolific_code
        current.save(update_fields=["open_token", "open_places", "prolific_code"])
        actor.audit("opened a link to" if places else "withdrew the open link to", campaign)


def delete(actor: Actor, campaign: Campaign) -> None:
    actor.require(Role.OWNER, campaign.workspace_id)
    with lock_campaign(campaign.pk) as locked:
        if locked.campaign.ledger.exists():
            raise MusterError("A campaign with a ledger is kept for the record. Close it instead.")
        actor.audit("deleted the campaign", campaign)
        stop_links.save(stop_links.links_of(locked.campaign.workers.all()))
        locked.campaign.delete()


def on_workspace_deletion(workspace: Workspace, even_if_owing: bool, **signal: object) -> None:
    """Take no more answers. The ledger goes with the workspace, and then nobody could say whom to pay."""
    for pk in workspace.campaigns.order_by("pk").values_list("pk", flat=True):
        with locking.locked(Campaign, pk) as campaign:
            if not even_if_owing and any(
                payouts.owed(campaign, kind, include_doubtful=True) for kind in Payout.Kind.values
            ):
                raise MusterError(f"Workers are still owed money in “{campaign}”. Make a payout first.")
            campaign.state, campaign.open_token = Campaign.State.CLOSED, ""
            campaign.save(update_fields=["state", "open_token"])
            campaign.tasks.filter(state=Task.State.OPEN).update(state=Task.State.LAPSED)
