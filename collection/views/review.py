"""One decision at a time, from the keyboard: paused workers, entities that failed checks, doubtful pairs."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from collection.models import Campaign, Entity, Review, Worker
from collection.services import checks, curation
from collection.views.base import by_id, campaign_page, campaign_view
from muster.workspaces.access import Actor, back
from muster.workspaces.models import Role

EXAMPLES = 8


@campaign_view()
def queue(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    queues: dict[str, QuerySet[Any]] = {
        "worker": campaign.workers.filter(state=Worker.State.PAUSED),
        "entity": campaign.entities.filter(state=Entity.State.FLAGGED),
        "pair": curation.open_reviews(campaign),
    }
    skipped = left = by_id(request.GET.get("skip"))
    for kind, rows in queues.items():
        if item := rows.order_by("pk")[left : left + 1].first():
            context = {kind: item, "next_skip": skipped + 1}
            if kind == "worker":
                context["examples"] = item.entities.select_related("value").order_by("-times_checked")[
                    :EXAMPLES
                ]
            elif kind == "entity":
                context["verdicts"] = checks.tally_of(item)
            return campaign_page(request, campaign, "review", **context)
        left -= rows.count()
    return redirect(request.path) if skipped else campaign_page(request, campaign, "review")


@require_POST
@campaign_view(Role.EDITOR)
def resolve(request: HttpRequest, actor: Actor, campaign: Campaign, pk: int) -> HttpResponseBase:
    same = request.POST.get("action") == "same"
    curation.resolve(actor, Review(pk=pk, campaign=campaign), same=same)
    messages.success(request, "Counted as one. Its page can undo that." if same else "Kept apart.")
    return back(request, campaign)
