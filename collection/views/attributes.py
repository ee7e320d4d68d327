"""The requester's pages for values: the grid of two attributes, write-ins, and changes to shares."""

from itertools import combinations

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from collection.models import Campaign
from collection.services.campaigns import attributes, monitoring
from collection.views.base import campaign_page, campaign_view
from muster.web.forms import by_id
from muster.web.listing import PAGE_SIZE, Listing
from muster.workspaces.access import Actor, back
from muster.workspaces.models import Role

# A wider grid is scrolled, and refreshing it would lose the reader's place.
MOST_LIVE_COLUMNS = 12


@campaign_view()
def grid(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    balanced = campaign.scheme.balanced
    pairs, chosen = list(combinations(range(len(balanced)), 2)), by_id(request.GET.get("pair"))
    if chosen >= len(pairs):
        raise Http404
    found = monitoring.pair_grid(campaign, *pairs[chosen])
    context = {
        "campaign": campaign,
        "grid": found,
        "pairs": [f"{balanced[first].name} and {balanced[second].name}" for first, second in pairs],
        "chosen": chosen,
        "is_live": campaign.state == Campaign.State.RUNNING and len(found.columns) <= MOST_LIVE_COLUMNS,
    }
    return render(request, "collection/grid.html", context)


@campaign_view()
def write_ins(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    text, everything = request.GET.get("q", ""), monitoring.write_ins(campaign)
    rows = [each for each in everything if text.casefold() in each.name.casefold()]
    found = Listing(Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")), text, "")
    return campaign_page(request, campaign, "write_ins", listing=found, everything=everything)


@require_POST
@campaign_view(Role.EDITOR)
def change_write_in(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    label, action = request.POST.get("value", ""), request.POST.get("action")
    if action in ("promote", "demote"):
        attributes.promote_write_in(actor, campaign, label, promoted=action == "promote")
    else:
        attributes.merge_write_in(actor, campaign, label, request.POST.get("into", ""))
        messages.success(request, "Merged. Whoever writes it in from now on gets the other value.")
    return back(request, campaign)


@require_POST
@campaign_view(Role.EDITOR)
def move_share(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    attributes.move_share(actor, campaign, request.POST.get("value", ""))
    messages.success(request, "The rest of its share has gone to the other values.")
    return redirect(campaign)


@require_POST
@campaign_view(Role.EDITOR)
def accept_nearest(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    attributes.accept_nearest(actor, campaign)
    messages.success(request, "The target is now the nearest list, which is complete.")
    return redirect(campaign)


@require_POST
@campaign_view(Role.EDITOR)
def rename_value(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    attributes.rename_value(actor, campaign, request.POST.get("value", ""), request.POST.get("name", ""))
    messages.success(request, "The value is renamed, and keeps its entities.")
    return back(request, campaign)
