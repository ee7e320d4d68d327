"""Joining a campaign: by a personal link or the open one, and always by consent."""

import hashlib
import re
from datetime import timedelta

from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.crypto import salted_hmac

from collection.models import Campaign, Consent, Worker
from collection.services import admission
from collection.services.assigning import TASK_LIFETIME
from collection.services.cleaning import clean_text
from collection.services.desk import open_desk
from collection.services.ledger import SPARE_ALLOWANCE
from collection.services.visits import visiting
from muster.errors import MusterError

# Enough for a classroom behind one address.
JOINS_AN_HOUR = 40
PROLIFIC_ID = re.compile(r"[A-Za-z0-9]{1,64}")


def text_for(campaign: Campaign) -> str:
    context = {"campaign": campaign, "allowance": SPARE_ALLOWANCE, "minutes": TASK_LIFETIME.seconds // 60}
    return render_to_string("collection/worker/consent.txt", context).strip()


def version_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def agree(worker: Worker, version: str) -> None:
    with visiting(worker) as visit:
        if not visit.worker.consented:
            record(visit.worker, version)


def record(worker: Worker, version: str) -> None:
    text = text_for(worker.campaign)
    if version != version_of(text):
        raise MusterError("The terms changed while you were reading. Please read them again.")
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
    with open_desk(campaign.pk) as desk:
        campaign = desk.campaign
        worker = Worker(campaign=campaign, origin=Worker.Origin.OPEN, address=fingerprint(campaign, address))
        worker.contact = clean_text(contact, "contact") if campaign.pays else ""
        if campaign.prolific_code:
            if not PROLIFIC_ID.fullmatch(prolific_id):
                raise MusterError("Your Prolific id is missing. Open the study from Prolific again.")
            worker.origin, worker.prolific_id = Worker.Origin.PROLIFIC, prolific_id
            worker.prolific_session = fingerprint(campaign, session)
            if returning := campaign.workers.filter(prolific_id=prolific_id).first():
                # An id is no secret, so coming back takes the same Prolific session too.
                if returning.prolific_session != worker.prolific_session:
                    raise MusterError("That Prolific id has already taken part.")
                return returning

        if refusal := admission.refusal(campaign):
            raise MusterError(refusal)
        outsiders = campaign.workers.exclude(origin=Worker.Origin.POOL)
        recent = outsiders.filter(address=worker.address, created_at__gt=timezone.now() - timedelta(hours=1))
        if recent.count() >= JOINS_AN_HOUR:
            raise MusterError("Many people have just joined from your network. Please try again in an hour.")
        worker.save()
        record(worker, version)
        return worker


def fingerprint(campaign: Campaign, text: str) -> str:
    return salted_hmac(f"collection.arrival.{campaign.pk}", text, algorithm="sha256").hexdigest()
