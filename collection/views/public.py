"""A campaign's public page, and the switch for it."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils import translation
from django.views.decorators.http import require_POST

from collection.models import Campaign
from collection.services.campaigns import public
from collection.views.base import campaign_view
from collection.views.work import show, token_view
from muster.workspaces.access import Actor
from muster.workspaces.models import Role


@token_view
def page(request: HttpRequest, token: str) -> HttpResponse:
    progress = public.progress(token)
    translation.activate(progress.campaign.language)
    return show("public", progress.campaign, progress=progress)


@require_POST
@campaign_view(Role.EDITOR)
def switch(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    public.set_public(actor, campaign, is_public="publish" in request.POST)
    return redirect("collection:invitations", actor.workspace.slug, campaign.pk)
