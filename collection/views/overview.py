from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from collection.models import Campaign
from muster.web.listing import listing
from muster.workspaces.access import Actor, member_view
from recruit.models import Crowd

RECENT = 6


def campaigns_of(actor: Actor) -> QuerySet[Campaign]:
    return actor.workspace.campaigns.real().defer("plan", "counts")


@member_view()
def overview(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    context = {
        "pool": actor.workspace.pools.filter(post_count__gt=0).order_by("-pk").first(),
        "crowd": Crowd.objects.filter(pool__workspace=actor.workspace).order_by("-pk").first(),
        "campaigns": campaigns_of(actor).order_by("-pk")[:RECENT],
    }
    return render(request, "collection/overview.html", context)


@member_view()
def campaigns(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    sorts = {"title": "title", "state": "state", "collected": "collected", "started": "created_at"}
    found = listing(request, campaigns_of(actor), search=["title", "noun"], sorts=sorts, default="-started")
    return render(request, "collection/campaigns.html", {"listing": found})
