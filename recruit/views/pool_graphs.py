"""A pool's choice of graphs, and its live look-ups."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from muster.jobs.models import Job
from muster.web.forms import bind, errors_into
from muster.web.listing import listing
from muster.workspaces.access import Actor, member_view
from muster.workspaces.models import Role
from recruit.forms.fields import language_name
from recruit.forms.graphs import GoogleForm, PoolGraphsForm, WikidataForm
from recruit.models import LiveGraph, Pool
from recruit.services.graphs import graphs, look_ups
from recruit.services.pools.linkers import current_linking, wanted_linking
from recruit.services.pools.schedule import RELINK, jobs_of
from recruit.views.pools import pool_of

FORMS: dict[str, type[forms.Form]] = {"wikidata": WikidataForm, "google": GoogleForm}


@member_view(Role.EDITOR)
def choose(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    pool = pool_of(actor, pk)
    form = bind(PoolGraphsForm, request, pool=pool)
    if form.is_valid():
        with errors_into(form):
            graphs.choose(actor, pool, *form.chosen())
            messages.success(request, "The choice of graphs is saved.")
            return _redirect_to_page(actor, pool)
    return _render_page(request, pool, {"graphs": form})


@require_POST
@member_view(Role.EDITOR)
def turn_on(request: HttpRequest, actor: Actor, pk: int, service: str) -> HttpResponseBase:
    pool = pool_of(actor, pk)
    if service not in FORMS:
        raise Http404
    form = bind(FORMS[service], request)
    if form.is_valid():
        with errors_into(form):
            look_ups.turn_on(actor, pool, service, **form.cleaned_data)
            return _redirect_to_page(actor, pool)
    return _render_page(request, pool, {service: form})


@require_POST
@member_view(Role.EDITOR)
def look_up_more(request: HttpRequest, actor: Actor, pk: int, service: str) -> HttpResponseBase:
    graph = _live_graph(actor, pk, service)
    look_ups.start(actor, graph)
    return _redirect_to_page(actor, graph.pool)


@require_POST
@member_view(Role.EDITOR)
def turn_off(request: HttpRequest, actor: Actor, pk: int, service: str) -> HttpResponseBase:
    graph = _live_graph(actor, pk, service)
    look_ups.turn_off(actor, graph)
    messages.success(request, f"Look-ups in {graph.get_service_display()} are off.")
    return _redirect_to_page(actor, graph.pool)


@member_view(Role.EDITOR)
def sent(request: HttpRequest, actor: Actor, pk: int, service: str) -> HttpResponseBase:
    graph = _live_graph(actor, pk, service)
    sorts = {"phrase": "phrase", "found": "found", "asked": "created_at"}
    rows = listing(request, graph.look_ups.all(), search=["phrase"], sorts=sorts, default="-found")
    return render(request, "recruit/graphs/sent.html", {"pool": graph.pool, "graph": graph, "listing": rows})


def _live_graph(actor: Actor, pk: int, service: str) -> LiveGraph:
    if service not in FORMS:
        raise Http404
    return get_object_or_404(pool_of(actor, pk).live_graphs, service=service)


def _redirect_to_page(actor: Actor, pool: Pool) -> HttpResponseBase:
    return redirect("recruit:pool-graphs", actor.workspace.slug, pool.pk)


def _render_page(request: HttpRequest, pool: Pool, bound: dict[str, forms.Form]) -> HttpResponseBase:
    relink = jobs_of(pool).filter(kind=RELINK).last()
    is_outdated = wanted_linking(pool) != current_linking(pool)
    context = {
        "pool": pool,
        "language": language_name(pool.language),
        "form": bound.get("graphs") or PoolGraphsForm(pool=pool),
        "relink": relink if relink and (is_outdated or relink.state in Job.UNFINISHED) else None,
        "services": [_service_context(pool, service, bound.get(service)) for service in LiveGraph.Service],
        "phrases_a_job": look_ups.PHRASES_A_JOB,
        "fewest_people": look_ups.FEWEST_PEOPLE,
    }
    return render(request, "recruit/graphs/pool.html", context)


def _service_context(pool: Pool, service: LiveGraph.Service, form: forms.Form | None) -> dict[str, Any]:
    graph = pool.live_graphs.filter(service=service).first()
    contact = graph.contact if graph else settings.MUSTER_CONTACT
    about = {
        "value": service.value,
        "label": service.label,
        "form": form or FORMS[service](initial={"contact": contact}),
    }
    if graph is None:
        return about
    counts = graph.look_ups.aggregate(asked=Count("pk"), known=Count("pk", filter=Q(found=True)))
    return {**about, **counts, "on": True, "job": look_ups.jobs_of(graph).first()}
