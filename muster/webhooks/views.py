from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from muster.web.forms import bind, errors_into
from muster.web.listing import listing
from muster.webhooks import services
from muster.webhooks.deliveries import Delivery, backlog
from muster.webhooks.models import Event
from muster.workspaces.access import Actor, back, member_view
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
    rows = [(each, backlog(services.deliveries_of(actor, each))) for each in services.webhooks_of(actor)]
    return render(request, "webhooks/list.html", {"webhooks": rows, "form": form, "secret": secret})


@member_view(Role.OWNER)
def deliveries(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    webhook = get_object_or_404(services.webhooks_of(actor), pk=pk)
    jobs = services.deliveries_of(actor, webhook)
    rows = listing(request, jobs, search=["title", "arguments__id"], sorts={"made": "pk"}, default="-made")
    context = {
        "webhook": webhook,
        "backlog": backlog(jobs),
        "listing": rows,
        "deliveries": [Delivery.of(job) for job in rows.page],
    }
    return render(request, "webhooks/deliveries.html", context)


@require_POST
@member_view(Role.OWNER)
def resend(request: HttpRequest, actor: Actor, pk: int, delivery_pk: int) -> HttpResponseBase:
    webhook = get_object_or_404(services.webhooks_of(actor), pk=pk)
    services.resend(actor, webhook, get_object_or_404(services.deliveries_of(actor, webhook), pk=delivery_pk))
    return back(request, reverse("webhooks:deliveries", args=[actor.workspace.slug, pk]))


@require_POST
@member_view(Role.OWNER)
def take_over(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    services.take_over(actor, get_object_or_404(services.webhooks_of(actor), pk=pk))
    messages.success(request, "The webhook is now yours. Messages that it missed can be resent.")
    return redirect("webhooks:deliveries", actor.workspace.slug, pk)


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
