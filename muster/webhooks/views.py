from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from muster.web.forms import bind, errors_into
from muster.webhooks import services
from muster.webhooks.models import Event
from muster.workspaces.access import Actor, member_view
from muster.workspaces.models import Role


class WebhookForm(forms.Form):
    url = forms.CharField(label="Address", max_length=500, widget=forms.URLInput({"placeholder": "https://"}))
    events = forms.MultipleChoiceField(
        label="Send a message when", choices=Event, initial=Event.values, widget=forms.CheckboxSelectMultiple
    )


@never_cache
@member_view(Role.OWNER)
def webhooks(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form, secret = bind(WebhookForm, request), None
    if form.is_valid():
        with errors_into(form):
            _, secret = services.create(actor, **form.cleaned_data)
            form = WebhookForm()
    context = {
        "webhooks": services.webhooks_of(actor),
        "due": services.being_sent(actor),
        "form": form,
        "secret": secret,
    }
    return render(request, "webhooks/list.html", context)


@require_POST
@member_view(Role.OWNER)
def ping(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    services.ping(actor, get_object_or_404(services.webhooks_of(actor), pk=pk))
    return redirect("webhooks:list", actor.workspace.slug)


@require_POST
@member_view(Role.OWNER)
def delete(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    services.delete(actor, get_object_or_404(services.webhooks_of(actor), pk=pk))
    messages.success(request, "The webhook is deleted.")
    return redirect("webhooks:list", actor.workspace.slug)
