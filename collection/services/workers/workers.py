"""The requester's say over workers, and people's own wishes."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from django.db.models import Q, QuerySet

from collection.models import Campaign, Entity, StopLink, Worker
from collection.models.workers import new_token
from collection.services.curating import curation
from collection.services.locked_campaign import LockedCampaign, editing, lock_campaign
from collection.services.paying import ledger
from collection.services.workers import priors, stop_links
from collection.services.working import checks, trust
from muster.backups import journal
from muster.errors import MusterError
from muster.mailboxes import mailbox
from muster.web.listing import searched
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.models import Crowd, Exclusion, Person
from recruit.services.crowds.subjects import subject_of
from recruit.services.locks import lock_all_pools
from recruit.services.people import by_address, erasure
from recruit.services.people.exclusions import excluded_addresses
from recruit.services.people.recognition import identity_across_pools

SUBJECTS_NAMED = 3
# What identifies a worker who came from outside the pools.
IDENTIFYING = ("name", "contact", "mailbox", "prolific_id", "prolific_session", "address")
JOURNAL = "worker left"
SEARCHED = ["person__name", "person__handle", "person__author_id", "name", "prolific_id", "pseudonym"]
ADDRESSES = ["person__email", "contact"]


def search(actor: Actor, campaign: Campaign, text: str) -> QuerySet[Worker]:
    """Viewers are not shown addresses, so they cannot try them out either."""
    fields = SEARCHED + ADDRESSES if actor.has(Role.EDITOR) else SEARCHED
    return searched(campaign.workers.select_related("person"), fields, without_alias_prefix(text))


def without_alias_prefix(text: str) -> str:
    """Pages and the audit trail say "Worker 1a2b3c4d", of which only the pseudonym is stored."""
    return re.sub(r"(?i)^\s*worker\s+", "", text)


def enrol(actor: Actor, campaign: Campaign, crowd: Crowd) -> list[Worker]:
    """Give a personal link, and a prior from their posts, to each person in the crowd who has none yet."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    actor.require(Role.EDITOR, crowd.pool.workspace_id)
    with lock_campaign(campaign.pk):
        enrolled = add(campaign, reasons_in(crowd, campaign.language))
    priors.refresh(actor, campaign)
    return enrolled


def reasons_in(crowd: Crowd, language: str = "en") -> dict[Person, str]:
    reasons = {}
    for seat in crowd.seats.select_related("person"):
        subtopics = ", ".join(seat.evidence.get("subtopics", [])[:SUBJECTS_NAMED])
        reasons[seat.person] = subtopics or subject_of(
            crowd.query, seat.evidence.get("concepts", []), language
        )
    return reasons


def add(campaign: Campaign, reasons: Mapping[Person, str]) -> list[Worker]:
    """Call this under the campaign's lock, and `priors.refresh` once that is released."""
    taken = set(map(identity_across_pools, Person.objects.filter(workers__campaign=campaign)))
    # One address is one worker, also if they were listed or came by the open link first.
    joined = set(map(mailbox, campaign.workers.exclude(contact="").values_list("contact", flat=True)))
    return Worker.objects.bulk_create(
        Worker(campaign=campaign, person=person, pseudonym=person.pseudonym, chosen_for=reason)
        for person, reason in reasons.items()
        if not person.opted_out
        and identity_across_pools(person) not in taken
        and mailbox(person.email) not in joined
    )


def mailboxes_in(campaign: Campaign) -> set[str]:
    addresses = campaign.workers.values_list("contact", "person__email")
    return {mailbox(contact or email) for contact, email in addresses if contact or email}


@contextmanager
def editing_worker(actor: Actor, worker: Worker, action: str) -> Iterator[tuple[LockedCampaign, Worker]]:
    with editing(actor, worker.campaign_id) as locked:
        yield locked, locked.campaign.workers.get(pk=worker.pk)
        actor.audit(action, f"{worker.alias}, in {locked.campaign}")


def revoke(actor: Actor, worker: Worker) -> None:
    """Make the worker's link stop working. They have a new one, which nobody has been sent."""
    with editing_worker(actor, worker, "revoked the link of") as (_, worker):
        worker.token, worker.prolific_session = new_token(), ""
        worker.save(update_fields=["token", "prolific_session"])
        worker.tasks.lapse()


