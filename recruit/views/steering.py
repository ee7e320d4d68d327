"""The buttons that change one thing about a crowd, and form it again."""

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from muster.workspaces.access import Actor, member_view
from muster.workspaces.models import Role
from recruit.services.crowds import crowds
from recruit.views.crowds import crowd_of


@require_POST
@member_view(Role.EDITOR)
def seat(request: HttpRequest, actor: Actor, pk: int, person_pk: int) -> HttpResponseBase:
    crowd, change = crowd_of(actor, pk), crowds.SEATING.get(request.POST.get("change", ""))
    if change is None:
        raise BadRequest("A person can be pinned, excluded or released.")
    change(actor, crowd, get_object_or_404(crowd.pool.people, pk=person_pk))
    return redirect(crowd)


@require_POST
@member_view(Role.EDITOR)
def sense(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    crowd = crowd_of(actor, pk)
    crowds.choose_sense(actor, crowd, request.POST.get("phrase", ""), request.POST.get("sense", ""))
    return redirect(crowd)


@require_POST
@member_view(Role.EDITOR)
def drop(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    crowd = crowd_of(actor, pk)
    crowds.drop_subtopic(actor, crowd, request.POST.get("subtopic", ""))
    return redirect(crowd)


@require_POST
@member_view(Role.EDITOR)
def restore(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    return redirect(crowds.revise(actor, crowd_of(actor, pk), dropped=[]))


@require_POST
@member_view(Role.EDITOR)
def form_again(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    return redirect(crowds.revise(actor, crowd_of(actor, pk), method=request.POST.get("method")))
