"""The buttons that change one thing about a crowd's topic or filters, and form it again."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_POST

from muster.errors import MusterError
from muster.workspaces.access import Actor, member_view
from muster.workspaces.models import Role
from recruit.forms.crowds import FilterForm, LimitForm
from recruit.services.crowds import crowds, steering
from recruit.views.crowds import back_to, crowd_of


def posted(form_class: type[forms.Form], request: HttpRequest) -> dict[str, Any]:
    """Return the cleaned data of a form that has no page of its own on which to show an error."""
    form = form_class(request.POST)
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise MusterError(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data


@require_POST
@member_view(Role.EDITOR)
def sense(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    phrase, key = request.POST.get("phrase", ""), request.POST.get("sense", "")
    return back_to(request, steering.choose_sense(actor, crowd_of(actor, pk), phrase, key))


@require_POST
@member_view(Role.EDITOR)
def phrase(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    crowd = crowd_of(actor, pk)
    if "restore" in request.POST:
        return back_to(request, steering.restore_phrase(actor, crowd, request.POST.get("restore", "")))
    return back_to(request, steering.remove_phrase(actor, crowd, request.POST.get("remove", "")))


@require_POST
@member_view(Role.EDITOR)
def drop(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    key = request.POST.get("subtopic", "")
    return back_to(request, steering.drop_subtopic(actor, crowd_of(actor, pk), key))


@require_POST
@member_view(Role.EDITOR)
def restore(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    return back_to(request, crowds.revise(actor, crowd_of(actor, pk), dropped=[]))


@require_POST
@member_view(Role.EDITOR)
def attribute_filter(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    crowd, data = crowd_of(actor, pk), posted(FilterForm, request)
    steering.set_filter(actor, crowd, data["kind"], data["name"], data["value"], wanted=not data["remove"])
    return back_to(request, crowd)


@require_POST
@member_view(Role.EDITOR)
def attribute_limit(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    crowd, data = crowd_of(actor, pk), posted(LimitForm, request)
    return back_to(request, steering.set_limit(actor, crowd, data["name"], data["at_most"]))


@require_POST
@member_view(Role.EDITOR)
def form_again(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    return back_to(request, crowds.revise(actor, crowd_of(actor, pk), method=request.POST.get("method")))