def block(actor: Actor, worker: Worker) -> None:
    """End a worker's part, reopen the places of their entities, and take back the credit for those."""
    with editing_worker(actor, worker, "blocked") as (locked, worker):
        if worker.state == Worker.State.BLOCKED:
            raise MusterError("That worker is already blocked.")
        worker.state = Worker.State.BLOCKED
        worker.save(update_fields=["state"])
        checks.withdraw_entities(locked, worker)
        removed = Q(entity__state__in=Entity.REMOVED) | Q(entity__merged_into__state__in=Entity.REMOVED)
        fallen = locked.campaign.answers.filter(removed, worker__state=Worker.State.BLOCKED)
        ledger.reverse_credit(locked.campaign, fallen, "Blocked")


def reinstate(actor: Actor, worker: Worker) -> None:
    """Trust a worker again, and put back what was withdrawn with them."""
    with editing_worker(actor, worker, "reinstated") as (locked, worker):
        if worker.state in (Worker.State.ACTIVE, Worker.State.LEFT):
            raise MusterError("Only a worker who was paused, blocked or did not qualify can be reinstated.")
        worker.state = Worker.State.LEFT if worker.opted_out else Worker.State.ACTIVE
        worker.failed_tries = 0
        worker.save(update_fields=["state", "failed_tries"])
        if worker.contributed:
            grant_trust(locked.campaign, worker)
        for entity in checks.named_by(worker).filter(state=Entity.State.WITHDRAWN).order_by("pk"):
            curation.put_back(locked, entity)
        checks.recount_votes(locked.campaign, worker)


def vouch(actor: Actor, campaign: Campaign, ids: Collection[int]) -> None:
    """Confirm these workers on the requester's word, which lifts their limit and frees their credit."""
    with editing(actor, campaign.pk) as locked:
        chosen = locked.campaign.workers.filter(pk__in=ids)
        if not ids or len(chosen) != len(set(ids)):
            raise MusterError("Choose workers of this campaign.")
        for worker in chosen:
            if worker.state in Worker.DISTRUSTED:
                raise MusterError(f"{worker} is held or blocked: reinstate them instead.")
            grant_trust(locked.campaign, worker)
            actor.audit("vouched for", f"{worker.alias}, in {locked.campaign}")


def grant_trust(campaign: Campaign, worker: Worker) -> None:
    worker.vouched = True
    worker.save(update_fields=["vouched"])
    # The requester has overruled the verdicts so far, which must not hold the worker again.
    undecided = worker.entities.exclude(state__in=[Entity.State.FLAGGED, Entity.State.REJECTED])
    undecided.filter(checks__verdict=False).update(approved=True)
    trust.assess(campaign, worker)


def forget(actor: Actor, worker: Worker) -> None:
    """Erase somebody who came from outside the pools. A listed address is erased in the whole workspace."""
    actor.require(Role.EDITOR, worker.campaign.workspace_id)
    if worker.person_id:
        raise MusterError("This worker is from a pool. Erase them on their own page there.")
    if worker.mailbox:
        _leave_workspace(actor, worker, Exclusion.Reason.ERASED)
    else:
        _erase(actor, worker)


def _erase(actor: Actor, worker: Worker) -> None:
    with editing_worker(actor, worker, "erased"):
        dismiss(worker, token=new_token(), **dict.fromkeys(IDENTIFYING, ""))
        journal.append(JOURNAL, {"pseudonym": worker.pseudonym, "erased": True})


def opt_out(worker: Worker) -> None:
    """At the worker's own wish. Somebody who was invited also stays out of the rest of the workspace."""
    actor = Actor.operator(worker.campaign.workspace, worker.alias)
    if worker.person:
        erasure.opt_out_by_worker(actor, worker.person)
    elif worker.mailbox:
        _leave_workspace(actor, worker, Exclusion.Reason.OPTED_OUT)
    else:
        for link in StopLink.objects.filter(token=worker.stop_token):  # Their pool has been deleted.
            follow_stop_link(link)
        _dismiss_for_good(worker)


