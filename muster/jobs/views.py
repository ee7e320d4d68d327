from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from muster.jobs import services
from muster.monitoring import outages
from muster.monitoring.health import write_to_storage
from muster.web.listing import listing
from muster.workspaces.access import Actor, back, member_view
from muster.workspaces.models import Role


@member_view()
def jobs(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    rows = actor.workspace.jobs.filter(visible=True)
    sorts = {"title": "title", "state": "state", "started": "created_at"}
    context = {"listing": listing(request, rows, search=["title"], sorts=sorts, default="-started")}
    return render(request, "jobs/list.html", context)


@member_view()
def job(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = get_object_or_404(actor.workspace.jobs, pk=pk)
    if not found.ended:
        try:
            write_to_storage()
        except OSError:  # With SQLite on the same disk, the job cannot say so itself.
            found.activity = outages.DISK
    if "HX-Request" not in request.headers:
        return render(request, "jobs/job.html", {"job": found})
    if found.ended:
        return HttpResponseClientRefresh()
    return render(request, "jobs/progress.html", {"job": found})


@require_POST
@member_view(Role.EDITOR)
def cancel(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = get_object_or_404(actor.workspace.jobs, pk=pk, visible=True)
    services.cancel(actor, found)
    return back(request, found)


@require_POST
@member_view(Role.EDITOR)
def retry(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    found = get_object_or_404(actor.workspace.jobs, pk=pk, visible=True)
    services.retry(actor, found)
    return back(request, found)
