"""Workers from the requester's own list of names and addresses, who are in no pool."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

from collection.models import Campaign, Worker
from collection.models.workers import LONGEST_WORKER_NAME
from collection.services.locked_campaign import lock_campaign
from collection.services.workers import stop_links, workers
from muster.errors import MusterError
from muster.files.contacts import Contact
from muster.locking import locked
from muster.mailboxes import is_address, mailbox
from muster.text import one_line, storable
from muster.workspaces.access import Actor
from muster.workspaces.models import Role, Workspace
from recruit.services.people.exclusions import excluded_addresses

MOST_AT_ONCE = 10_000


class SkipReason(StrEnum):
    NO_ADDRESS = auto()
    BAD_ADDRESS = auto()
    ALREADY_ADDED = auto()
    OPTED_OUT = auto()


@dataclass(frozen=True)
class SkippedContact:
    contact: Contact
    reason: SkipReason


@dataclass
class AddedPeople:
    workers: list[Worker] = field(default_factory=list)
    skipped: list[SkippedContact] = field(default_factory=list)


def add(actor: Actor, campaign: Campaign, contacts: Sequence[Contact]) -> AddedPeople:
    """Give a personal link to each new address that has not opted out. Nothing is sent."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    if not any(contact.address for contact in contacts):
        raise MusterError("There is no e-mail address in that. Give one for each person.")
    if len(contacts) > MOST_AT_ONCE:
        raise MusterError(f"That has {len(contacts):,} entries. Add {MOST_AT_ONCE:,} at a time, at most.")
    contacts = [
        Contact(line, one_line(storable(name)), storable(address)) for line, name, address in contacts
    ]
    result, added = AddedPeople(), dict[str, Worker]()
    # Opting out holds the workspace's lock, so nobody can leave between the check and the insert.
    with locked(Workspace, campaign.workspace_id), lock_campaign(campaign.pk):
        taken = workers.mailboxes_in(campaign)
        closed = excluded_addresses(campaign.workspace_id, [each.address for each in contacts])
        for contact in contacts:
            key = mailbox(contact.address)
            if not is_address(contact.address):
                reason = SkipReason.BAD_ADDRESS if contact.address else SkipReason.NO_ADDRESS
            elif contact.address in closed:
                reason = SkipReason.OPTED_OUT
            elif key in taken or key in added:
                reason = SkipReason.ALREADY_ADDED
            else:
                added[key] = _new_worker(campaign, contact)
                continue
            result.skipped.append(SkippedContact(contact, reason))
        result.workers = Worker.objects.bulk_create(added.values(), batch_size=500)
        if added:
            actor.audit(f"added {len(added):,} by address to", campaign)
    return result


def remove(actor: Actor, worker: Worker) -> None:
    """Take back somebody who was added by mistake. Unlike after an erasure, they can be added again."""
    with workers.editing_worker(actor, worker, "removed") as (_, worker):
        if not worker.is_removable:
            raise MusterError("Only somebody from your own list who has not been written to or come can go.")
        # Their links may have been downloaded and sent by hand.
        stop_links.save(stop_links.links_of(Worker.objects.filter(pk=worker.pk)))
        Worker.objects.filter(pk=worker.pk).delete()


def _new_worker(campaign: Campaign, contact: Contact) -> Worker:
    # Mail programs repeat the address where they know no name, and viewers may see names but not addresses.
    name = "" if "@" in contact.name else contact.name[:LONGEST_WORKER_NAME]
    address = contact.address
    return Worker(
        campaign=campaign, origin=Worker.Origin.LISTED, name=name, contact=address, mailbox=mailbox(address)
    )
