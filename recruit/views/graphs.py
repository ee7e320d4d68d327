from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from muster.errors import MusterError
from muster.files.layouts import TableChoices, summary
from muster.text import storable
from muster.web.forms import bind, by_id, errors_into
from muster.web.listing import listing
from muster.workspaces.access import Actor, member_view
from muster.workspaces.models import Role
from recruit.forms.fields import language_name
from recruit.forms.graphs import FIELD_LABELS, GraphForm
from recruit.forms.tables import TableForm
from recruit.graph.providers.table_rows import REQUIRED
from recruit.models import StoredGraph
from recruit.services.graphs import graphs, senses
from recruit.services.pools import pools
from recruit.views.pools import pool_of


@member_view()
def graph_list(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    rows = graphs.graphs_of(actor).annotate(pool_count=Count("pools"))
    sorts = {"name": "name", "kind": "kind", "concepts": "concept_count", "pools": "pool_count"}
    context = {"listing": listing(request, rows, search=["name"], sorts=sorts, default="name")}
    return render(request, "recruit/graphs/list.html", context)


@member_view(Role.EDITOR)
def add(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = bind(GraphForm, request)
    if form.is_valid():
        with errors_into(form):
            return redirect(graphs.add_upload(actor, **form.cleaned_data, preview=True))
    return render(request, "recruit/graphs/add.html", {"form": form})


@member_view()
def wordnet(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    context = {"users": pools.pools_of(actor).filter(language="en", wordnet=True)}
    return render(request, "recruit/graphs/wordnet.html", context | _phrase_context(request, actor, None))


@member_view()
def graph(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = get_object_or_404(graphs.graphs_of(actor), pk=pk)
    if found.state == "paused":
        return _confirmation(request, actor, found)
    same_language = actor.workspace.pools.filter(language=found.language).exclude(manifest={})
    context = {
        "graph": found,
        "tables": map(summary, found.tables),
        "language": language_name(found.language),
        "users": same_language.filter(graphs=found),
        "others": same_language.exclude(graphs=found),
        **(_phrase_context(request, actor, found) if found.ready else {}),
    }
    return render(request, "recruit/graphs/graph.html", context)


def _confirmation(request: HttpRequest, actor: Actor, graph: StoredGraph) -> HttpResponseBase:
    choices = TableChoices(**graph.choices)
    form = bind(
        TableForm, request, layouts=graph.tables, choices=choices, labels=FIELD_LABELS, required=REQUIRED
    )
    if form.is_valid():
        with errors_into(form):
            again = "preview" in request.POST or form.changes_headings
            graphs.confirm(actor, graph, TableChoices(**form.choices()), preview=again)
            return redirect(graph)
    return render(request, "recruit/graphs/confirm.html", {"graph": graph, "form": form})


def _phrase_context(request: HttpRequest, actor: Actor, graph: StoredGraph | None) -> dict[str, Any]:
    phrase = storable(request.GET.get("phrase", "")).strip()
    try:
        found = senses.try_phrase(actor, graph, phrase) if phrase else []
        examples = [] if found else senses.main_types(actor, graph)
        return {"phrase": phrase, "senses": found, "examples": examples}
    except MusterError as error:
        return {"phrase": phrase, "problem": error}


@require_POST
@member_view(Role.EDITOR)
def use(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    pool = pool_of(actor, by_id(request.POST.get("pool")))
    graphs.use(actor, pool, get_object_or_404(graphs.graphs_of(actor), pk=pk))
    return redirect("recruit:pool-graphs", actor.workspace.slug, pool.pk)


@require_POST
@member_view(Role.EDITOR)
def delete(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = get_object_or_404(graphs.graphs_of(actor), pk=pk)
    relinks = graphs.delete(actor, found)
    messages.success(
        request, f"{found} is deleted.{' The posts of its pools are being read again.' if relinks else ''}"
    )
    return redirect("recruit:graphs", actor.workspace.slug)
