"""The words of invitations and reminders. The requester's own text cannot leave out the way to opt out."""

import re
from dataclasses import dataclass

from django.utils import translation
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from collection.models import Campaign, InvitationText, Worker
from collection.presentation.formatting import money_text
from muster.errors import MusterError
from muster.text import storable
from muster.web.addresses import site_url
from muster.workspaces.access import Actor
from muster.workspaces.models import Role

LONGEST_SUBJECT = 200
LONGEST_BODY = 5000
PLACEHOLDERS = ("name", "reason", "reward", "link")
PLACEHOLDER = re.compile(r"( ?)\{(\w+)\}")


@dataclass(frozen=True)
class Wording:
    """A subject and a body with placeholders. An empty one stands for the usual text."""

    subject: str = ""
    body: str = ""


@dataclass(frozen=True)
class Letter:
    subject: str
    text: str


def usual_wording(campaign: Campaign) -> Wording:
    with translation.override(campaign.language):
        subject = _("Invitation: %(title)s") % {"title": campaign.title}
        request = _("%(team)s is making a list, and asks you to name %(noun)s.")
    request %= {"team": campaign.workspace.name, "noun": campaign.noun}
    return Wording(subject, request + " {reason} {reward}")


def saved_wording(campaign: Campaign) -> Wording:
    saved = InvitationText.objects.filter(campaign=campaign.pk).first()
    return Wording(saved.subject, saved.body) if saved else Wording()


def current_wording(campaign: Campaign) -> Wording:
    """Return the saved wording, with the usual text for what the requester has not changed."""
    saved, usual = saved_wording(campaign), usual_wording(campaign)
    return Wording(saved.subject or usual.subject, saved.body or usual.body)


def save_wording(actor: Actor, campaign: Campaign, wording: Wording) -> None:
    """Save the text for later batches. What equals the usual text goes on following the campaign's terms."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    usual = usual_wording(campaign)
    subject = " ".join(storable(wording.subject).split())
    body = "\n".join(storable(wording.body).strip().splitlines())
    changed = {
        "subject": "" if subject == usual.subject else subject,
        "body": "" if body == usual.body else body,
    }
    _check(changed["subject"], "subject", LONGEST_SUBJECT, ("name",), usual.subject)
    _check(changed["body"], "body", LONGEST_BODY, PLACEHOLDERS, usual.body)
    InvitationText.objects.update_or_create(campaign=campaign, defaults=changed)
    actor.audit("reworded the invitation of", campaign)


def _check(text: str, field: str, longest: int, allowed: tuple[str, ...], usual: str) -> None:
    if len(text) > longest:
        raise MusterError(f"Keep the {field} within {longest:,} characters.", field=field)
    for match in PLACEHOLDER.finditer(text):
        # Braces in the campaign's own title or noun are ordinary text.
        if match[2] not in allowed and match[0].strip() not in usual:
            choices = ", ".join(f"{{{name}}}" for name in allowed)
            raise MusterError(f"Muster cannot fill in {{{match[2]}}}. Here it knows {choices}.", field=field)


def reason_for(worker: Worker) -> str:
    """Say why this person is asked. Somebody who came by the open link was not asked."""
    if worker.origin == Worker.Origin.LISTED:
        reason = _("You are asked because %(team)s added your address to the people to invite.")
        return reason % {"team": worker.campaign.workspace.name}
    return _("You were chosen for your public posts about %(subjects)s.") % {"subjects": worker.chosen_for}


def letter_to(
    worker: Worker, wording: Wording, note: str = "", *, reminder: bool = False, is_last: bool = False
) -> Letter:
    with translation.override(worker.campaign.language):
        return _letter(worker, wording, note, reminder=reminder, is_last=is_last)


def _letter(worker: Worker, wording: Wording, note: str, *, reminder: bool, is_last: bool) -> Letter:
    campaign, usual = worker.campaign, usual_wording(worker.campaign)
    name = worker.person.name if worker.person else worker.name
    fills = {"name": name, "reason": reason_for(worker), "reward": _reward(campaign), "link": worker.link}
    body = wording.body or usual.body
    paragraphs = [
        _reminder_opening(worker, is_last=is_last) if reminder else "",
        _filled(body, fills),
        "" if "{reason}" in body else fills["reason"],
        _closing(campaign),
        note,
        "" if "{link}" in body else _("Your own link: %(link)s") % {"link": worker.link},
        _("To opt out for good: %(link)s") % {"link": site_url(worker.stop_path)},
    ]
    subject = _filled(wording.subject, {"name": name}) if wording.subject else usual.subject
    if reminder:
        subject = _("Reminder: %(subject)s") % {"subject": subject if wording.subject else campaign.title}
    # A header is one line, whatever the requester typed.
    return Letter(" ".join(subject.split()), "\n\n".join(filter(None, map(str.strip, paragraphs))))


def _filled(text: str, fills: dict[str, str]) -> str:
    """Fill in the placeholders. An empty one takes its space along, so "Hello {name}," becomes "Hello,"."""

    def fill(match: re.Match[str]) -> str:
        if match[2] not in fills:
            return match[0]
        return match[1] + fills[match[2]] if fills[match[2]] else ""

    return PLACEHOLDER.sub(fill, text)


def _reward(campaign: Campaign) -> str:
    amount = {"amount": money_text(campaign.reward, campaign.currency)}
    return _("Each new name earns %(amount)s.") % amount if campaign.reward else ""


def _closing(campaign: Campaign) -> str:
    if not campaign.closes_on:
        return ""
    return _("The last day to take part is %(date)s.") % {"date": date_format(campaign.closes_on)}


def _reminder_opening(worker: Worker, *, is_last: bool) -> str:
    sentences = [_("This is the last reminder.") if is_last else _("This is a reminder.")]
    if worker.seen_at:
        sentences.append(_("Thank you for making a start. You can go on from where you stopped."))
    return " ".join(sentences)
