from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from muster.web.charts import Chart, Series
from muster.web.files import download, on_disk
from muster.web.forms import bind, by_id, errors_into
from muster.web.listing import listing
from muster.workspaces.access import Actor, member_view
from muster.workspaces.models import Role
from recruit.formation import profile
from recruit.forms.pools import AddressesForm, AddressForm
from recruit.models import Person
from recruit.services.people import attributes, people
from recruit.services.people.addresses import load_addresses, set_address
from recruit.services.people.erasure_preview import preview_erasure
from recruit.services.people.matches import matches_of, with_same_id
from recruit.services.pools.indexes import RebuildingError, open_index
from recruit.views.pools import pool_of

INTERESTS_DRAWN = 10
CROWDS_OFFERED = 20


def person_of(actor: Actor, pk: int) -> Person:
    return get_object_or_404(people.visible_to(actor), pk=pk)


@member_view()
def person_list(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    pool = pool_of(actor, pk)
    sorts = {"name": "sort_name", "source": "source", "email": "email", "posts": "post_count"}
    rows = listing(request, people.people_of(pool), search=people.SEARCHED, sorts=sorts, default="-posts")
    return render(request, "recruit/people.html", {"pool": pool, "listing": rows})


@member_view(Role.EDITOR)
def addresses(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    pool, form, loaded = pool_of(actor, pk), bind(AddressesForm, request), None
    if form.is_valid():
        with errors_into(form), on_disk(form.cleaned_data["table"]) as path:
            loaded = load_addresses(actor, pool, path)
    return render(request, "recruit/addresses.html", {"pool": pool, "form": form, "loaded": loaded})


@member_view()
def person(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = person_of(actor, pk)
    form = bind(AddressForm, request, initial={"email": found.email})
    if form.is_valid():
        with errors_into(form):
            set_address(actor, found, form.cleaned_data["email"])
            messages.success(request, "The address is saved.")
            return redirect(found)
    posts, elsewhere = people.posts_of(found), with_same_id(found)
    context = {
        "person": found,
        "pool": found.pool,
        "form": form,
        "listing": listing(request, posts, search=["text"], sorts={"date": "timestamp"}, default="-date"),
        "seats": found.seats.select_related("crowd").order_by("-crowd")[:CROWDS_OFFERED],
        "other_crowds": found.pool.crowds.exclude(seats__person=found).order_by("-pk")[:CROWDS_OFFERED],
        "elsewhere": elsewhere,
        "attributes": attributes.of_people(found.pool, [found.pk])[found.pk],
    }
    return render(request, "recruit/person.html", context | interest_charts(found))


def interest_charts(person: Person) -> dict[str, Any]:
    if not person.post_count:
        return {}
    try:
        found = profile(open_index(person.pool), person.pk, INTERESTS_DRAWN)
    except RebuildingError as error:
        return {"problem": str(error)}
    return {
        kind: Chart(
            "bar",
            f"The {kind} that {person} posts about most: {', '.join(each['name'] for each in strongest)}",
            [Series("Share, %", [round(100 * each["weight"], 1) for each in strongest])],
            [each["name"] for each in strongest],
            horizontal=True,
            x_title="Share, %",
        )
        for kind, strongest in (("concepts", found["concepts"]), ("types", found["types"]))
        if strongest
    }


@member_view(Role.EDITOR)
def export(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found, also = person_of(actor, pk), confirmed_matches(request)
    if request.method != "POST":
        return confirmation(request, actor, found, "Export")
    if also is None and not all(match.certain for match in matches_of(found)):
        return redirect(request.path)
    return download(people.export(actor, found, also), f"person {found.pseudonym}", "json")


@member_view(Role.EDITOR)
def opt_out(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = person_of(actor, pk)
    if request.method != "POST":
        return confirmation(request, actor, found, "Opt out")
    people.opt_out(actor, found, confirmed_matches(request))
    return redirect(found)


@member_view(Role.EDITOR)
def erase(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = person_of(actor, pk)
    if request.method != "POST":
        return confirmation(request, actor, found, "Erase")
    people.erase(actor, found, confirmed_matches(request))
    messages.success(request, "The person is erased, and will stay out of later imports.")
    return redirect("recruit:people", actor.workspace.slug, found.pool_id)


def confirmation(request: HttpRequest, actor: Actor, person: Person, action: str) -> HttpResponseBase:
    found = preview_erasure(actor, person, erasing=action == "Erase")
    context = {"pool": person.pool, "found": found, "action": action}
    return render(request, "recruit/confirm_wish.html", context)


def confirmed_matches(request: HttpRequest) -> list[int] | None:
    """The matches that were ticked in recruit/consequences.html, or None if that was not shown."""
    ticked = [pk for pk in map(by_id, request.POST.getlist("also")) if pk]
    return ticked if request.POST.get("confirmed") else None
