"""The campaign's page, which follows it live, and its downloads."""

from collections.abc import Sequence
from typing import Any

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh

from collection.models import Campaign
from collection.services.campaigns import attributes, exports, monitoring
from collection.services.campaigns import outlook as outlooks
from collection.services.paying import ledger
from collection.services.working import planning
from collection.views.base import campaign_page, campaign_view
from muster.web.charts import Chart, Series
from muster.web.files import download_table
from muster.workspaces.access import Actor

WORKERS_SHOWN = 8
FUNNEL = {
    "linked": "Have a link",
    "invited": "Were invited",
    "agreed": "Agreed to take part",
    "asked": "Got a question",
    "contributing": "Added a name",
}


@campaign_view()
def dashboard(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    following = "HX-Request" in request.headers
    if following and request.GET.get("state") != campaign.state:
        return HttpResponseClientRefresh()
    progress, funnel = monitoring.progress(campaign), monitoring.funnel(campaign)
    values = progress.values
    stages = {label: funnel[stage] for stage, label in FUNNEL.items() if funnel[stage] or stage != "invited"}
    seen = campaign.workers.filter(seen_at__isnull=False)
    context: dict[str, Any] = {
        "campaign": campaign,
        "progress": progress,
        "funnel": funnel,
        "budget_set_aside": ledger.is_budget_set_aside(campaign),
        "dry": [value for value in values if value.dry],
        "here": seen.filter(seen_at__gt=timezone.now() - planning.ACTIVE_FOR).count(),
        "recent": monitoring.with_added(seen).select_related("person").order_by("-seen_at")[:WORKERS_SHOWN],
        "mix_charts": [(each.name, mix_chart(each.name, values)) for each in campaign.scheme.balanced],
        "funnel_chart": Chart(
            "bar",
            "People at each stage",
            [Series("People", list(stages.values()))],
            list(stages),
            horizontal=True,
        ),
    }
    if following:
        return render(request, "collection/live.html", context)
    return campaign_page(request, template="dashboard", **context)


def mix_chart(attribute: str, all_values: Sequence[monitoring.ValueProgress]) -> Chart:
    values = [value for value in all_values if value.attribute == attribute]
    series = [
        Series("Target", [v.quota for v in values], "quiet"),
        Series("Collected", [v.collected for v in values]),
    ]
    return Chart(
        "bar", f"Collected against the target, for each {attribute}", series, [v.name for v in values]
    )


def nearest_offer(campaign: Campaign, progress: monitoring.CampaignProgress) -> dict[str, Any]:
    """When the people so far cannot meet the target, what is in the way and what can be had instead."""
    has_stalled = progress.all_finished or any(value.dry for value in progress.values)
    if not has_stalled or not campaign.collected or campaign.target.is_complete:
        return {}
    nearest = monitoring.cached_if_slow("nearest", campaign, lambda: attributes.nearest(campaign))
    changes = [
        (value, nearest.quotas[value.id])
        for value in progress.values
        if nearest.quotas[value.id] != value.quota
    ]
    return {"nearest": nearest, "changes": changes, "obstacles": monitoring.obstacles(campaign)}


@campaign_view()
def outlook(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    """The slower half of the page, fetched on its own."""
    progress = monitoring.progress(campaign)
    found = outlooks.outlook(campaign, progress)
    history, forecast = found.history, found.forecast
    context: dict[str, Any] = {
        "campaign": campaign,
        "forecast": forecast,
        "any_dry": any(value.dry for value in progress.values),
        "rows": [
            (value, forecast.values.get(value.label) if forecast else None) for value in progress.values
        ],
        **nearest_offer(campaign, progress),
        "cost": (campaign.size - progress.collected) * campaign.reward,
    }
    if history:
        discovery = [Series("Collected", [(0, 0), *((m.answers, m.collected) for m in history)])]
        if forecast:
            ahead = [(history[-1].answers + answers, collected) for answers, collected in forecast.curve]
            discovery.append(Series("Forecast", ahead, "muted", dashed=True))
        balances = [(m.answers, round(100 * m.balance)) for m in history if m.balance is not None]
        balance = Series("Balance", balances)
        spending = Series("Spent", [(0, 0), *((m.answers, m.spent) for m in history)], "warn")
        context["charts"] = {
            "discovery": Chart("line", "Entities collected as answers came", discovery, x_title="Answers"),
            "balance": Chart("line", "Balance as answers came", [balance], x_title="Answers", y_title="%"),
            "spending": Chart("line", "Spending", [spending], x_title="Answers", y_title=campaign.currency),
        }
    return render(request, "collection/outlook.html", context)


@campaign_view()
def export(
    request: HttpRequest, actor: Actor, campaign: Campaign, table: str, extension: str
) -> HttpResponseBase:
    if table not in exports.TABLES:
        raise Http404
    return download_table(exports.export(actor, campaign, table), f"{campaign} {table}", extension)
