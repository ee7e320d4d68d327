"""Joining a campaign: by a personal link or the open one, and always by consent."""

import hashlib
import ipaddress
import re
from datetime import timedelta

from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from collection.checking import NEWCOMER_NAME_LIMIT
from collection.models import Campaign, Consent, Task, Worker
from collection.services.curating.cleaning import clean_text
from collection.services.locked_campaign import lock_campaign
from collection.services.paying.ledger import SPARE_ALLOWANCE
from collection.services.working import admission, rejoining
from collection.services.working.worker_requests import worker_request
from muster.errors import MusterError

# Enough for a classroom behind one address.
JOINS_AN_HOUR = 40
PROLIFIC_ID = re.compile(r"[A-Za-z0-9]{1,64}")


def text_for(campaign: Campaign) -> str:
    context = {"campaign": campaign, "allowance": SPARE_ALLOWANCE, "minutes": Task.LIFETIME.seconds // 60}
    context["first_names"] = NEWCOMER_NAME_LIMIT
    with translation.override(campaign.language):
        return render_to_string("collection/worker/consent.txt", context).strip()


def version_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def agree(worker: Worker, version: str) -> None:
    with worker_request(worker) as request:
        if not request.worker.consented:
            record_consent(request.worker, version)


def record_consent(worker: Worker, version: str) -> None:
    text = text_for(worker.campaign)
    if version != version_of(text):
        raise MusterError(_("The terms changed while you were reading. Please read them again."))
    Consent.objects.create(worker=worker, text=text)
    worker.consented = True
    worker.save(update_fields=["consented"])


def join(
    campaign: Campaign,
    version: str,
    address: str,
    prolific_id: str = "",
    session: str = "",
    contact: str = "",
) -> Worker:
    """Make a worker for someone who has agreed to the terms on the open link."""
    with lock_campaign(campaign.pk) as locked:
        campaign = locked.campaign
        worker = Worker(campaign=campaign, origin=Worker.Origin.OPEN)
        worker.address = fingerprint(campaign, network_of(address))
        worker.contact = clean_text(contact, "contact") if campaign.pays else ""
        if campaign.prolific_code:
            if not PROLIFIC_ID.fullmatch(prolific_id):
                raise MusterError(_("Your Prolific id is missing. Open the study from Prolific again."))
            worker.origin, worker.prolific_id = Worker.Origin.PROLIFIC, prolific_id
            worker.prolific_session = fingerprint(campaign, session)
            if returning := campaign.workers.filter(prolific_id__iexact=prolific_id).first():
                # An id is no secret, so coming back takes the same Prolific session too.
                if not session or returning.prolific_session != worker.prolific_session:
                    refusal = _("That Prolific id has already taken part.")
                    raise MusterError(f"{refusal} {rejoining.USE_YOUR_LINK}")
                return returning
        earlier = rejoining.paid_at(campaign, worker.contact)
        if earlier is None:
            return admit(worker, version)
        advice = rejoining.offer_link(earlier)
    # Raised outside the transaction, which has queued the e-mail.
    raise MusterError(_("That address has already joined this list.") + f" {advice}", field="contact")


def admit(worker: Worker, version: str) -> Worker:
    if refusal := admission.refusal(worker.campaign):
        raise MusterError(refusal)
    neighbours = worker.campaign.workers.filter(address=worker.address)
    if neighbours.filter(created_at__gt=timezone.now() - timedelta(hours=1)).count() >= JOINS_AN_HOUR:
        raise MusterError(_("Many people have just joined from your network. Please try again in an hour."))
    worker.save()
    record_consent(worker, version)
    return worker


def network_of(address: str) -> str:
    """An IPv4 address as it is. With IPv6 every home has a whole /64 to choose addresses from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


def fingerprint(campaign: Campaign, text: str) -> str:
    return salted_hmac(f"collection.arrival.{campaign.pk}", text, algorithm="sha256").hexdigest()
