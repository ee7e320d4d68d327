from math import ceil
from operator import itemgetter
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from muster.files.headers import label_key, position_of
from muster.web.files import download_table
from muster.web.forms import bind, errors_into
from muster.web.listing import Listing, listing
from muster.workspaces.access import Actor, member_view
from muster.workspaces.models import Role
from recruit.forms.crowds import ExamplesForm, NewCrowdForm, RefineForm
from recruit.models import Crowd, Person
from recruit.services.crowds import comparing, crowds, evidence
from recruit.services.crowds.choices import CrowdChoices
from recruit.services.crowds.staleness import changed_parts
from recruit.services.people import attributes, lists
from recruit.services.pools import pools

SHADES = 4
# A larger crowd opens in the compact view.
MOST_SHOWN_IN_FULL = 10
VIEWS = ("compact", "full")
EXCLUDED_SHOWN = 8


def crowd_of(actor: Actor, pk: int) -> Crowd:
    return get_object_or_404(crowds.crowds_of(actor), pk=pk)


def back_to(request: HttpRequest, crowd: Crowd) -> HttpResponseBase:
    """Redirect to the crowd's page, in the view from which the request was sent."""
    view = request.GET.get("view")
    return redirect(crowd.get_absolute_url() + (f"?view={view}" if view in VIEWS else ""))


@member_view()
def crowd_list(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    searchable = pools.pools_of(actor).filter(post_count__gt=0)
    form = bind(NewCrowdForm, request, pools=searchable)
    if form.is_valid():
        with errors_into(form):
            pool, query, size, examples = itemgetter("pool", "query", "size", "examples")(form.cleaned_data)
            choices = CrowdChoices(examples=lists.exactly(pool, examples, "examples"))
            return redirect(crowds.form(actor, pool, query, size, choices=choices))
    rows = crowds.crowds_of(actor).annotate(seated=Count("seats")).defer("explanation", "choices")
    sorts = {"topic": "query", "pool": "pool__name", "people": "seated", "formed": "created_at"}
    context = {
        "listing": listing(request, rows, search=["query", "pool__name"], sorts=sorts, default="-formed"),
        "form": form,
        "has_posts": searchable.exists(),
    }
    return render(request, "recruit/crowds.html", context)


@member_view()
def crowd(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = crowd_of(actor, pk)
    form = bind(RefineForm, request, crowd=found)
    if form.is_valid():
        with errors_into(form):
            # A copy, so that after an error the page still shows the stored crowd.
            return back_to(request, crowds.revise(actor, crowd_of(actor, pk), **form.changes()))
    heading, seats, choices = heading_context(found), seats_of(request, found), crowds.choices_of(found)
    view = request.GET.get("view")
    compact = view == "compact" if view in VIEWS else heading["seated"] > MOST_SHOWN_IN_FULL
    context = {
        "form": form,
        "examples_form": ExamplesForm(),
        "listing": seats,
        "compact": compact,
        "same_view": f"?view={view}" if view in VIEWS else "",
        "members": evidence.explained(found, list(seats.page), brief=compact),
        "choices": choices,
        "examples": Person.objects.filter(pk__in=choices.examples),
        "wrong": Person.objects.filter(pk__in=choices.wrong),
        "excluded": Person.objects.filter(pk__in=choices.excluded[-EXCLUDED_SHOWN:]),
        "attributes": attribute_context(found, choices),
    }
    return render(request, "recruit/crowd.html", heading | context)


def attribute_context(crowd: Crowd, choices: CrowdChoices) -> list[dict[str, Any]]:
    """Return each attribute that the pool has or the crowd names, with its filters and its limit."""
    names = dict.fromkeys([*choices.only, *choices.without, *choices.at_most])
    names |= {
        name: None for name in attributes.names_in(crowd.pool) if position_of(name, list(names)) is None
    }
    seated = (
        attributes.of_people(crowd.pool, list(crowd.seats.values_list("person", flat=True))) if names else {}
    )
    by_key = [{label_key(name): values for name, values in theirs.items()} for theirs in seated.values()]
    shown = []
    for name in sorted(names, key=str.casefold):
        values = [theirs.get(label_key(name), []) for theirs in by_key]
        filters = [("only", value) for value in choices.only.get(name, ())]
        filters += [("without", value) for value in choices.without.get(name, ())]
        shown.append(
            {
                "name": name,
                "filters": filters,
                "at_most": choices.at_most.get(name),
                "suggestions": attributes.usual_values(crowd.pool, name),
                "in_crowd": attributes.count_values(values),
                "unknown": values.count([]),
            }
        )
    return shown


@member_view()
def subtopic_map(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = crowd_of(actor, pk)
    seats, subtopics = seats_of(request, found), found.explanation.get("subtopics", [])
    rows = []
    for seat in seats.page:
        strengths = (seat.evidence.get("strengths", {}).get(subtopic["key"], 0) for subtopic in subtopics)
        cells = [(strength, min(ceil(round(strength, 2) * SHADES), SHADES)) for strength in strengths]
        rows.append((seat, cells))
    return render(request, "recruit/map.html", heading_context(found) | {"listing": seats, "rows": rows})


@member_view()
def methods(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = crowd_of(actor, pk)
    context = {
        "outcomes": comparing.compare(actor, found),
        "seated_ids": set(found.seats.values_list("person", flat=True)),
    }
    return render(request, "recruit/methods.html", heading_context(found) | context)


@require_POST
@member_view()
def export(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = crowd_of(actor, pk)
    return download_table(evidence.table(actor, found), f"crowd {found}", "csv")


@require_POST
@member_view(Role.EDITOR)
def delete(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    crowds.delete(actor, crowd_of(actor, pk))
    messages.success(request, "The crowd is deleted.")
    return redirect("recruit:crowds", actor.workspace.slug)


def heading_context(crowd: Crowd) -> dict[str, Any]:
    """What every page of a crowd says in its heading."""
    seated = crowd.seats.count()
    return {
        "crowd": crowd,
        "seated": seated,
        "left": crowd.explanation.get("seated", seated) - seated,
        "changed": changed_parts(crowd),
    }


def seats_of(request: HttpRequest, crowd: Crowd) -> Listing:
    seats = crowd.seats.select_related("person")
    search = ["person__name", "person__handle", "person__author_id"]
    sorts = {"rank": "rank", "name": "person__sort_name"}
    return listing(request, seats, search=search, sorts=sorts, default="rank")
