"""A campaign's logo and accent colour. A URL changes with its content, so browsers can cache it."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST, require_safe

from collection.models import Campaign, Logo
from collection.presentation import accents
from collection.services.campaigns import logos
from collection.views.base import campaign_view
from muster.errors import MusterError
from muster.workspaces.access import Actor
from muster.workspaces.models import Role

kept_for_a_day = cache_control(private=True, max_age=24 * 3600)


@require_safe
@kept_for_a_day
def accent(request: HttpRequest, colour: str) -> HttpResponse:
    """This is a style sheet of its own because the Content-Security-Policy forbids inline styles."""
    shades = {
        "on_light": accents.legible_on(accents.LIGHT_BACKGROUND, f"#{colour}"),
        "on_dark": accents.legible_on(accents.DARK_BACKGROUND, f"#{colour}"),
    }
    return HttpResponse(render_to_string("collection/worker/accent.css", shades), content_type="text/css")


@require_safe
@kept_for_a_day
def logo(request: HttpRequest, digest: str) -> HttpResponse:
    found = Logo.objects.filter(digest=digest).first()
    if found is None:
        raise Http404
    return HttpResponse(bytes(found.png), content_type="image/png")


@require_POST
@campaign_view(Role.EDITOR)
def change_logo(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    if "remove" in request.POST:
        logos.remove_logo(actor, campaign)
        messages.success(request, "The logo is removed.")
    elif upload := request.FILES.get("file"):
        logos.set_logo(actor, campaign, upload)
        messages.success(request, "The logo is saved.")
    else:
        raise MusterError("Choose a picture.")
    return redirect("collection:edit", actor.workspace.slug, campaign.pk)
