"""The invitation as the requester sees it before it goes: on the page, and in their own inbox."""

from django.conf import settings

from collection.models import Campaign, Worker
from collection.services.inviting import message_texts, sending
from muster.errors import MusterError
from muster.mailboxes import is_address
from muster.workspaces.access import Actor
from muster.workspaces.models import Role


def stand_in(campaign: Campaign) -> Worker:
    """Return an unsaved, made-up worker who was asked for the same reason as the newest real one."""
    newest = campaign.workers.exclude(chosen_for="", mailbox="").order_by("pk").last()
    chosen_for = newest.chosen_for if newest else ""
    origin = Worker.Origin.POOL if chosen_for else Worker.Origin.LISTED
    return Worker(campaign=campaign, origin=origin, name="Alex", chosen_for=chosen_for)


def sample_letter(campaign: Campaign) -> message_texts.Letter:
    """Return the invitation with links that lead nowhere."""
    worker = stand_in(campaign)
    worker.token = worker.stop_token = "xxxx"
    return message_texts.letter_to(worker, message_texts.saved_wording(campaign))


def own_address(actor: Actor) -> str:
    """Return the address to which the actor's tests go, or refuse if none can."""
    actor.require(Role.EDITOR)
    user = actor.account
    address = (user.email or user.get_username()) if user else ""
    if not is_address(address):
        raise MusterError("Your account has no e-mail address to send a test to.")
    if not settings.MUSTER_CAN_MAIL:
        raise MusterError("No mail server is set up, so no test can go. Start Muster with EMAIL_URL.")
    return address


def send_test(actor: Actor, campaign: Campaign, worker: Worker, address: str) -> None:
    """Send the campaign's invitation at once, with this worker's links, so that a failure can be shown."""
    letter = message_texts.letter_to(worker, message_texts.saved_wording(campaign))
    try:
        sending.email_of(letter, worker, address).send()
    except (OSError, ValueError) as error:
        raise MusterError(f"The mail server could not be reached, or refused the test: {error}") from None
    actor.audit("sent themselves a test invitation for", campaign)
