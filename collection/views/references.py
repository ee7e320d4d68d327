"""A campaign's reference list."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from collection.forms.references import ReferenceGraphForm, ReferenceTableForm
from collection.models import Campaign, Entity
from collection.services.campaigns import references
from collection.services.curating import reference_links
from collection.services.working import resolving
from collection.views.base import campaign_page, campaign_view
from muster.web.forms import errors_into, with_prefix
from muster.workspaces.access import Actor, back
from muster.workspaces.models import Role

COLUMN_PREFIX = "column."
UNLINKED_SHOWN = 20


@campaign_view(Role.EDITOR)
def page(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    reference = campaign.reference_list
    sent = request.POST if request.method == "POST" else None
    is_graph, initial = "graph" in request.POST, {"other_names": reference and reference.other_names}
    table = ReferenceTableForm(None if is_graph else sent, request.FILES or None, initial=initial)
    graph = ReferenceGraphForm(
        sent if is_graph else None, auto_id="graph_%s", initial=initial, workspace=actor.workspace
    )
    if graph.is_valid():
        with errors_into(graph):
            references.attach_graph(actor, campaign, **graph.cleaned_data)
            return redirect(request.path)
    elif not is_graph and table.is_valid():
        with errors_into(table):
            typed = table.cleaned_data
            chosen = {key: typed[key] for key in ("name", "id", "aliases")}
            references.attach_table(actor, campaign, typed["file"], typed["other_names"], chosen)
            return redirect(request.path)
    latest = campaign.reference_lists.select_related("job").order_by("pk").last()
    context: dict[str, object] = {
        "reference": reference,
        "job": latest and latest.job,
        "table": table,
        "graph": graph,
    }
    if reference:
        accepted = campaign.entities.filter(state__in=Entity.ACCEPTED)
        unlinked = accepted.filter(reference_id=None)
        context |= {
            "fits": references.column_fits(campaign, reference),
            "linked_count": accepted.filter(reference_id__isnull=False).count(),
            "unlinked_count": unlinked.count(),
            "unlinked": unlinked.order_by("pk")[:UNLINKED_SHOWN],
            "stopped": resolving.out_of_guesses(campaign),
        }
    return campaign_page(request, campaign, "reference", **context)


@require_POST
@campaign_view(Role.EDITOR)
def change(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    if "remove" in request.POST:
        references.remove(actor, campaign)
        messages.success(request, "The reference list is removed.")
    else:
        columns = with_prefix(request.POST, COLUMN_PREFIX)
        references.change(actor, campaign, request.POST.get("other_names"), columns)
        messages.success(request, "Saved.")
    return redirect("collection:reference", actor.workspace.slug, campaign.pk)


@require_POST
@campaign_view(Role.EDITOR)
def link(request: HttpRequest, actor: Actor, campaign: Campaign, pk: int) -> HttpResponseBase:
    entity = get_object_or_404(campaign.entities, pk=pk)
    reference_links.link(actor, entity, request.POST.get("id", ""))
    messages.success(request, f"“{entity}” is linked to the reference list.")
    return back(request, entity)
