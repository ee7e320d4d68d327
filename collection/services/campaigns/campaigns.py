"""Starting, editing and stopping campaigns."""

from collections.abc import Callable
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from collection.models import Campaign, LedgerEntry, Payout
from collection.models.workers import new_token
from collection.services.campaigns import attributes, references, timetable
from collection.services.campaigns.terms import Terms
from collection.services.curating import names
from collection.services.locked_campaign import editing, lock_campaign
from collection.services.paying import ledger, payouts
from collection.services.workers import priors, stop_links, workers
from muster import locking
from muster.errors import MusterError, require
from muster.workspaces.access import Actor
from muster.workspaces.models import Role, Workspace
from recruit.models import Crowd

MOST_OPEN_PLACES = 100_000
AGREED_TERMS = ("reward", "check_reward", "currency", "extra_consent")


def create(actor: Actor, terms: Terms, crowd: Crowd | None = None, *, draft: bool = False) -> Campaign:
    """Start or draft a campaign, with a personal link for each person in the crowd."""
    actor.require(Role.EDITOR, crowd.pool.workspace_id if crowd else None)
    terms.check()
    check_closing_date(terms)
    state = Campaign.State.DRAFT if draft else Campaign.State.RUNNING
    with transaction.atomic():
        campaign = actor.workspace.campaigns.create(crowd=crowd, state=state, **terms.columns())
        attributes.store_values(campaign, terms)
        timetable.schedule(actor, campaign)
        actor.audit("drafted the campaign" if draft else "started the campaign", campaign)
        if crowd:
            workers.add(campaign, workers.reasons_in(crowd, campaign.language))
    priors.refresh(actor, campaign)
    return campaign


def check_closing_date(terms: Terms) -> None:
    is_ahead = not terms.closes_on or terms.closes_on >= timezone.localdate()
    require(is_ahead, "closes_on", "That day has passed. Choose today or a later one.")


def edit(actor: Actor, campaign: Campaign, revise: Callable[[Terms], Terms]) -> None:
    """Revise a campaign's terms as they now stand. Live tasks keep the reward that they were given with."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    with lock_campaign(campaign.pk) as locked:
        before = Terms.of(locked.campaign)
        terms = revise(before)
        if terms.title == before.automatic_title:
            terms = replace(terms, title="")
        terms.check([value.name for value in locked.scheme.values.values()])
        if terms.closes_on != before.closes_on:
            check_closing_date(terms)
        current, columns = locked.campaign, terms.columns()
        subjects = priors.subjects(current)
        attributes.check_change(current, terms)
        committed = current.spent + ledger.reserved(current)
        enough = terms.budget is None or terms.budget >= committed
        require(enough, "budget", f"{committed} {current.currency} is already spent or promised.")
        same_money = columns["currency"] == current.currency or not (committed or current.ledger.exists())
        require(same_money, "currency", "The currency cannot change once rewards have been offered.")
        if any(columns[name] != getattr(current, name) for name in AGREED_TERMS):
            # They agreed to other terms, so they are asked again.
            current.workers.update(consented=False)
        if columns["policy"] != current.policy:
            current.plan = {}
        references.follow_renaming(current, columns["attributes"])
        vars(current).update(columns)
        current.save()
        attributes.store_values(current, terms)
        if terms.language != before.language:
            names.store_language_keys(current)
        locked.update_list()
        timetable.schedule(actor, current)
        actor.audit("edited the campaign", current)
    if priors.subjects(current) != subjects:
        priors.refresh(actor, current)


def set_state(actor: Actor, campaign: Campaign, state: str) -> None:
    """Start a draft, pause, resume or close. No new task is given, and those still live are honoured."""
    verbs: dict[str, str] = {
        Campaign.State.RUNNING: "resumed",
        Campaign.State.PAUSED: "paused",
        Campaign.State.CLOSED: "closed",
    }
    require(state in verbs, "state", "A campaign can be set to running, paused or closed.")
    with editing(actor, campaign.pk) as locked:
        if locked.campaign.state == Campaign.State.COMPLETE and state != Campaign.State.CLOSED:
            raise MusterError("The campaign is complete. Raise its size to collect more.")
        was_draft = locked.campaign.state == Campaign.State.DRAFT
        if was_draft and state != Campaign.State.RUNNING:
            raise MusterError("The campaign is a draft, so it can only be started or deleted.")
        if locked.campaign.state == Campaign.State.CLOSED and state == Campaign.State.PAUSED:
            raise MusterError("The campaign is closed, so there is nothing to pause.")
        if state == Campaign.State.RUNNING and locked.campaign.is_past_closing:
            raise MusterError("Its closing date has passed. Change or remove that on the Edit tab first.")
        locked.campaign.state = state
        locked.campaign.save(update_fields=["state"])
        timetable.schedule(actor, locked.campaign)
        actor.audit(f"{'started' if was_draft else verbs[state]} the campaign", campaign)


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
        discard_trial(campaign)
        references.discard(actor, locked.campaign.reference_lists.all())
        locked.campaign.delete()


def discard_trial(campaign: Campaign) -> None:
    """Delete the copy in which the campaign was tried, with its ledger, which owes nobody anything."""
    for pk in Campaign.objects.filter(trial_of=campaign.pk).values_list("pk", flat=True):
        with locking.locked(Campaign, pk) as trial:
            # The base manager is the one way past the ledger's refusal to delete.
            LedgerEntry._base_manager.filter(campaign=trial).delete()
            trial.delete()


def on_workspace_deletion(workspace: Workspace, even_if_owing: bool, **signal: object) -> None:
    """Take no more answers. The ledger goes with the workspace, and then nobody could say whom to pay."""
    for pk in workspace.campaigns.real().order_by("pk").values_list("pk", flat=True):
        with locking.locked(Campaign, pk) as campaign:
            discard_trial(campaign)
            if not even_if_owing and any(
                payouts.owed(campaign, kind, include_doubtful=True) for kind in Payout.Kind.values
            ):
                raise MusterError(f"Workers are still owed money in “{campaign}”. Make a payout first.")
            campaign.state, campaign.open_token, campaign.public_token = Campaign.State.CLOSED, "", ""
            campaign.save(update_fields=["state", "open_token", "public_token"])
            campaign.tasks.lapse()
