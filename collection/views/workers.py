from collections.abc import Callable, Mapping

from django.contrib import messages
from django.db.models import Count, Prefetch
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from collection.checking import NEWCOMER_NAME_LIMIT
from collection.models import Campaign, Entity, Worker
from collection.services.campaigns import exports, monitoring
from collection.services.workers import listed
from collection.services.workers import workers as service
from collection.views.base import ANSWER_SORTS, campaign_page, campaign_view
from muster.errors import MusterError
from muster.web.charts import Chart, Series
from muster.web.files import download
from muster.web.forms import by_id
from muster.web.listing import listing
from muster.workspaces.access import Actor, back
from muster.workspaces.models import Role
from recruit.services.people import by_address

ACTIONS: dict[str, tuple[Callable[[Actor, Worker], None], str]] = {
    "revoke": (
        service.revoke,
        "The old link no longer works. There is a new one, which nobody has been sent.",
    ),
    "forget": (service.forget, "Erased. Their answers stay, under a pseudonym."),
    "opt-out": (service.record_opt_out, "Opted out. They will not be invited again."),
    "block": (service.block, "Blocked. The places of their entities are open again."),
    "reinstate": (service.reinstate, "Reinstated, with their entities."),
}


def bars(mix: Mapping[str, float]) -> dict[str, object]:
    """A mix as a row of small bars, each as tall as its share of the largest."""
    if not mix:
        return {}
    tallest = max(mix.values())
    likeliest = max(mix, key=mix.__getitem__)
    heights = [round(100 * share / tallest) for share in mix.values()]
    return {"heights": heights, "label": f"Most likely {likeliest}, {mix[likeliest]:.0%}"}


@campaign_view()
def workers(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    sorts = {"joined": "pk", "state": "state", "added": "added", "earned": "earned"}
    found = listing(
        request,
        monitoring.with_added(service.search(actor, campaign, request.GET.get("q", ""))),
        search=[],
        sorts=sorts,
        default="joined",
    )
    mixes = monitoring.mixes(campaign, list(found.page))
    rows = [(worker, bars(mixes[worker.pk])) for worker in found.page]
    return campaign_page(request, campaign, "workers", listing=found, rows=rows)


@campaign_view()
def waiting(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    """The workers who wait for confirmation, each with the newest of their names."""
    newest = Entity.objects.filter(state__in=Entity.ACCEPTED).select_related("combination").order_by("-pk")
    rows = campaign.waiting_workers.select_related("person").prefetch_related(
        Prefetch("entities", newest[:NEWCOMER_NAME_LIMIT], to_attr="newest")
    )
    found = listing(request, rows, search=service.SEARCHED, sorts={"joined": "pk"}, default="joined")
    networks = dict(campaign.workers.exclude(address="").values_list("address").annotate(Count("pk")))
    shown = [(worker, networks.get(worker.address, 1) - 1) for worker in found.page]
    return campaign_page(request, campaign, "waiting", listing=found, rows=shown)


@require_POST
@campaign_view(Role.EDITOR)
def vouch(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    ids = [by_id(pk) for pk in request.POST.getlist("worker")]
    service.vouch(actor, campaign, ids)
    messages.success(request, f"You have vouched for {len(ids)} worker{pluralize(len(ids))}, who can go on.")
    return back(request, campaign)


@campaign_view()
def worker(request: HttpRequest, actor: Actor, campaign: Campaign, pk: int) -> HttpResponseBase:
    found = get_object_or_404(campaign.workers.select_related("person"), pk=pk)
    mix = monitoring.mixes(campaign, [found])[found.pk]
    shares = Series("Estimated share", [round(100 * share, 1) for share in mix.values()])
    chart = Chart(
        "bar", "This worker's estimated mix", [shares], list(mix), y_title="% of what they would name"
    )
    answers = listing(
        request,
        found.answers.select_related("combination"),
        search=["name"],
        sorts=ANSWER_SORTS,
        default="-sent",
    )
    network = campaign.workers.filter(address=found.address).exclude(address="").exclude(pk=pk)
    context = {"worker": found, "mix": chart, "neighbours": network.count()}
    in_pools = []
    if found.mailbox and actor.has(Role.EDITOR):
        in_pools = by_address.rows_at(campaign.workspace_id, found.contact, found.name)
    return campaign_page(request, campaign, "worker", listing=answers, in_pools=in_pools, **context)


@campaign_view(Role.EDITOR)
def personal_data(request: HttpRequest, actor: Actor, campaign: Campaign, pk: int) -> HttpResponseBase:
    found = get_object_or_404(campaign.workers, pk=pk)
    return download(exports.personal_data(actor, found), found.alias, "json")


@require_POST
@campaign_view(Role.EDITOR)
def act(request: HttpRequest, actor: Actor, campaign: Campaign, pk: int) -> HttpResponseBase:
    found = get_object_or_404(campaign.workers, pk=pk)
    if request.POST.get("action") == "remove":
        listed.remove(actor, found)
        messages.success(request, "Removed.")
        return redirect("collection:workers", actor.workspace.slug, campaign.pk)
    if request.POST.get("action") not in ACTIONS:
        raise MusterError("Choose what to do.")
    action, outcome = ACTIONS[request.POST["action"]]
    action(actor, found)
    messages.success(request, outcome)
    return back(request, found)
