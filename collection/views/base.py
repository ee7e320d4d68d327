from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from collection.models import Campaign
from collection.services.campaigns import monitoring
from muster.workspaces.access import Actor, View, member_view
from muster.workspaces.models import Role

ANSWER_SORTS = {"name": "name", "value": "combination__position", "outcome": "outcome", "sent": "pk"}


def campaign_view(role: str = Role.VIEWER) -> Callable[[View], View]:
    """A member's view that gets the address's campaign after the actor."""

    def decorate(view: View) -> View:
        @member_view(role)
        @wraps(view)
        def wrapper(request: HttpRequest, actor: Actor, campaign: int, **kwargs: Any) -> HttpResponseBase:
            found = get_object_or_404(actor.workspace.campaigns.real(), pk=campaign)
            return view(request, actor, found, **kwargs)

        return wrapper

    return decorate


def campaign_page(request: HttpRequest, campaign: Campaign, template: str, **context: Any) -> HttpResponse:
    context |= {"campaign": campaign, "to_review": monitoring.to_review(campaign)}
    return render(request, f"collection/{template}.html", context)
