"""Adding people to a campaign by name and address."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from collection.forms.inviting import ContactsForm
from collection.models import Campaign
from collection.services.workers import listed
from collection.services.workers.listed import SkipReason
from collection.views.base import campaign_page, campaign_view
from muster.files.contacts import contacts_in_file, contacts_in_text
from muster.web.files import on_disk
from muster.web.forms import bind, errors_into
from muster.workspaces.access import Actor
from muster.workspaces.models import Role

SKIPPED_SHOWN = 200
SKIP_TEXT = {
    SkipReason.NO_ADDRESS: "There is no address.",
    SkipReason.BAD_ADDRESS: "This is not a valid address.",
    SkipReason.ALREADY_ADDED: "This address is in the campaign already.",
    SkipReason.OPTED_OUT: "They have opted out.",
}


@campaign_view(Role.EDITOR)
def add_people(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    form = bind(ContactsForm, request)
    if form.is_valid():
        with errors_into(form):
            contacts = contacts_in_text(form.cleaned_data["text"])
            if upload := form.cleaned_data["file"]:
                with on_disk(upload) as path:
                    contacts += contacts_in_file(path)
            result = listed.add(actor, campaign, contacts)
            if count := len(result.workers):
                people = pluralize(count, "person,people")
                messages.success(request, f"Added {count:,} {people}. Nothing has been sent to them yet.")
            if not result.skipped:
                return redirect("collection:workers", actor.workspace.slug, campaign.pk)
            return show_skipped(request, campaign, result.skipped)
    return campaign_page(request, campaign, "add_people", form=form)


def show_skipped(
    request: HttpRequest, campaign: Campaign, skipped: list[listed.SkippedContact]
) -> HttpResponseBase:
    """Say why each entry was left out, and put those that can be corrected back into the box."""
    faults = (SkipReason.NO_ADDRESS, SkipReason.BAD_ADDRESS)
    faulty = [each.contact for each in skipped if each.reason in faults]
    form = ContactsForm(initial={"text": "\n".join(f"{each.name} {each.address}".strip() for each in faulty)})
    shown = sorted(skipped, key=lambda each: each.reason not in faults)[:SKIPPED_SHOWN]
    rows = [(each.contact, SKIP_TEXT[each.reason]) for each in shown]
    return campaign_page(request, campaign, "add_people", form=form, skipped=rows, left_out=len(skipped))
