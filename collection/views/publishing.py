from django.http import HttpRequest, HttpResponseBase

from collection.forms import PublishForm
from collection.models import Campaign
from collection.services.campaigns import publishing
from collection.views.base import campaign_page, campaign_view
from muster.web.files import download
from muster.web.forms import bind, errors_into
from muster.workspaces.access import Actor
from muster.workspaces.models import Role


@campaign_view(Role.EDITOR)
def publish(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    form = bind(PublishForm, request, initial={"credit": actor.workspace.name})
    if form.is_valid():
        with errors_into(form):
            licence, credit = form.cleaned_data["licence"], form.cleaned_data["credit"]
            return download([publishing.publish(actor, campaign, licence, credit)], campaign.title, "zip")
    return campaign_page(request, campaign, "publish", form=form, datasheet=publishing.preview(campaign))
