from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from muster.workspaces.access import Actor, member_view
from recruit.models import Crowd


@member_view()
def overview(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    context = {
        "pool": actor.workspace.pools.order_by("-pk").first(),
        "crowd": Crowd.objects.filter(pool__workspace=actor.workspace).order_by("-pk").first(),
    }
    return render(request, "collection/overview.html", context)
