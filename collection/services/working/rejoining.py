"""One payout address is one worker. Anybody can type an address, so joining again never shows its link."""

from datetime import timedelta

from django.conf import settings
from django.core import mail
from django.db.models import Q
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from collection.models import Campaign, Worker
from collection.models.holds import is_held
from muster.errors import MusterError
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.mailboxes import mailbox
from muster.workspaces.access import Actor
from recruit.services.people.exclusions import excluded_addresses

USE_YOUR_LINK = gettext_lazy("Go on from the link that you were given, or ask the requester for it.")
BETWEEN_MAILS = timedelta(hours=1)


def paid_at(campaign: Campaign, address: str) -> Worker | None:
    """The campaign's worker who is paid at this address, whether they joined or were invited."""
    if wanted := mailbox(address):
        for pk, contact, email in campaign.workers.order_by("pk").values_list(
            "pk", "contact", "person__email"
        ):
            if mailbox(contact or email or "") == wanted:
                return campaign.workers.get(pk=pk)
    return None


def may_mail(worker: Worker) -> bool:
    workspace_id = worker.campaign.workspace_id
    return not is_held(workspace_id) and not excluded_addresses(workspace_id, [worker.email])


def offer_link(worker: Worker) -> str:
    """Queue an e-mail of the link to the address on record, never to the one just typed. Say what to do."""
    if not settings.MUSTER_CAN_MAIL or not may_mail(worker):
        return str(USE_YOUR_LINK)
    now = timezone.now()
    due = Q(link_mailed_at=None) | Q(link_mailed_at__lt=now - BETWEEN_MAILS)
    reachable = Worker.objects.filter(due, pk=worker.pk, opted_out=False)
    if reachable.update(link_mailed_at=now):
        actor = Actor.operator(worker.campaign.workspace, worker.alias)
        enqueue(
            actor,
            "mail-link",
            f"E-mail {worker.alias} their link",
            {"worker": worker.pk},
            queue=Job.Queue.OUTSIDE,
        )
    return f"{USE_YOUR_LINK} " + _("We also e-mail it to that address, at most once an hour.")


def mail_link(pk: int) -> None:
    worker = Worker.objects.filter(pk=pk, opted_out=False).first()
    if worker is None or not may_mail(worker):
        return
    with translation.override(worker.campaign.language):
        subject = " ".join((_("Your link: %(title)s") % {"title": worker.campaign.title}).split())
        opening = _(
            "Somebody, probably you, asked to join this list again with your address. Go on from here:"
        )
        ending = _("The link is yours alone. Nobody else has been shown it.")
    text = f"{opening}\n\n{worker.link}\n\n{ending}"
    try:
        mail.send_mail(subject, text, None, [worker.email])
    except (OSError, ValueError):
        # The server's own words may quote the address, which must not outlive an erasure.
        raise MusterError("The mail server could not be reached, or refused the message.") from None
