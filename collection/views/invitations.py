from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from collection.forms.inviting import MailingForm, OpenLinkForm, SendForm, WordingForm
from collection.models import Batch, Campaign, Message, Worker
from collection.services.campaigns import campaigns, trials
from collection.services.inviting import invitations as service
from collection.services.inviting import message_texts, samples, sending
from collection.views.base import campaign_page, campaign_view
from muster.web.addresses import site_is_local
from muster.web.forms import bind, by_id, errors_into
from muster.web.listing import listing
from muster.workspaces.access import Actor
from muster.workspaces.models import Role


def show(
    request: HttpRequest,
    campaign: Campaign,
    open_form: OpenLinkForm | None = None,
    form: MailingForm | None = None,
) -> HttpResponseBase:
    sent = Message.objects.filter(batch__campaign=campaign).select_related("worker__person", "batch")
    search = ["worker__person__name", "worker__person__handle", "worker__person__author_id", "worker__name"]
    latest = campaign.batches.select_related("job").order_by("pk").last()
    initial = {"places": campaign.open_places or 100, "prolific_code": campaign.prolific_code}
    return campaign_page(
        request,
        campaign,
        "invitations",
        form=form or MailingForm(),
        open_form=open_form or OpenLinkForm(initial=initial),
        sample=samples.sample_letter(campaign),
        has_invitees=campaign.workers.exclude(origin__in=Worker.SELF_JOINED).exists(),
        no_mail=service.why_no_mail(campaign),
        has_mastodon=campaign.workers.filter(sending.REACHABLE[Batch.Channel.MASTODON]).exists(),
        local=site_is_local(),
        job=latest and latest.job,
        listing=listing(
            request, sent, search=search, sorts={"state": "state", "sent": "pk"}, default="-sent"
        ),
    )


@campaign_view()
def invitations(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    return show(request, campaign)


@campaign_view(Role.EDITOR)
def wording(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    """Edit the invitation. Asking for a test saves the text first, so that the test shows what was typed."""
    form = bind(WordingForm, request, initial=vars(message_texts.current_wording(campaign)))
    if form.is_valid():
        with errors_into(form):
            message_texts.save_wording(actor, campaign, message_texts.Wording(**form.cleaned_data))
            if "test" not in request.POST:
                messages.success(request, "The invitation is saved.")
                return redirect("collection:invitations", actor.workspace.slug, campaign.pk)
            address = trials.send_test(actor, campaign)
            messages.success(request, f"The invitation is saved, and a test has gone to {address}.")
            return redirect(request.path)
    return campaign_page(
        request, campaign, "invitation_text", form=form, sample=samples.sample_letter(campaign)
    )


@campaign_view(Role.EDITOR)
def send(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    """A GET previews the batch, and a POST confirms it for exactly the people shown."""
    if request.method != "POST":
        return preview(request, actor, campaign, MailingForm(request.GET))
    form = SendForm(request.POST)
    if form.is_valid():
        with errors_into(form):
            previewed = [by_id(pk) for pk in request.POST.get("workers", "").split()]
            service.send(actor, campaign, form.mailing(), previewed)
            messages.success(request, "The messages are on their way.")
            return redirect("collection:invitations", actor.workspace.slug, campaign.pk)
    return preview(request, actor, campaign, MailingForm(request.POST), refused=form)


def preview(
    request: HttpRequest, actor: Actor, campaign: Campaign, form: MailingForm, refused: SendForm | None = None
) -> HttpResponseBase:
    """The preview, or the mailing's form again with what is wrong and what was typed."""
    if form.is_valid():
        with errors_into(form):
            shown = service.preview(actor, campaign, mailing := form.mailing())
            confirmation = refused or SendForm(initial=form.cleaned_data)
            return campaign_page(request, campaign, "send", form=confirmation, mailing=mailing, **vars(shown))
    return show(request, campaign, form=form)


@require_POST
@campaign_view(Role.EDITOR)
def open_link(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    form = OpenLinkForm(request.POST)
    if "withdraw" in request.POST:
        campaigns.set_open_link(actor, campaign, places=0, prolific_code=campaign.prolific_code)
    elif form.is_valid():
        with errors_into(form):
            campaigns.set_open_link(actor, campaign, **form.cleaned_data)
    if form.errors and "withdraw" not in request.POST:
        return show(request, campaign, form)
    return redirect("collection:invitations", actor.workspace.slug, campaign.pk)