def record_opt_out(actor: Actor, worker: Worker) -> None:
    """Opt out somebody who has told the requester so, instead of using their link."""
    actor.require(Role.EDITOR, worker.campaign.workspace_id)
    if worker.person_id:
        raise MusterError("This worker is from a pool. Opt them out on their own page there.")
    opt_out(worker)
    actor.audit("opted out", f"{worker.alias}, in {worker.campaign}")


def follow_stop_link(link: StopLink) -> None:
    """Opt out somebody whose worker, or whose row in a pool, no longer exists."""
    if link.record:
        with lock_all_pools(link.workspace_id):
            stop_links.follow(link)
            actor = Actor.operator(link.workspace, "An opt-out link")
            apply_exclusions(actor, listed_in(link.workspace_id))


def listed_in(workspace_id: int) -> QuerySet[Worker]:
    """Return the listed workers of all the workspace's campaigns, in the order in which those are locked."""
    listed = Worker.objects.filter(campaign__workspace=workspace_id).exclude(mailbox="")
    return listed.select_related("campaign").order_by("campaign")


def listed_as(person: Person) -> list[Worker]:
    """Return the listed workers who are this person from a pool, by the rule of `by_address.rows_at`."""
    workspace_id = person.pool.workspace_id
    mailboxes = {mailbox(each) for each in (person.email, person.author_id) if "@" in each}
    found = listed_in(workspace_id).filter(mailbox__in=mailboxes)
    return [each for each in found if person in by_address.rows_at(workspace_id, each.contact, each.name)]


def apply_exclusions(actor: Actor, listed: QuerySet[Worker]) -> None:
    """Opt out or erase those of these listed workers whose addresses the workspace has excluded."""
    reasons = excluded_addresses(actor.workspace.pk, [worker.contact for worker in listed])
    for worker in listed:
        if reasons.get(worker.contact) == Exclusion.Reason.ERASED:
            _erase(actor, worker)
        elif worker.contact in reasons and not worker.opted_out:
            _dismiss_for_good(worker)


def _leave_workspace(actor: Actor, worker: Worker, reason: str) -> None:
    with lock_all_pools(actor.workspace.pk):
        by_address.leave(actor, worker.contact, worker.name, reason)
        apply_exclusions(actor, listed_in(actor.workspace.pk).filter(mailbox=worker.mailbox))


def _dismiss_for_good(worker: Worker) -> None:
    dismiss(worker)
    journal.append(JOURNAL, {"pseudonym": worker.pseudonym, "erased": False})


def dismiss(worker: Worker, **fields: object) -> None:
    with lock_campaign(worker.campaign_id):
        this = Worker.objects.filter(pk=worker.pk)
        this.update(opted_out=True, **fields)
        # Leaving does not clear a record of failed checks.
        this.exclude(state__in=Worker.DISTRUSTED).update(state=Worker.State.LEFT)
        worker.tasks.lapse()


def on_opt_out(person: Person, **signal: object) -> None:
    for worker in person.workers.order_by("campaign"):
        dismiss(worker)
    # A profile's do-not-index flag excludes no address, so it leaves the listed workers alone.
    if listed := listed_as(person):
        actor = Actor.operator(person.pool.workspace, "An opt-out")
        apply_exclusions(actor, Worker.objects.filter(pk__in=[worker.pk for worker in listed]))


def on_erasure_preview(person: Person, **signal: object) -> list[str]:
    losses = []
    for worker in [*person.workers.select_related("campaign").order_by("campaign"), *listed_as(person)]:
        losses.append(f"They leave the campaign “{worker.campaign}”, which keeps their answers.")
        if owed := worker.earned - worker.paid:
            currency = worker.campaign.currency
            losses.append(f"They are owed {owed} {currency}. Pay them first: no later payout can name them.")
    return losses


def on_erasure(person: Person, **signal: object) -> None:
    """Their answers, consent and ledger stay, under a pseudonym that no longer leads to them."""
    for worker in person.workers.order_by("campaign"):
        stop_links.save([StopLink(workspace_id=person.pool.workspace_id, token=worker.stop_token)])
        dismiss(
            worker, person=None, token=new_token(), stop_token=new_token(), chosen_for="", affinities=None
        )
    for worker in listed_as(person):
        _erase(Actor.operator(person.pool.workspace, "An erasure"), worker)
