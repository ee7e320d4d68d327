"""The page on which owners make and revoke keys."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from muster.api import keys
from muster.web.forms import bind, errors_into
from muster.web.listing import listing
from muster.workspaces.access import Actor, member_view
from muster.workspaces.forms import RoleForm
from muster.workspaces.models import Role


class KeyForm(RoleForm):
    name = forms.CharField(max_length=100, help_text="The program that will use it.")
    field_order = ["name", "role"]


@never_cache
@member_view(Role.OWNER)
def key_list(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form, secret = bind(KeyForm, request), None
    if form.is_valid():
        with errors_into(form):
            _, secret = keys.create(actor, **form.cleaned_data)
            form = KeyForm()
    sorts = {"name": "name", "role": "role", "made": "created_at", "used": "used_at"}
    rows = listing(request, keys.keys_of(actor), search=["name"], sorts=sorts, default="-made")
    return render(request, "api/keys.html", {"listing": rows, "form": form, "secret": secret})


@require_POST
@member_view(Role.OWNER)
def revoke(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    keys.revoke(actor, get_object_or_404(keys.keys_of(actor), pk=pk))
    messages.success(request, "The key is revoked.")
    return redirect("keys:list", actor.workspace.slug)
