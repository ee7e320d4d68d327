from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate
from pydantic import BaseModel
from pydantic.json_schema import SkipJsonSchema

from muster.api.keys import KeyRequest
from muster.api.routes.jobs import JobOut
from muster.api.schemas import Input, one_of
from muster.jobs.models import Job
from recruit.api.pools import PoolName
from recruit.models import Import
from recruit.services import imports
from recruit.sources import COLUMNS, Options

router = Router(tags=["imports"])


class Destination(BaseModel):
    pool: PoolName = Field(description="The pool's name. A new name makes a pool.")
    language: str = Field("", pattern="^([a-z]{2,3})?$", description="Of a new pool; en unless given.")


class UploadIn(Destination):
    network: str = Field("", max_length=100, description="The site that a table or forum dump comes from.")
    column: list[Annotated[str, Field(pattern=f"^({'|'.join(COLUMNS)})=")]] = Field(
        [], description=f"FIELD=HEADER, or FIELD= to read none. The fields are {', '.join(COLUMNS)}."
    )
    day_first: bool | SkipJsonSchema[None] = Field(None, description="Whether 01/02/2024 is in February.")


class ClarificationIn(Input):
    columns: dict[Annotated[str, one_of(COLUMNS)], str] = Field({}, description="A field to its header.")
    day_first: bool | None = None


class QuestionOut(Schema):
    about: Literal["columns", "dates"]
    message: str
    header: list[str] = []
    rows: list[list[str]] = Field([], description="The file's first rows.")
    found: dict[str, str] = Field({}, description="The fields whose columns were recognised.")


class SkippedOut(Schema):
    reason: str
    detail: str
    file: str
    count: int
    lines: list[int]


class ImportOut(Schema):
    id: int
    pool_id: int | None
    job_id: int | None = Field(description="The job that shows its progress, and can be cancelled.")
    title: str
    state: Annotated[str, one_of(Import.State.values)]
    question: QuestionOut | None = Field(description="What a paused import needs to be told.")
    error: str
    added: int
    skipped: int
    report: list[SkippedOut]
    notes: list[str]
    created_at: datetime

    @staticmethod
    def resolve_question(origin: Import) -> dict[str, Any] | None:
        return origin.question if origin.state == Import.State.WAITING else None


@router.post("/imports", response={202: ImportOut})
def upload_posts(
    request: KeyRequest, form: Form[UploadIn], files: Annotated[list[UploadedFile], File(..., min_length=1)]
) -> Status[Import]:
    """Send multipart/form-data, then ask for the import until its state is not running. For editors."""
    columns = dict(each.split("=", 1) for each in form.column)
    options = Options(columns, form.day_first, form.network)
    return Status(202, imports.import_uploads(request.auth, form.pool, files, options, form.language))


@router.get("/imports", response=list[ImportOut])
@paginate
def list_imports(request: KeyRequest, pool_id: int | None = None) -> QuerySet[Import]:
    """Newest first."""
    rows = request.auth.workspace.imports.order_by("-pk")
    return rows if pool_id is None else rows.filter(pool__pk=pool_id)


@router.get("/imports/{int:import_id}", response=ImportOut)
def get_import(request: KeyRequest, import_id: int) -> Import:
    return get_object_or_404(request.auth.workspace.imports, pk=import_id)


@router.post("/imports/{int:import_id}/clarify", response={202: ImportOut})
def clarify_import(request: KeyRequest, import_id: int, body: ClarificationIn) -> Status[Import]:
    """Answer a paused import's question. For editors."""
    origin = get_import(request, import_id)
    imports.answer(request.auth, origin, columns=body.columns, day_first=body.day_first)
    return Status(202, origin)


@router.post("/imports/{int:import_id}/abandon", response=ImportOut)
def abandon_import(request: KeyRequest, import_id: int) -> Import:
    """Give up a paused import, and delete its files. For editors."""
    imports.abandon(request.auth, get_import(request, import_id))
    return get_import(request, import_id)


@router.post("/imports/{int:import_id}/undo", response={202: JobOut})
def undo_import(request: KeyRequest, import_id: int) -> Status[Job]:
    """Take out the posts that no other import holds. For editors."""
    return Status(202, imports.undo(request.auth, get_import(request, import_id)))
