from collections.abc import Callable, Mapping

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from collection.models import Campaign, Worker
from collection.services import insights
from collection.services import workers as service
from collection.views.base import ANSWER_SORTS, campaign_page, campaign_view
from muster.errors import MusterError
from muster.web.charts import Chart, Series
from muster.web.listing import listing
from muster.workspaces.access import Actor, back
from muster.workspaces.models import Role

ACTIONS: dict[str, tuple[Callable[[Actor, Worker], None], str]] = {
    "revoke": (
        service.revoke,
        "The old link no longer works. There is a new one, which nobody has been sent.",
    ),
    "forget": (service.forget, "Erased. Their answers stay, under a pseudonym."),
    "block": (service.block, "Blocked. The places of their entities are open again."),
    "reinstate": (service.reinstate, "Reinstated, with their entities."),
}


def bars(mix: Mapping[str, float]) -> dict[str, object]:
    """A mix as a row of small bars, each as tall as its share of the largest."""
    tallest = max(mix.values())
    likeliest = max(mix, key=mix.__getitem__)
    heights = [round(100 * share / tallest) for share in mix.values()]
    return {"heights": heights, "label": f"Most likely {likeliest}, {mix[likeliest]:.0%}"}


@campaign_view()
def workers(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    sorts = {"joined": "pk", "state": "state", "added": "added", "earned": "earned"}
    found = listing(
        request,
        insights.with_added(service.search(actor, campaign, request.GET.get("q", ""))),
        search=[],
        sorts=sorts,
        default="joined",
    )
    mixes = insights.mixes(campaign, list(found.page))
    rows = [(worker, bars(mixes[worker.pk])) for worker in found.page]
    return campaign_page(request, campaign, "workers", listing=found, rows=rows)


@campaign_view()
def worker(request: HttpRequest, actor: Actor, campaign: Campaign, pk: int) -> HttpResponseBase:
    found = get_object_or_404(campaign.workers.select_related("person"), pk=pk)
    mix = insights.mixes(campaign, [found])[found.pk]
    shares = Series("Estimated share", [round(100 * share, 1) for share in mix.values()])
    chart = Chart(
        "bar", "This worker's estimated mix", [shares], list(mix), y_title="% of what they would name"
    )
    answers = listing(
        request, found.answers.select_related("value"), search=["name"], sorts=ANSWER_SORTS, default="-sent"
    )
    return campaign_page(request, campaign, "worker", worker=found, mix=chart, listing=answers)


@require_POST
@campaign_view(Role.EDITOR)
def act(request: HttpRequest, actor: Actor, campaign: Campaign, pk: int) -> HttpResponseBase:
    found = get_object_or_404(campaign.workers, pk=pk)
    if request.POST.get("action") not in ACTIONS:
        raise MusterError("Choose what to do.")
    action, outcome = ACTIONS[request.POST["action"]]
    action(actor, found)
    messages.success(request, outcome)
    return back(request, found)
