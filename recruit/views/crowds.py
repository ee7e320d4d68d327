from math import ceil
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from muster.web.files import download_table
from muster.web.forms import bind, errors_into
from muster.web.listing import Listing, listing
from muster.workspaces.access import Actor, member_view
from muster.workspaces.models import Role
from recruit.forms.crowds import NewCrowdForm, RefineForm
from recruit.models import Crowd, Person
from recruit.services.crowds import comparing, crowds, evidence
from recruit.services.pools import pools

SHADES = 4


def crowd_of(actor: Actor, pk: int) -> Crowd:
    return get_object_or_404(crowds.crowds_of(actor), pk=pk)


@member_view()
def crowd_list(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    searchable = pools.pools_of(actor).filter(post_count__gt=0)
    form = bind(NewCrowdForm, request, pools=searchable)
    if form.is_valid():
        with errors_into(form):
            return redirect(crowds.form(actor, **form.cleaned_data))
    rows = crowds.crowds_of(actor).annotate(seated=Count("seats")).defer("explanation")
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
            return redirect(crowds.revise(actor, crowd_of(actor, pk), **form.changes()))
    seats, choices = seats_of(request, found), crowds.choices_of(found)
    context = {
        "form": form,
        "listing": seats,
        "members": evidence.explained(found, list(seats.page)),
        "choices": choices,
        "excluded": Person.objects.filter(pk__in=choices.excluded),
    }
    return render(request, "recruit/crowd.html", heading_context(found) | context)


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
    return download_table(evidence.table(actor, found), f"crowd {found.query}", "csv")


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
        "outdated": crowd.outdated,
    }


def seats_of(request: HttpRequest, crowd: Crowd) -> Listing:
    seats = crowd.seats.select_related("person")
    search = ["person__name", "person__handle", "person__author_id"]
    sorts = {"rank": "rank", "name": "person__sort_name"}
    return listing(request, seats, search=search, sorts=sorts, default="rank")
