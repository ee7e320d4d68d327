from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from muster.errors import MusterError
from muster.files.layouts import by_header, lists_addresses, summary
from muster.jobs.models import Job
from muster.web.forms import bind, by_id, errors_into
from muster.web.listing import listing
from muster.workspaces.access import Actor, member_view
from muster.workspaces.models import Role
from recruit.forms.crowds import NewCrowdForm
from recruit.forms.imports import QUESTION_FORMS, FetchForm, PostTableForm, UploadForm
from recruit.models import Import, Pool
from recruit.services.imports import fetching, imports, questions
from recruit.services.pools import pools
from recruit.services.pools.schedule import UNDO, jobs_of
from recruit.sources import ReadOptions
from recruit.sources.records import sheet_key
from recruit.views.pools import pool_of


def import_of(actor: Actor, pk: int) -> Import:
    return get_object_or_404(actor.workspace.imports.select_related("pool", "job", "fetch__job"), pk=pk)


def chosen_pool(request: HttpRequest, actor: Actor) -> Pool | None:
    pk = by_id(request.GET.get("pool"))
    return pool_of(actor, pk) if pk else None


@member_view(Role.EDITOR)
def upload(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = bind(UploadForm, request, pool=chosen_pool(request, actor))
    if form.is_valid():
        with errors_into(form):
            files, options = form.cleaned_data["files"], ReadOptions(network=form.cleaned_data["network"])
            pool, language = form.destination, form.chosen_language
            return redirect(imports.import_uploads(actor, pool, files, options, language, preview=True))
    return render(request, "recruit/new_import.html", {"form": form})


@member_view(Role.EDITOR)
def fetch(request: HttpRequest, actor: Actor, form_class: type[FetchForm]) -> HttpResponseBase:
    form = bind(form_class, request, pool=chosen_pool(request, actor))
    if form.is_valid():
        with errors_into(form):
            secret, language = form.cleaned_data["secret"], form.chosen_language
            return redirect(fetching.start(actor, form.destination, form.request(), secret, language))
    return render(request, "recruit/new_import.html", {"form": form})


@member_view()
def import_list(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    pool = pool_of(actor, pk)
    sorts = {name: name for name in ("title", "state", "added", "skipped")} | {"started": "created_at"}
    rows = listing(request, pool.imports.all(), search=["title"], sorts=sorts, default="-started")
    return render(request, "recruit/imports.html", {"pool": pool, "listing": rows})


@member_view()
def detail(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    origin = import_of(actor, pk)
    if origin.state == Import.State.WAITING:
        page = confirmation if origin.question["about"] == questions.COLUMNS else question
        return page(request, actor, origin)
    pool = pools.pools_of(actor).filter(pk=origin.pool_id or 0).first()
    jobs = [origin.job] if origin.job and not origin.job.ended else []
    if pool:
        jobs += jobs_of(pool).filter(kind=UNDO, arguments__import=origin.pk, state__in=Job.UNFINISHED)
    context = {
        "import": origin,
        "pool": pool,
        "jobs": jobs,
        "tables": list(map(summary, origin.tables)),
        "form": NewCrowdForm(pools=pools.pools_of(actor)),
    }
    return render(request, "recruit/import.html", context)


def question(request: HttpRequest, actor: Actor, origin: Import) -> HttpResponseBase:
    form = bind(QUESTION_FORMS[origin.question["about"]], request)
    if form.is_valid():
        with errors_into(form):
            imports.answer(actor, origin, **form.answer())
            return redirect(origin)
    return render(request, "recruit/question.html", {"import": origin, "form": form})


def confirmation(request: HttpRequest, actor: Actor, origin: Import) -> HttpResponseBase:
    """Shows each kind of table as it will be read, to confirm or change."""
    options = ReadOptions(**origin.request["options"])
    forms = [
        bind(
            PostTableForm,
            request,
            prefix=f"table{number}",
            layouts=layouts,
            choices=options.choices_for(layouts[0]["file"], layouts[0]["sheet"]),
        )
        for number, layouts in enumerate(by_header(origin.question["tables"]))
    ]
    if all(form.is_valid() for form in forms):
        with errors_into(forms[0]):
            again = "preview" in request.POST or any(form.changes_headings for form in forms)
            imports.answer(actor, origin, preview=again, **_changed_options(forms, origin, options))
            return redirect(origin)
    is_address_list = any(not form.is_complete and lists_addresses(form.layout) for form in forms)
    context = {"import": origin, "forms": forms, "is_address_list": is_address_list}
    return render(request, "recruit/confirm_tables.html", context)


def _changed_options(forms: list[PostTableForm], origin: Import, options: ReadOptions) -> dict[str, Any]:
    """Return the options that the forms change.

    A preview shows only an upload's first files. If those share one header, its choices apply to every file.
    """
    if len(forms) == 1 and origin.request.get("preview") and not options.files:
        return forms[0].choices()
    changed = {}
    for form in filter(PostTableForm.has_changed, forms):
        others = {name for other in forms if other is not form for name in other.file_names}
        for layout in form.layouts:
            # A workbook's other sheets have other headings, so they keep their own columns.
            is_one_sheet = layout["file"] in others and not form.changes_headings
            key = sheet_key(layout["file"], layout["sheet"]) if is_one_sheet else layout["file"]
            changed[key] = form.choices()
    return {"files": {**options.files, **changed}}


@require_POST
@member_view(Role.EDITOR)
def undo(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    origin = import_of(actor, pk)
    imports.undo(actor, origin)
    return redirect(origin)


@require_POST
@member_view(Role.EDITOR)
def abandon(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    origin = import_of(actor, pk)
    imports.abandon(actor, origin)
    return redirect(origin)


@require_POST
@member_view(Role.EDITOR)
def resume(request: HttpRequest, actor: Actor, pk: int) -> HttpResponseBase:
    stopped = import_of(actor, pk).fetch
    if stopped is None:
        raise MusterError("That fetch can no longer be resumed. Start a new one.")
    return redirect(fetching.resume(actor, stopped))
