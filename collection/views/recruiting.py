"""The Recruit tab. A GET proposes people, and a POST confirms exactly those who were shown."""

from itertools import zip_longest
from typing import Any

from django import forms
from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from collection.models import Campaign
from collection.services.inviting import invitations, recruiting
from collection.views.base import campaign_page, campaign_view
from muster.errors import MusterError
from muster.web.charts import Chart, Series
from muster.web.forms import errors_into
from muster.workspaces.access import Actor
from muster.workspaces.models import Role
from recruit.forms.crowds import ShortTopicForm
from recruit.models import Pool
from recruit.services.crowds import evidence
from recruit.services.crowds.choices import Reach

QUOTED = 50


class RecruitForm(ShortTopicForm):
    value = forms.ChoiceField(label="For", required=False)
    reach = forms.ChoiceField(label="Can be reached", choices=Reach.choices, required=False)

    def __init__(self, *args: Any, campaign: Campaign, **kwargs: Any) -> None:
        super().__init__(*args, pools=campaign.workspace.pools.filter(post_count__gt=0), **kwargs)
        labels = [campaign.scheme.labels[each.id] for each in campaign.scheme.values.values() if each.quota]
        names = [(label, label) for label in labels]
        self.fields["value"].choices = [("", "All values"), *names]  # type: ignore[attr-defined]


@campaign_view(Role.EDITOR)
def recruit(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    pool, no_mail = recruiting.usual_pool(campaign), invitations.why_no_mail(campaign)
    if pool is None:
        return campaign_page(request, campaign, "recruit")
    usual = {"pool": pool.pk, "query": recruiting.usual_topic(campaign), "size": recruiting.DEFAULT_SIZE}
    if not no_mail and pool.people.exclude(email="").exists():
        usual["reach"] = Reach.EMAIL
    form = RecruitForm(usual | request.GET.dict() if request.GET else None, campaign=campaign, initial=usual)
    context: dict[str, Any] = {"form": form, "no_mail": no_mail}
    if form.is_valid():
        with errors_into(form):
            proposal = recruiting.propose(actor, campaign, **form.cleaned_data)
            context |= shown(campaign, form.cleaned_data["pool"], proposal)
    return campaign_page(request, campaign, "recruit", **context)


def shown(campaign: Campaign, pool: Pool, proposal: recruiting.Proposal) -> dict[str, Any]:
    recruits = proposal.recruits
    if not recruits:
        return {"proposal": proposal}
    series = [Series("Still wanted", percentages(proposal.wanted), "quiet")]
    if any(proposal.present.values()):
        series.append(Series("Workers now", percentages(proposal.present), "warn"))
    series.append(Series("With these people", percentages(proposal.predicted)))
    quotes = evidence.quotes(pool, [each.evidence["posts"] for each in recruits[:QUOTED]])
    addressed = [each for each in recruits if "@" in each.person.email]
    reader = (addressed or recruits)[0]
    subject, text = recruiting.letter_to(campaign, reader)
    return {
        "proposal": proposal,
        "rows": list(zip_longest(recruits, quotes)),
        "mix": Chart(
            "bar", "The predicted mix against the target", series, list(proposal.wanted), y_title="%"
        ),
        "addressed": len(addressed),
        "letter": {"to": reader.person, "subject": subject, "text": text},
        "sealed": signing.dumps(
            [pool.pk, list(proposal.reasons.items())], salt=salt(campaign), compress=True
        ),
    }


def percentages(mix: dict[str, float]) -> list[float]:
    return [round(100 * share, 1) for share in mix.values()]


def salt(campaign: Campaign) -> str:
    return f"recruit:{campaign.pk}"


@require_POST
@campaign_view(Role.EDITOR)
def confirm(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    try:
        pool, reasons = signing.loads(request.POST.get("people", ""), salt=salt(campaign))
    except signing.BadSignature:
        raise MusterError("Find people on the Recruit tab first.") from None
    enrolled = recruiting.enrol(
        actor, campaign, get_object_or_404(actor.workspace.pools, pk=pool), dict(reasons)
    )
    batch = recruiting.invite(actor, campaign, enrolled) if "invite" in request.POST else None
    invited = batch.messages.count() if batch else 0
    news = f"Enrolled {len(enrolled):,}" + (f", and invited {invited:,} by e-mail." if invited else ".")
    if invited == len(enrolled):
        messages.success(request, news)
        return redirect("collection:invitations", actor.workspace.slug, campaign.pk)
    messages.success(request, f"{news} Give {'the others' if invited else 'them'} their links.")
    return redirect(reverse("collection:workers", args=[actor.workspace.slug, campaign.pk]) + "?sort=-joined")
