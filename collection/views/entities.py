from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from collection.fields import DETAIL_PREFIX
from collection.forms.lists import KnownNamesForm
from collection.models import Answer, Campaign, Entity
from collection.services.curating import confirmation, curation, known, names
from collection.services.working import checks
from collection.views.base import ANSWER_SORTS, campaign_page, campaign_view
from collection.views.question import sent_values
from muster.errors import MusterError
from muster.jobs.models import Job
from muster.web.files import on_disk
from muster.web.forms import bind, by_id, errors_into
from muster.web.listing import listing, searched
from muster.workspaces.access import Actor, back
from muster.workspaces.models import Role

MATCHES_SHOWN = 8


@campaign_view()
def entity(request: HttpRequest, actor: Actor, campaign: Campaign, pk: int) -> HttpResponseBase:
    found = get_object_or_404(campaign.entities, pk=pk)
    if found.merged_into:
        return redirect(found.root)
    family = names.with_spellings(found)
    answers = Answer.objects.filter(entity__in=family).select_related("combination", "worker__person")
    others = campaign.entities.filter(state__in=Entity.STANDING).exclude(pk=pk).select_related("combination")
    like = request.GET.get("like", "").strip()
    return campaign_page(
        request,
        campaign,
        "entity",
        entity=found,
        standing=found.state in Entity.STANDING,
        confirmed=confirmation.confirmations(campaign, [pk])[pk],
        verdicts=checks.verdict_counts(found),
        spellings=Entity.objects.filter(pk__in=family[1:]).select_related("combination"),
        listing=listing(request, answers, search=["name"], sorts=ANSWER_SORTS, default="sent"),
        fields=[(field, found.details.get(field.name, "")) for field in campaign.typed_fields],
        value_inputs=[
            (each, campaign.scheme.input_name(each), found.values.get(each.name))
            for each in campaign.scheme.attributes
        ],
        like=like,
        matches=searched(others, ["name"], like)[:MATCHES_SHOWN] if like else [],
    )


@require_POST
@campaign_view(Role.EDITOR)
def act(request: HttpRequest, actor: Actor, campaign: Campaign, pk: int) -> HttpResponseBase:
    found = get_object_or_404(campaign.entities, pk=pk)
    match request.POST.get("action"):
        case "reject":
            curation.reject(actor, found)
            outcome = "is rejected, and its place is open again"
        case "restore":
            curation.restore(actor, found)
            outcome = "is back"
        case "separate":
            curation.unmerge(actor, found)
            outcome = "is an entity of its own"
        case "merge":
            curation.merge(
                actor, found, get_object_or_404(campaign.entities, pk=by_id(request.POST.get("into")))
            )
            outcome = "is merged"
        case "correct":
            curation.correct(actor, found, edited(found, request.POST))
            found, outcome = campaign.entities.get(pk=pk), "is corrected"
        case "uncorrect":
            curation.correct(actor, found, {"name": None, "details": dict.fromkeys(labels(campaign))})
            found, outcome = campaign.entities.get(pk=pk), "is shown as it was most given"
        case "overrule":
            typed = {name: text for name, text in sent_values(campaign.scheme, request.POST).items() if text}
            curation.overrule(actor, found, typed or None)
            outcome = "is updated"
        case "unoverrule":
            curation.overrule(actor, found, None)
            outcome = "is updated"
        case _:
            raise MusterError("Choose what to do.")
    messages.success(request, f"“{found}” {outcome}.")
    return back(request, found)


def labels(campaign: Campaign) -> list[str]:
    return [field.name for field in campaign.typed_fields]


def edited(entity: Entity, sent: QueryDict) -> curation.Corrections:
    """The form's changes alone, so that the answers still decide whatever was left as it stood."""
    typed = {
        label: sent.get(DETAIL_PREFIX + label)
        for label in labels(entity.campaign)
        if DETAIL_PREFIX + label in sent
    }
    changes = curation.Corrections(
        details={label: text for label, text in typed.items() if text != entity.details.get(label, "")}
    )
    if sent.get("name", entity.name) != entity.name:
        changes["name"] = sent.get("name")
    return changes


@campaign_view(Role.EDITOR)
def known_names(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    form = bind(KnownNamesForm, request)
    if form.is_valid():
        with errors_into(form), on_disk(form.cleaned_data["file"]) as path:
            known.load(actor, campaign, known.read(campaign, path), qualify=form.cleaned_data["qualify"])
            return redirect(request.path)
    loaded = campaign.entities.filter(state=Entity.State.KNOWN)
    return campaign_page(
        request,
        campaign,
        "known",
        form=form,
        job=Job.objects.filter(subject=known.job_subject(campaign)).order_by("pk").last(),
        loaded=loaded.count(),
        questions=loaded.filter(in_qualification=True).count(),
    )


@require_POST
@campaign_view(Role.EDITOR)
def end_warm_up(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponseBase:
    remove = known.clear if "names" in request.POST else known.end_qualification
    remove(actor, campaign)
    return back(request, campaign)
