from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from muster.jobs.models import Job
from muster.web.forms import bind, errors_into
from muster.web.listing import listing
from muster.workspaces.access import Actor, member_view
from muster.workspaces.models import Role
from recruit.forms.crowds import NewCrowdForm
from recruit.forms.fields import language_name
from recruit.forms.pools import SettingsForm
from recruit.models import Import, Pool
from recruit.services.pools import pools
from recruit.services.pools.linkers import current_linking, wanted_linking
from recruit.services.pools.schedule import FETCH, RELINK, jobs_of

RECENT_CROWDS = 8


def pool_of(actor: Actor, pk: int) -> Pool:
    return get_object_or_404(pools.pools_of(actor), pk=pk)


@member_view()
def pool_list(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    sorts = {"name": "name", "people": "person_count", "posts": "post_count", "created": "created_at"}
    context = {
        "listing": listing(request, pools.pools_of(actor), search=["name"], sorts=sorts, default="name"),
        "waiting": actor.workspace.imports.filter(state=Import.State.WAITING),
    }
    return render(request, "recruit/pools.html", context)


@member_view()
def pool(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = pool_of(actor, pk)
    fetching = actor.workspace.jobs.filter(kind=FETCH, pk__in=found.fetches.values("job"))
    jobs = list((jobs_of(found) | fetching).filter(state__in=Job.UNFINISHED)[:5])
    if not jobs and wanted_linking(found) != current_linking(found):
        jobs = list(jobs_of(found).filter(kind=RELINK).reverse()[:1])
    context = {
        "pool": found,
        "jobs": jobs,
        "language": language_name(current_linking(found)["language"]),
        "waiting": found.imports.filter(state=Import.State.WAITING),
        "crowds": found.crowds.order_by("-pk")[:RECENT_CROWDS],
        "form": NewCrowdForm(pools=pools.pools_of(actor)),
    }
    return render(request, "recruit/pool.html", context)


@member_view(Role.EDITOR)
def settings(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = pool_of(actor, pk)
    form = bind(SettingsForm, request, pool=found)
    if form.is_valid():
        with errors_into(form):
            pools.change(actor, found, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect(found)
    return render(request, "recruit/settings.html", {"pool": found, "form": form})


@require_POST
@member_view(Role.EDITOR)
def delete(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = pool_of(actor, pk)
    pools.delete(actor, found)
    messages.success(request, f"{found} is deleted.")
    return redirect("recruit:pools", actor.workspace.slug)
