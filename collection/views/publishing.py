from django.http import HttpRequest, HttpResponseBase
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from collection.forms.lists import PublishForm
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
    datasheet = as_section(publishing.preview(campaign))
    return campaign_page(request, campaign, "publish", form=form, datasheet=datasheet)


def as_section(markdown: str) -> SafeString:
    """Render Markdown to stand under a heading of the page. Any HTML in it is escaped."""
    parser = MarkdownIt("zero").enable(
        ["heading", "table", "list", "code", "escape", "emphasis", "backticks"]
    )
    tokens = parser.parse(markdown)
    for token in tokens:
        token.tag = {"h1": "h3", "h2": "h4"}.get(token.tag, token.tag)
        token.attrs = {}  # A table's alignment comes as an inline style, which the site's pages may not have.
    return SafeString(parser.renderer.render(tokens, parser.options, {}))
