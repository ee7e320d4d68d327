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
from muster.api.schemas import one_of
from muster.jobs.models import Job
from recruit.api.pools import PoolName
from recruit.api.tables import ChoicesIn, TableIn, TableOut
from recruit.models import Import
from recruit.services.imports import imports
from recruit.sources import FIELDS, ReadOptions

router = Router(tags=["imports"])

DAY_FIRST = "Whether 01/02/2024 is in February."
PUBLIC = "That anybody could read a conversation whose file does not say. Private ones stay out regardless."
KEEP = "The headers of the columns to keep as attributes of people, such as their institution."
SAME_PEOPLE = "Whether a table's numeric author ids mean the people who have them in the pool."


class Destination(BaseModel):
    pool: PoolName = Field(description="The pool's name. A new name makes a pool.")
    language: str = Field("", pattern="^([a-z]{2,3})?$", description="Of a new pool; en unless given.")


class UploadIn(Destination, TableIn):
    network: str = Field("", max_length=100, description="The site that a table or forum dump comes from.")
    column: list[Annotated[str, Field(pattern=f"^({'|'.join(FIELDS)})=")]] = Field(
        [], description=f"FIELD=HEADER, or FIELD= to read none. The fields are {', '.join(FIELDS)}."
    )
    keep: list[str] = Field([], description=KEEP)
    day_first: bool | SkipJsonSchema[None] = Field(None, description=DAY_FIRST)
    public: bool = Field(False, description=PUBLIC)
    same_people: bool | SkipJsonSchema[None] = Field(None, description=SAME_PEOPLE)


class PostChoicesIn(ChoicesIn):
    keep: list[str] | None = Field(None, description=KEEP)


class ClarificationIn(PostChoicesIn):
    files: dict[str, PostChoicesIn] | None = Field(
        None, description="Choices for single files, by their names, or for a sheet, by `FILE/SHEET`."
    )
    day_first: bool | None = Field(None, description=DAY_FIRST)
    public: bool | None = Field(None, description=PUBLIC)
    same_people: bool | None = Field(None, description=SAME_PEOPLE)
    preview: bool = Field(False, description="Stay paused, and show the tables as these choices read them.")


class QuestionOut(Schema):
    about: Literal["columns", "dates", "audience", "people"]
    message: str
    tables: list[TableOut] = Field([], description="For columns: each table as it would be read.")
    header: list[str] = Field([], description="Of the first table.")
    rows: list[list[str]] = Field([], description="The first table's first rows.")
    found: dict[str, str] = Field({}, description="The fields whose columns were recognised in it.")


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
    tables: list[TableOut] = Field(description="The columns that were used and ignored.")
    created_at: datetime

    @staticmethod
    def resolve_question(origin: Import) -> dict[str, Any] | None:
        if origin.state != Import.State.WAITING:
            return None
        if not (tables := origin.question.get("tables")):
            return dict(origin.question)
        first = {"header": tables[0]["header"], "rows": tables[0]["rows"], "found": tables[0]["columns"]}
        return {**origin.question, **first}

    @staticmethod
    def resolve_state(origin: Import) -> str:
        return origin.shown_state


@router.post("/imports", response={202: ImportOut})
def upload_posts(
    request: KeyRequest, form: Form[UploadIn], files: Annotated[list[UploadedFile], File(..., min_length=1)]
) -> Status[Import]:
    """Send multipart/form-data, then ask for the import until its state is not running. For editors."""
    columns = dict(each.split("=", 1) for each in form.column)
    options = ReadOptions(columns, **form.model_dump(exclude={"pool", "language", "column", "preview"}))
    origin = imports.import_uploads(
        request.auth, form.pool, files, options, form.language, preview=form.preview
    )
    return Status(202, origin)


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
    """Answer a paused import's question. An empty object confirms a preview. For editors."""
    origin = get_import(request, import_id)
    changes = body.changes()
    changes["columns"] = origin.request.get("options", {}).get("columns", {}) | changes.get("columns", {})
    imports.answer(request.auth, origin, preview=body.preview, **changes)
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
