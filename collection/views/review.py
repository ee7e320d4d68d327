"""What waits for a decision: one at a time from the keyboard, and doubtful pairs by the page."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from collection.models import Campaign, Entity, Review
from collection.services.curating import curation
from collection.services.working import checks
from collection.views.base import campaign_page, campaign_view
from muster.web.forms import by_id
from muster.web.listing import Listing, listing
from muster.workspaces.access import Actor, back
from muster.workspaces.models import Role

EXAMPLES = 8


@campaign_view()
def queue(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    queues: dict[str, QuerySet[Any]] = {
        "worker": campaign.held_workers,
        "entity": campaign.entities.filter(state=Entity.State.FLAGGED),
        "pair": curation.open_reviews(campaign),
    }
    skipped = left = by_id(request.GET.get("skip"))
    for kind, rows in queues.items():
        if item := rows.order_by("pk")[left : left + 1].first():
            context = {kind: item, "next_skip": skipped + 1}
            if kind == "worker":
                context["examples"] = item.entities.select_related("combination").order_by("-times_checked")[
                    :EXAMPLES
                ]
            elif kind == "entity":
                context["verdicts"] = checks.verdict_counts(item)
            return campaign_page(request, campaign, "review", listing=pairs(request, campaign), **context)
        left -= rows.count()
    return redirect(request.path) if skipped else campaign_page(request, campaign, "review")


def pairs(request: HttpRequest, campaign: Campaign) -> Listing:
    rows = curation.open_reviews(campaign).select_related("entity__combination", "other__combination")
    sorts = {"queued": "pk", "name": "entity__key", "reason": "reason", "worker": "worker_says_different"}
    return listing(
        request, rows, search=["entity__name", "other__name", "reason"], sorts=sorts, default="queued"
    )


@require_POST
@campaign_view(Role.EDITOR)
def resolve_many(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    """Decide the pairs on the page: each by its own mark, or else by the button that was pressed."""
    sent = request.POST
    marks = {by_id(pk): sent.get(f"pair.{pk}") or sent.get("rest") for pk in sent.getlist("pair")}
    same = {pk: mark == "same" for pk, mark in marks.items() if mark in ("same", "different")}
    decided = curation.resolve_many(actor, campaign, same)
    messages.success(request, f"Decided {decided} pair{pluralize(decided)}.")
    return back(request, campaign)


@require_POST
@campaign_view(Role.EDITOR)
def resolve(request: HttpRequest, actor: Actor, campaign: Campaign, pk: int) -> HttpResponseBase:
    same = request.POST.get("action") == "same"
    curation.resolve(actor, Review(pk=pk, campaign=campaign), same=same)
    messages.success(request, "Counted as one. Its page can undo that." if same else "Kept apart.")
    return back(request, campaign)
