"""What a requester says about people: examples, marks, pins and exclusions."""

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from muster.web.forms import bind, errors_into
from muster.web.listing import listing
from muster.workspaces.access import Actor, member_view
from muster.workspaces.models import Role
from recruit.forms.crowds import ExamplesForm, LeaveOutForm
from recruit.models import Person
from recruit.services.crowds import crowds, steering
from recruit.services.crowds.choices import CrowdChoices
from recruit.services.people import lists, people
from recruit.views.crowds import back_to, crowd_of, heading_context
from recruit.views.people import person_of
from recruit.views.steering import posted


@require_POST
@member_view(Role.EDITOR)
def change_one(request: HttpRequest, actor: Actor, pk: int, person_pk: int) -> HttpResponseBase:
    crowd, change = crowd_of(actor, pk), request.POST.get("change", "")
    if change not in steering.CHANGES:
        raise BadRequest(f"The change must be one of {', '.join(steering.CHANGES)}.")
    steering.change_people(actor, crowd, {change: [get_object_or_404(crowd.pool.people, pk=person_pk).pk]})
    if "stay" in request.POST:
        return redirect("recruit:left-out", actor.workspace.slug, pk)
    return back_to(request, crowd)


@require_POST
@member_view(Role.EDITOR)
def change_shown(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    """The list of seats is one form, so that pinning somebody does not lose the marks that were ticked."""
    crowd = crowd_of(actor, pk)
    changes = {change: request.POST.getlist(change) for change in steering.CHANGES}
    if not all(text.isdecimal() and len(text) < 19 for texts in changes.values() for text in texts):
        raise BadRequest("People are given by their ids.")
    ids = {change: list(map(int, texts)) for change, texts in changes.items()}
    return back_to(request, steering.change_people(actor, crowd, ids))


@require_POST
@member_view(Role.EDITOR)
def add_examples(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    crowd = crowd_of(actor, pk)
    ids = lists.exactly(crowd.pool, posted(ExamplesForm, request)["examples"], "examples")
    return back_to(request, steering.change_people(actor, crowd, {"example": ids}))


@require_POST
@member_view(Role.EDITOR)
def find_alike(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    person = person_of(actor, pk)
    return redirect(crowds.form(actor, person.pool, "", choices=CrowdChoices(examples=[person.pk])))


@member_view()
def left_out(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    form, report = bind(LeaveOutForm, request), None
    if form.is_valid():
        with errors_into(form):
            text, coauthors = form.cleaned_data["people"], form.cleaned_data["coauthors"]
            report = steering.exclude_list(actor, crowd_of(actor, pk), text, coauthors)
            # The entries that matched nobody stay in the form, to be corrected.
            form = LeaveOutForm(initial={"people": "\n".join(report.unmatched), "coauthors": coauthors})
    crowd = crowd_of(actor, pk)
    choices = crowds.choices_of(crowd)
    rows = Person.objects.filter(pk__in=choices.excluded)
    context = {
        "form": form,
        "report": report,
        "choices": choices,
        "listing": listing(
            request, rows, search=people.SEARCHED, sorts={"name": "sort_name"}, default="name"
        ),
    }
    return render(request, "recruit/left_out.html", heading_context(crowd) | context)


@require_POST
@member_view(Role.EDITOR)
def allow_everybody(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    return back_to(request, crowds.revise(actor, crowd_of(actor, pk), excluded=[], coauthors_of=[]))
