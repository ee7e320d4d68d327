"""Starting, editing and stopping a campaign."""

from dataclasses import replace

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import translation
from django.views.decorators.http import require_POST

from collection.forms.campaign import ROW_FORMATS, CampaignForm, CrowdChoiceForm
from collection.models import Campaign, Value
from collection.services.campaigns import campaigns, trials
from collection.services.campaigns.terms import Terms
from collection.views.base import campaign_page, campaign_view
from collection.views.question import question
from muster.errors import MusterError
from muster.web.forms import bind, by_id, errors_into
from muster.workspaces.access import Actor, back, member_view
from muster.workspaces.models import Role
from recruit.models import Crowd

CHOICES_SHOWN = 30


@member_view(Role.EDITOR)
def new(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    crowds = Crowd.objects.filter(pool__workspace=actor.workspace).select_related("pool").order_by("-pk")
    linked = get_object_or_404(crowds, pk=by_id(request.GET["crowd"])) if request.GET.get("crowd") else None
    choice = bind(CrowdChoiceForm, request, crowds=crowds.defer("explanation"), initial={"crowd": linked})
    earlier = actor.workspace.campaigns.real().order_by("-pk")
    initial = {}
    if original := earlier.filter(pk=by_id(request.GET.get("copy"))).first():
        initial = CampaignForm.initial_from(replace(Terms.of(original), title="", closes_on=None))
    form = bind(CampaignForm, request, initial=initial)
    if form.is_valid() and choice.is_valid():
        crowd = choice.cleaned_data["crowd"] if "crowd" in request.POST else linked
        with errors_into(form):
            campaign = campaigns.create(actor, form.terms(), crowd, draft=True)
            messages.success(request, "The draft is saved.")
            following = "collection:workers" if crowd else "collection:add-people"
            return redirect(following, actor.workspace.slug, campaign.pk)
    context = {
        "form": form,
        "choice": choice if choice.errors or crowds.exists() else None,
        "earlier": earlier[:CHOICES_SHOWN],
    }
    return render(request, "collection/new.html", context)


@campaign_view(Role.EDITOR)
def edit(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    form = bind(CampaignForm, request, initial=CampaignForm.initial_from(Terms.of(campaign)))
    if form.is_valid():
        with errors_into(form):
            campaigns.edit(actor, campaign, lambda _: form.terms())
            messages.success(request, "Saved.")
            return redirect(campaign)
    return campaign_page(request, campaign, "edit", form=form)


@require_POST
@member_view(Role.EDITOR)
def preview(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    """What the form would make, as it is typed: the quotas, the cost and the worker's page."""
    form = CampaignForm(request.POST)
    if form.is_valid():
        with errors_into(form):
            terms = form.terms()
            edited = actor.workspace.campaigns.filter(pk=by_id(request.GET.get("campaign")))
            terms.check(Value.objects.filter(campaign__in=edited).values_list("name", flat=True))
            campaign, scheme = Campaign(**terms.columns()), terms.scheme()
            menu = [value.id for value in scheme.values.values() if value.quota] or None
            context = {"campaign": campaign, "scheme": scheme, "cost": terms.cost()}
            with translation.override(campaign.language):
                context |= question(campaign, scheme, menu, (), {})
            return render(request, "collection/preview.html", context)
    started = all(request.POST.get(name) for name in ("noun", "attribute", "size"))
    problem = next(iter(form.errors.values()))[0] if started else ""
    return render(request, "collection/preview.html", {"problem": problem})


@require_POST
@member_view(Role.EDITOR)
def split_rows(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    """Split what was typed or pasted into the form's rows, so that the script needs no parser of its own."""
    row_format = ROW_FORMATS.get(request.POST.get("format", ""))
    try:
        if row_format is None:
            raise MusterError("Reload the page, and try again.")
        return JsonResponse({"rows": row_format.split(request.POST.get("text", ""))})
    except MusterError as error:
        return JsonResponse({"problem": str(error)})


@require_POST
@campaign_view(Role.EDITOR)
def set_state(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    campaigns.set_state(actor, campaign, request.POST.get("state", ""))
    if campaign.state == Campaign.State.DRAFT:
        messages.success(
            request, "The campaign is running. Send the invitations, or give people their links."
        )
        return redirect("collection:invitations", actor.workspace.slug, campaign.pk)
    return back(request, campaign)


@require_POST
@campaign_view(Role.EDITOR)
def try_as_worker(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    return redirect(trials.begin(actor, campaign).path)


@require_POST
@campaign_view(Role.OWNER)
def delete(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    campaigns.delete(actor, campaign)
    messages.success(request, f"“{campaign}” is deleted.")
    return redirect("collection:campaigns", actor.workspace.slug)
